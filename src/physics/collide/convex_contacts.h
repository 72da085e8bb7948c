// Contact generation between two convex pieces. A mesh's triangle defers to its neighbours, so that
// the internal edges of a smooth surface cause no ghost collisions.
#pragma once

#include "core/geom/trimesh.h"
#include "physics/collide/convex.h"
#include "physics/collide/narrow_phase.h"

typedef struct {
    Convex convex;
    // For a triangle: its mesh, its index there, and the mesh's local-to-world rotation.
    const TriMesh *surface;
    uint32_t triangle;
    const Mat3 *rotation;
} ConvexPiece;

void collide_convex_pieces(const ConvexPiece *a, const ConvexPiece *b, ContactQuery query,
                           ContactSet *found);
