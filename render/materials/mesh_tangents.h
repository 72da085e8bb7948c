// Smooth tangents for normal maps, grouped and weighted as by the programs that bake those maps
// (Mikkelsen, "Simulation of wrinkled surfaces revisited", 2008).
#pragma once

#include "render/materials/mesh_materials.h"

// Three for each triangle, along its normal map's rows; zero where it has none. The caller frees
// them.
Float3 *mesh_tangents_new(const MeshMaterials *materials, const Mesh *mesh);
