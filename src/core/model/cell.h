// The simulation cell of an imported run: a triclinic box with periodic boundary conditions.
#pragma once

#include "core/math/vec3.h"

#include <stdint.h>

// A zeroed Cell is none. An edge that is not periodic may be zero, as in a slab or a wire.
typedef struct {
    Vec3 origin, edges[3];
    uint64_t wraps; // bit k set: periodic along edge k
} Cell;

static inline bool cell_equal(const Cell *a, const Cell *b) {
    bool equal = a->wraps == b->wraps && vec3_is_zero(vec3_sub(a->origin, b->origin));
    for (int edge = 0; edge < 3; edge++)
        equal &= vec3_is_zero(vec3_sub(a->edges[edge], b->edges[edge]));
    return equal;
}

static inline bool cell_exists(const Cell *cell) {
    return !vec3_is_zero(cell->edges[0]) || !vec3_is_zero(cell->edges[1]) ||
           !vec3_is_zero(cell->edges[2]);
}

static inline double cell_volume(const Cell *cell) {
    return vec3_dot(cell->edges[0], vec3_cross(cell->edges[1], cell->edges[2]));
}

// From fractional coordinates.
static inline Vec3 cell_point(const Cell *cell, Vec3 fractions) {
    Vec3 point = vec3_add_scaled(cell->origin, cell->edges[0], fractions.x);
    point = vec3_add_scaled(point, cell->edges[1], fractions.y);
    return vec3_add_scaled(point, cell->edges[2], fractions.z);
}

// The lattice translation by so many of each edge.
static inline Vec3 cell_translation(const Cell *cell, Vec3 images) {
    Vec3 shift = vec3_add_scaled(vec3_scale(cell->edges[0], images.x), cell->edges[1], images.y);
    return vec3_add_scaled(shift, cell->edges[2], images.z);
}

// The reciprocal vector of an edge: its dot product with a displacement counts those edges. It is
// zero if that edge is, or if the cell is degenerate.
Vec3 cell_reciprocal(const Cell *cell, int edge);

// The bits of `wraps` that the cell's geometry allows.
uint64_t cell_valid_wraps(const Cell *cell);

// The minimum-image convention: how many of each edge (-1, 0 or 1) to add to `to` to bring it
// nearest to `from`. Points far outside the cell were never wrapped, and get zero.
Vec3 cell_minimum_image(const Cell *cell, Vec3 from, Vec3 to);

// Wraps a point back into the cell, on a path that crosses its boundaries so many times.
Vec3 cell_wrap(const Cell *cell, Vec3 images, Vec3 point);

// The greatest distance between two cells' corresponding corners.
double cell_distance(const Cell *a, const Cell *b);
