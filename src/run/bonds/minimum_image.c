#include "run/bonds/minimum_image.h"

MinimumImage minimum_image_of(const Cell *cell) {
    MinimumImage images = {*cell, .safe_square = INFINITY};
    for (int edge = 0; edge < 3; edge++) {
        if (!(cell->wraps >> edge & 1))
            continue;
        Vec3 reciprocal = images.reciprocals[edge] = cell_reciprocal(cell, edge);
        images.safe_square =
            scalar_min(images.safe_square, 0.25 / vec3_dot(reciprocal, reciprocal));
    }
    return images;
}

// In a skewed cell, rounding each fraction may miss the nearest image by one edge or so.
static Vec3 nearest_around(const Cell *cell, Vec3 span) {
    Vec3 best = span;
    for (int code = 0; code < 27; code++) {
        int steps[] = {code % 3 - 1, code / 3 % 3 - 1, code / 9 - 1};
        Vec3 other = span;
        for (int edge = 0; edge < 3; edge++)
            if (cell->wraps >> edge & 1)
                other = vec3_add_scaled(other, cell->edges[edge], steps[edge]);
        if (vec3_dot(other, other) < vec3_dot(best, best))
            best = other;
    }
    return best;
}

Vec3 minimum_image_span(const MinimumImage *images, Vec3 from, Vec3 to) {
    Vec3 span = vec3_sub(to, from);
    if (vec3_dot(span, span) <= images->safe_square)
        return span;
    for (int edge = 0; edge < 3; edge++)
        span = vec3_add_scaled(span, images->cell.edges[edge],
                               -round(vec3_dot(span, images->reciprocals[edge])));
    return vec3_dot(span, span) <= images->safe_square ? span : nearest_around(&images->cell, span);
}
