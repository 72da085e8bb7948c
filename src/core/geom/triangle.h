// Triangle queries, closest point and ray intersection, for the simulator and the ray tracer alike.
// Both work in doubles, one at a time.
#pragma once

#include "core/math/vec3.h"

typedef struct {
    Vec3 at[3];
} Facet;

// Its length is twice the area.
static inline Vec3 facet_normal(const Facet *facet) {
    return vec3_cross(vec3_sub(facet->at[1], facet->at[0]), vec3_sub(facet->at[2], facet->at[0]));
}

// The barycentric coordinates weigh the vertices, and add up to 1.
static inline Vec3 facet_point(const Facet *facet, Vec3 barycentrics) {
    Vec3 sum =
        vec3_add_scaled(vec3_scale(facet->at[0], barycentrics.x), facet->at[1], barycentrics.y);
    return vec3_add_scaled(sum, facet->at[2], barycentrics.z);
}

// Of the facet's closest point. On an edge or at a vertex, the others are exactly 0.
static inline Vec3 facet_closest_barycentrics(const Facet *facet, Vec3 point) {
    Vec3 first = vec3_sub(facet->at[1], facet->at[0]),
         second = vec3_sub(facet->at[2], facet->at[0]);
    Vec3 offset = vec3_sub(point, facet->at[0]), normal = vec3_cross(first, second);
    double square = vec3_dot(normal, normal);
    double y = vec3_dot(vec3_cross(offset, second), normal);
    double z = vec3_dot(vec3_cross(first, offset), normal);
    Vec3 barycentrics = {square - y - z, y, z};
    if (square > 0 && vec3_min_component(barycentrics) >= 0)
        return vec3_scale(barycentrics, 1 / square);
    Vec3 best = {1, 0, 0};
    double min_squared = INFINITY;
    for (int k = 0; k < 3; k++) {
        if (square > 0 &&
            vec3_at(barycentrics, (k + 2) % 3) >= 0) // it is on this edge's inner side
            continue;
        Vec3 edge = vec3_sub(facet->at[(k + 1) % 3], facet->at[k]),
             from = vec3_sub(point, facet->at[k]);
        double along = scalar_clamp(vec3_dot(from, edge) / (vec3_dot(edge, edge) + 1e-300), 0, 1);
        Vec3 residual = vec3_add_scaled(from, edge, -along);
        if (vec3_dot(residual, residual) < min_squared) {
            min_squared = vec3_dot(residual, residual);
            best =
                vec3_add_scaled(vec3_scale(vec3_axis(k), 1 - along), vec3_axis((k + 1) % 3), along);
        }
    }
    return best;
}

// The t > 0 at which origin + t * direction is on the facet, from either side; else infinity
// (Moeller and Trumbore, 1997). Edges are slightly widened, so that no ray slips between
// neighbours.
static inline double facet_hit(const Facet *facet, Vec3 origin, Vec3 direction,
                               Vec3 *barycentrics) {
    Vec3 first = vec3_sub(facet->at[1], facet->at[0]),
         second = vec3_sub(facet->at[2], facet->at[0]);
    Vec3 offset = vec3_sub(origin, facet->at[0]);
    Vec3 p = vec3_cross(direction, second), q = vec3_cross(offset, first);
    double scale = 1 / vec3_dot(first, p), t = vec3_dot(second, q) * scale;
    double y = vec3_dot(offset, p) * scale, z = vec3_dot(direction, q) * scale;
    *barycentrics = (Vec3){1 - y - z, y, z};
    return y >= -1e-9 && z >= -1e-9 && y + z <= 1 + 1e-9 && t > 0 ? t : INFINITY;
}
