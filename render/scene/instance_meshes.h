// Builds the rigid meshes and hulls that bodies share, and gives each body its kind.
#pragma once

#include "render/scene/extra_instances.h"

// The scene and model include any extra instances.
void instance_meshes_build(ExtraInstances *extras, const Scene *scene, const Model *model,
                           bool needs_wide_bvh);
