// The narrow phase: where two shapes touch, or would first touch.
#pragma once

#include "core/geom/shape.h"

enum { MANIFOLD_MAX_POINTS = 8 };

typedef struct {
    Vec3 position; // in the world, midway between the surfaces
    double gap;    // along the normal, m; negative where they overlap
} ManifoldPoint;

typedef struct {
    Vec3 normal;       // from the first shape toward the second
    double separation; // never more than the true distance; negative if they overlap
    int count;         // may be 0 even when they are near, as when two boxes lie corner to corner
    ManifoldPoint points[MANIFOLD_MAX_POINTS];
} Manifold;

typedef struct {
    Shape shape;
    Pose pose;
} Collider;

// Finds the points with a gap of at most `margin`. Lengths under `slop` are taken as rounding.
// The two must not both be planes.
void collide(const Collider *a, const Collider *b, double margin, double slop, Manifold *manifold);

// For other pairs, `collide` gives only the deepest point, and collide/touchpoints.h gives them
// all.
static inline bool has_one_normal(ShapeKind a, ShapeKind b) {
    return (SHAPE_TRAITS[a].is_basic && SHAPE_TRAITS[b].is_basic) ||
           (a == SHAPE_SPHERE && !SHAPE_TRAITS[b].has_data) ||
           (b == SHAPE_SPHERE && !SHAPE_TRAITS[a].has_data);
}

// For the shapes' own files.

static inline void manifold_add(Manifold *manifold, Vec3 position, double gap, double margin) {
    if (gap <= margin && manifold->count < MANIFOLD_MAX_POINTS)
        manifold->points[manifold->count++] = (ManifoldPoint){position, gap};
}

void collide_boxes(const Collider *a, const Collider *b, double margin, double slop,
                   Manifold *manifold);
