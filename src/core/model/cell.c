#include "core/model/cell.h"

// Programs wrap only now and then, so a wrapped point may lie this share of an edge outside.
#define SLACK 0.25

// -1, 0 or 1: by how many of this edge `to` seems to have moved less than it did.
static double crossing(const Cell *cell, Vec3 from, Vec3 to, int edge) {
    if (!(cell->wraps >> edge & 1))
        return 0;
    double start = cell_share(cell, from, edge), end = cell_share(cell, to, edge);
    bool both_inside = fabs(start - 0.5) <= 0.5 + SLACK && fabs(end - 0.5) <= 0.5 + SLACK;
    return !both_inside || fabs(end - start) <= 0.5 ? 0 : end < start ? 1 : -1;
}

Vec3 cell_unwrapping(const Cell *cell, Vec3 from, Vec3 to) {
    Vec3 shift = {0, 0, 0};
    for (int edge = 0; edge < 3; edge++)
        shift = vec3_add_scaled(shift, cell->edges[edge], crossing(cell, from, to, edge));
    return shift;
}

Vec3 cell_rewrap(const Cell *cell, Vec3 from, Vec3 to, Vec3 point) {
    for (int edge = 0; edge < 3; edge++) {
        double way = crossing(cell, from, to, edge);
        if (way != 0 && (cell_share(cell, point, edge) - 0.5) * way > 0.5)
            point = vec3_add_scaled(point, cell->edges[edge], -way);
    }
    return point;
}
