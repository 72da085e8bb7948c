// Meshes that are valid, but probably not what their user meant.
#pragma once

#include "core/base/progress.h"
#include "core/model/scene.h"

void scene_warn_of_meshes(const Scene *scene, const char *name, const Progress *progress);
