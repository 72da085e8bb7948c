// Resolves the material of each body, part and joint: the one that it names, or a default.
#pragma once

#include "core/model/scene.h"
#include "scene/fields/source_location.h"

// `location` is where the BodyDesc or the scene was read from.
bool entry_find_materials(BodyDesc *desc, const Scene *scene, const Place *location, Error *error);
bool scene_resolve_materials(Scene *scene, const Place *location, Error *error);
