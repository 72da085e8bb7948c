// The box that another program simulated in. It may be tilted, and its sides may be periodic.
#pragma once

#include "core/math/vec3.h"

#include <stdint.h>

// A zeroed Cell is none.
typedef struct {
    Vec3 origin, edges[3];
    uint64_t wraps; // bit k set: what leaves along edge k comes back in on the other side
} Cell;

static inline bool cell_equal(const Cell *a, const Cell *b) {
    bool equal = a->wraps == b->wraps && vec3_is_zero(vec3_sub(a->origin, b->origin));
    for (int edge = 0; edge < 3; edge++)
        equal &= vec3_is_zero(vec3_sub(a->edges[edge], b->edges[edge]));
    return equal;
}

static inline double cell_volume(const Cell *cell) {
    return vec3_dot(cell->edges[0], vec3_cross(cell->edges[1], cell->edges[2]));
}

static inline Vec3 cell_point(const Cell *cell, Vec3 shares) {
    Vec3 point = vec3_add_scaled(cell->origin, cell->edges[0], shares.x);
    point = vec3_add_scaled(point, cell->edges[1], shares.y);
    return vec3_add_scaled(point, cell->edges[2], shares.z);
}

// How far along an edge a point lies: from 0 to 1 inside. The cell must have a volume.
static inline double cell_share(const Cell *cell, Vec3 point, int edge) {
    Vec3 across = vec3_cross(cell->edges[(edge + 1) % 3], cell->edges[(edge + 2) % 3]);
    return vec3_dot(vec3_sub(point, cell->origin), across) / vec3_dot(cell->edges[edge], across);
}

// What to add to `to`, in whole edges, to bring it nearest to `from`: zero unless the shortest way
// crosses a periodic side. Points far outside the cell were never wrapped, and get zero too.
Vec3 cell_unwrapping(const Cell *cell, Vec3 from, Vec3 to);

// Brings a point on the way between two others back in through the sides that the way crosses.
Vec3 cell_rewrap(const Cell *cell, Vec3 from, Vec3 to, Vec3 point);
