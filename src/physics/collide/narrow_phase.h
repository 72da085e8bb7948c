// Narrow phase for shapes of every kind. Non-convex ones can touch in many places at once, so each
// contact point has a normal of its own.
#pragma once

#include "core/base/memory.h"
#include "physics/collide/manifold.h"

typedef struct {
    Vec3 position;           // in world space, midway between the surfaces
    Vec3 normal;             // from the first shape toward the second
    double gap;              // along the normal, m; negative where they overlap
    uint32_t part_a, part_b; // of compounds; otherwise 0
} ContactPoint;

// A zeroed one is empty.
typedef struct {
    ARRAY(ContactPoint) points;
    Indices scratch;
} ContactSet;

// The margins of a speculative contact query.
typedef struct {
    double margin;       // the widest gap that is wanted, m
    double max_rotation; // how far the two may rotate relative to each other, rad
    double slop;         // shorter lengths are rounding, m
} ContactQuery;

// The last separating axis of a pair of shapes. It is zero in a new pair, and affects only speed.
typedef struct {
    Float3 axis;
} SeparationCache;

// A zeroed one is empty.
typedef struct {
    ARRAY(Manifold) manifolds; // none is empty
    // A lower bound on the distance; negative if they overlap. Above the margin it may be loose.
    double separation;
    ContactSet scratch;
} ManifoldSet;

// Replaces the manifolds: at most one for two convex shapes, and otherwise one for each patch of
// like normal and parts. The two must not both be planes.
void collide_manifolds(const Collider *a, const Collider *b, ContactQuery query,
                       SeparationCache *cache, ManifoldSet *found);

void manifold_set_free(ManifoldSet *found);

// Replaces the points. If none of their gaps closes, the shapes do not penetrate. The two must not
// both be planes.
void narrow_phase_collide(const Collider *a, const Collider *b, ContactQuery query,
                          ContactSet *found);

// Manifold reduction: drops redundant points, of which a fine mesh has thousands.
void contact_set_reduce(ContactSet *found, ContactQuery query);

// With the two shapes swapped.
static inline ContactPoint contact_point_flipped(ContactPoint point) {
    return (ContactPoint){point.position, vec3_negate(point.normal), point.gap, point.part_b,
                          point.part_a};
}

static inline void contact_set_free(ContactSet *found) {
    free(found->points.items);
    free(found->scratch.items);
    *found = (ContactSet){0};
}

static inline void contact_set_add(ContactSet *found, Vec3 position, Vec3 normal, double gap,
                                   ContactQuery query) {
    if (gap <= query.margin)
        ARRAY_PUSH(found->points, (ContactPoint){position, normal, gap});
}
