// Axis-aligned bounding box (AABB) in doubles. bvh.h has the one in floats.
#pragma once

#include "core/math/vec3.h"

typedef struct {
    Vec3 min, max;
} Aabb3d;

#define AABB3D_EMPTY ((Aabb3d){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}})

static inline Aabb3d aabb3d_around(Vec3 centre, Vec3 half) {
    return (Aabb3d){vec3_sub(centre, half), vec3_add(centre, half)};
}

static inline Aabb3d aabb3d_union(Aabb3d a, Aabb3d b) {
    return (Aabb3d){vec3_min(a.min, b.min), vec3_max(a.max, b.max)};
}

static inline Aabb3d aabb3d_expand(Aabb3d box, double margin) {
    return (Aabb3d){vec3_sub(box.min, vec3_splat(margin)), vec3_add(box.max, vec3_splat(margin))};
}

static inline bool aabb3d_is_empty(Aabb3d box) { return box.min.x > box.max.x; }
static inline Vec3 aabb3d_centre(Aabb3d box) { return vec3_lerp(box.min, box.max, 0.5); }
static inline double aabb3d_diagonal(Aabb3d box) { return vec3_distance(box.min, box.max); }

// From the box to a point; 0 inside.
static inline double aabb3d_distance(Aabb3d box, Vec3 point) {
    return vec3_distance(point, vec3_min(vec3_max(point, box.min), box.max));
}

// All that it passes through as it moves by `travel`.
static inline Aabb3d aabb3d_swept(Aabb3d start, Vec3 travel) {
    return aabb3d_union(start, (Aabb3d){vec3_add(start.min, travel), vec3_add(start.max, travel)});
}
