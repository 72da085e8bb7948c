// How many bodies a scene asks for, found without making any.
#pragma once

#include "core/base/error.h"
#include "core/model/scene.h"

// Fails if the sum is over `limit`, and names the item of `bodies` that exceeds it.
bool scene_check_body_count(const Scene *scene, int limit, Error *error);
