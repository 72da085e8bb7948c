// Finds the images that a model's materials name, and does without those that cannot be had.
#pragma once

#include "io/mesh/assimp_input.h"

typedef ARRAY(Bytes) EmbeddedImages;

// Replaces each map's path, or "*INDEX" among `embedded`, by its name from the input's references.
void mesh_find_images(const AssimpInput *input, EmbeddedImages *embedded, MeshFile *file);
