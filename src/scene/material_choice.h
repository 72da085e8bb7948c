// Gives each body, part and joint the material that it names, or one that suits it.
#pragma once

#include "core/model/scene.h"
#include "scene/source_location.h"

// `place` is where the entry or the scene was read from.
bool entry_find_materials(BodyDesc *entry, const Scene *scene, const Place *place, Error *error);
bool scene_find_materials(Scene *scene, const Place *place, Error *error);
