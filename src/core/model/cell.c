// Periodic boundary conditions: reciprocal vectors, minimum image and wrapping.
#include "core/model/cell.h"

// Programs wrap only now and then, so a wrapped point may lie this fraction of an edge outside.
#define WRAP_TOLERANCE 0.25

Vec3 cell_reciprocal(const Cell *cell, int edge) {
    Vec3 own = cell->edges[edge], a = cell->edges[(edge + 1) % 3], b = cell->edges[(edge + 2) % 3];
    Vec3 normal = vec3_is_zero(a) || vec3_is_zero(b)
                      ? vec3_reject(own, vec3_normalize(vec3_add(a, b)))
                      : vec3_cross(a, b);
    double height = vec3_dot(own, normal);
    return isnormal(height) ? vec3_div(normal, vec3_splat(height)) : vec3_splat(0);
}

uint64_t cell_valid_wraps(const Cell *cell) {
    uint64_t valid = 0;
    for (int edge = 0; edge < 3; edge++)
        valid |= (uint64_t)!vec3_is_zero(cell_reciprocal(cell, edge)) << edge;
    return cell->wraps & valid;
}

Vec3 cell_minimum_image(const Cell *cell, Vec3 from, Vec3 to) {
    double images[3] = {0};
    for (int edge = 0; edge < 3; edge++) {
        if (!(cell->wraps >> edge & 1))
            continue;
        Vec3 reciprocal = cell_reciprocal(cell, edge);
        double start = vec3_dot(vec3_sub(from, cell->origin), reciprocal);
        double end = vec3_dot(vec3_sub(to, cell->origin), reciprocal);
        if (scalar_max(fabs(start - 0.5), fabs(end - 0.5)) <= 0.5 + WRAP_TOLERANCE &&
            fabs(end - start) > 0.5)
            images[edge] = end < start ? 1 : -1;
    }
    return (Vec3){images[0], images[1], images[2]};
}

Vec3 cell_wrap(const Cell *cell, Vec3 images, Vec3 point) {
    for (int edge = 0; edge < 3; edge++) {
        double count = vec3_at(images, edge);
        if (count == 0)
            continue;
        double image = floor(vec3_dot(vec3_sub(point, cell->origin), cell_reciprocal(cell, edge)));
        point = vec3_add_scaled(point, cell->edges[edge],
                                -scalar_clamp(image, scalar_min(count, 0), scalar_max(count, 0)));
    }
    return point;
}

double cell_distance(const Cell *a, const Cell *b) {
    double distance = 0;
    for (int corner = 0; corner < 8; corner++) {
        Vec3 fractions = {corner & 1, corner >> 1 & 1, corner >> 2};
        distance =
            scalar_max(distance, vec3_distance(cell_point(a, fractions), cell_point(b, fractions)));
    }
    return distance;
}
