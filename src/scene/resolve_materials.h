// Resolves the material of each body, part and joint: the one that it names, or a default.
#pragma once

#include "core/model/scene.h"
#include "scene/fields/json_location.h"

// `location` is where the BodyDesc or the scene was read from.
bool body_resolve_materials(BodyDesc *desc, const Scene *scene, const JsonLocation *location,
                            Error *error);
bool scene_resolve_materials(Scene *scene, const JsonLocation *location, Error *error);
