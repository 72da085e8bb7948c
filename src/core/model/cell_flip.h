// When a cell has sheared by half its length, LAMMPS flips it back: its edges become other vectors
// of the same lattice, and the atoms are wrapped anew.
#pragma once

#include "core/math/mat3.h"
#include "core/model/cell.h"

// Whether that happened between the two. The columns of `flip` are then the edges that the old
// cell would have had, in whole numbers of the new ones.
static inline bool cell_find_flip(const Cell *old, const Cell *cell, Mat3 *flip) {
    *flip = MAT3_IDENTITY;
    if (!cell->wraps || cell_equal(old, cell))
        return false;
    bool is_flipped = false;
    for (int edge = 0; edge < 3; edge++) {
        for (int other = 0; other < edge; other++) {
            Vec3 reciprocal = cell_reciprocal(cell, other);
            double stretch = vec3_dot(old->edges[other], reciprocal);
            double shear = floor(vec3_dot(old->edges[edge], reciprocal) + 0.5);
            if (cell->wraps >> other & 1 && fabs(stretch - 1) < 0.25 && fabs(shear) == 1) {
                flip->column[edge] = vec3_add_scaled(flip->column[edge], vec3_axis(other), shear);
                is_flipped = true;
            }
        }
    }
    return is_flipped;
}
