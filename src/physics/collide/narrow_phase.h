// Narrow phase for shapes of every kind. Non-convex ones can touch in many places at once, so a
// pair has a set of manifolds.
#pragma once

#include "core/base/memory.h"
#include "physics/collide/manifold.h"

// A point with a normal of its own.
typedef struct {
    Vec3 position;           // in world space, midway between the surfaces
    Vec3 normal;             // from the first shape toward the second
    double gap;              // along the normal, m; negative where they overlap
    uint32_t part_a, part_b; // of compounds; otherwise 0
} ContactPoint;

// With the two shapes swapped.
static inline ContactPoint contact_point_flipped(ContactPoint point) {
    return (ContactPoint){point.position, vec3_negate(point.normal), point.gap, point.part_b,
                          point.part_a};
}

// The last separating axis of a pair of shapes. It is zero in a new pair, and affects only speed.
typedef struct {
    Float3 axis;
    uint16_t vertices[2]; // of large hulls, for hill climbing
} SeparationCache;

// For the contacts of a mesh, before they are gathered into manifolds.
typedef struct {
    ARRAY(ContactPoint) points;
    ARRAY(ManifoldPoint) patch;
    Indices indices;
    double rim_area; // as in a Patch
} MeshScratch;

// A zeroed one is empty.
typedef struct {
    ARRAY(Manifold) manifolds; // none is empty
    // A lower bound on the distance; negative if they overlap. Above the margin it may be loose.
    double separation;
    MeshScratch scratch;
} ManifoldSet;

// Replaces the manifolds: at most one for two convex shapes, and otherwise one for each patch of
// like normal and parts. Besides the closest points, they hold those that the query's rotation
// could bring to touch. The two must not both be planes.
void collide_manifolds(const Collider *a, const Collider *b, ContactQuery query,
                       SeparationCache *cache, ManifoldSet *found);

void manifold_set_free(ManifoldSet *found);

// A zeroed one is empty.
typedef struct {
    ARRAY(ContactPoint) points;
    ManifoldSet scratch;
} ContactSet;

// Replaces the points with those of the manifolds of the plain geometry: meshes are faceted, boxes
// meet as in `collide`, and other shapes touch even along a border. Stored scenes depend on this to
// decide which bodies are joined.
void narrow_phase_collide(const Collider *a, const Collider *b, ContactQuery query,
                          ContactSet *found);

static inline void contact_set_free(ContactSet *found) {
    free(found->points.items);
    manifold_set_free(&found->scratch);
    *found = (ContactSet){0};
}
