// A texture atlas for any mesh: six charts, each of the triangles that face one side of a cube.
//
// Where a mesh hides part of itself from a side, that part shares the outer part's texels.
#pragma once

#include "render/materials/bake.h"
#include "tools/export/shape_mesh.h"

typedef struct {
    int width, height;
    BakeTexel *texels; // top row first; release it with free()
    uint8_t *faces;    // by texel: its cube face, or NO_FACE if nothing shows it; likewise
} Atlas;

enum { NO_FACE = CUBE_FACES, MAX_ATLAS_SIDE = 2048 };

// `texel` is the side of one, in the mesh's units. Each texel gets its point and normal, and each
// corner of the mesh its coordinates.
Atlas atlas_make(const Mesh *mesh, double texel, Uv *uvs);
