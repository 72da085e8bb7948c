// Where two convex pieces touch. A mesh's triangle yields to its neighbours, so that nothing trips
// on the seams of a smooth surface.
#pragma once

#include "core/geom/trimesh.h"
#include "physics/collide/convex.h"
#include "physics/collide/narrow_phase.h"

typedef struct {
    Convex convex;
    // For a triangle: its mesh, its number there, and what turns the mesh's axes into the world's.
    const TriMesh *surface;
    uint32_t triangle;
    const Mat3 *axes;
} Fragment;

void fragments_touch(const Fragment *a, const Fragment *b, ContactQuery query, Touchpoints *found);
