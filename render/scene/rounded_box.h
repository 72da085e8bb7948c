// Tessellates a box with rounded edges. A rigid box fakes them with shading normals, but on a
// deforming one the shadows would give that away.
#pragma once

#include "core/geom/mesh.h"

// For a material's `bevel`, which must not be 0.
static inline double rounded_box_radius(Vec3 half, double bevel) {
    return bevel > 0 ? scalar_min(bevel, 0.99 * vec3_min_component(half))
                     : 0.11 * vec3_min_component(half);
}

// `radius` must be above 0, and below the smallest half extent. No flat triangle has an edge much
// over `max_edge`. Each face has its own vertices, and those on its border exactly match its
// neighbour's.
Mesh rounded_box(Vec3 half, double radius, double max_edge);
