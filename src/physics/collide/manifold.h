// Contact manifolds: the points at which two shapes touch, or soon may, with one normal.
#pragma once

#include "core/geom/shape.h"

#include <stdint.h>

enum { MANIFOLD_MAX_POINTS = 8 };

typedef struct {
    Vec3 position; // in world space, midway between the surfaces
    double gap;    // along the normal, m; negative where they overlap
} ManifoldPoint;

typedef struct {
    Vec3 normal;       // from the first shape toward the second
    double separation; // a lower bound on the distance; negative if they overlap
    int count;         // may be 0 even when they are near, as when two boxes lie corner to corner
    // For twisting friction: the mean distance from the centroid over the contact area, divided by
    // the root mean square distance of the points from their mean.
    double twist_ratio;
    uint32_t part_a, part_b; // of compounds; otherwise 0
    ManifoldPoint points[MANIFOLD_MAX_POINTS];
} Manifold;

typedef struct {
    Shape shape;
    Pose pose;
} Collider;

// The margins of a speculative contact query.
typedef struct {
    double margin;       // the widest gap that is wanted, m
    double max_rotation; // how far the two may rotate relative to each other, rad
    double slop;         // shorter lengths are rounding, m
} ContactQuery;

// Finds the points with a gap of at most `margin`, so they may be speculative. Lengths under `slop`
// are taken as rounding. The two must not both be planes. It may leave the twist ratio and parts
// unset. Unless both are spheres, boxes or planes, it gives only the deepest point; narrow_phase.h
// gives them all.
void collide(const Collider *a, const Collider *b, double margin, double slop, Manifold *manifold);

// For the collision routines of each pair of shapes.

static inline void manifold_add(Manifold *manifold, Vec3 position, double gap, double margin) {
    if (gap <= margin && manifold->count < MANIFOLD_MAX_POINTS)
        manifold->points[manifold->count++] = (ManifoldPoint){position, gap};
}
