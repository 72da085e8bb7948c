// The maximum penetration depth in a frame, found from its shapes and poses alone.
#pragma once

#include "core/base/pool.h"
#include "core/geom/bvh.h"
#include "core/model/frame.h"

typedef struct {
    double depth;  // the minimum translation that separates the two, m; 0 if nothing overlaps
    uint32_t a, b; // if something does: a < b, and `b` may be BOUNDS_ID
} Penetration;

// Buffers for one frame at a time. A zeroed one is ready.
typedef struct {
    Bvh tree;
    Indices planes;
    ARRAY(Penetration) batches;
} PenetrationFinder;

// Two fixed bodies do not count. `bounds` may be NULL. Ties go to the lowest ids.
Penetration penetration_find(PenetrationFinder *finder, const Model *model, const Frame *frame,
                             const Aabb3d *bounds, Pool *pool);

void penetration_finder_free(PenetrationFinder *finder);
