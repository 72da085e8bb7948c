// The narrow phase for shapes of every kind. Those that are not convex can touch in many places at
// once, so each point has a normal of its own.
#pragma once

#include "core/base/memory.h"
#include "physics/collide/manifold.h"

typedef struct {
    Vec3 position;           // in the world, midway between the surfaces
    Vec3 normal;             // from the first shape toward the second
    double gap;              // along the normal, m; negative where they overlap
    uint32_t part_a, part_b; // of compounds; otherwise 0
} Touchpoint;

// A zeroed one is empty.
typedef struct {
    ARRAY(Touchpoint) points;
    Indices scratch;
} Touchpoints;

// How far to look ahead.
typedef struct {
    double margin; // the widest gap that is wanted, m
    double turn;   // how far the two may turn against each other, rad
    double slop;   // shorter lengths are rounding, m
} ContactQuery;

// Replaces the points. If none of them closes, the shapes do not cross. The two must not both be
// planes.
void touchpoints_find(const Collider *a, const Collider *b, ContactQuery query, Touchpoints *found);

// Drops the points that others imply, which a fine mesh has thousands of.
void touchpoints_thin(Touchpoints *found, ContactQuery query);

// As the second shape sees it.
static inline Touchpoint touchpoint_reversed(Touchpoint point) {
    return (Touchpoint){point.position, vec3_negate(point.normal), point.gap, point.part_b,
                        point.part_a};
}

static inline void touchpoints_free(Touchpoints *found) {
    free(found->points.items);
    free(found->scratch.items);
    *found = (Touchpoints){0};
}

static inline void touchpoints_add(Touchpoints *found, Vec3 position, Vec3 normal, double gap,
                                   ContactQuery query) {
    if (gap <= query.margin)
        ARRAY_PUSH(found->points, (Touchpoint){position, normal, gap});
}
