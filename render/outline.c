#include "render/outline.h"

// A flatter strip would add little to the rectangle, and lose precision.
#define MOST_SLOPE 64

Outline outline_along(const Corners *box) {
    Outline outline;
    for (int axis = 0; axis < 3; axis++) {
        const Vec3 *corners = box->corners;
        Vec3 edge = vec3_add(vec3_sub(corners[1 << axis], corners[0]),
                             vec3_sub(corners[7], corners[7 - (1 << axis)]));
        double slope = fabs(edge.x) < MOST_SLOPE * fabs(edge.y) ? edge.x / edge.y : 0;
        outline.strips[axis] = (Strip){slope, INFINITY, -INFINITY};
    }
    return outline;
}

void outline_add(Outline *outline, const Corners *box, double margin) {
    for (Strip *strip = outline->strips; strip < outline->strips + 3; strip++) {
        double slack = margin * (1 + fabs(strip->slope));
        for (const Vec3 *corner = box->corners; corner < box->corners + 8; corner++) {
            double across = corner->x - strip->slope * corner->y;
            strip->least = scalar_min(strip->least, across - slack);
            strip->most = scalar_max(strip->most, across + slack);
        }
    }
}

void outline_clip(const Outline *outline, double top, double bottom, double *left, double *right) {
    for (const Strip *strip = outline->strips; strip < outline->strips + 3; strip++) {
        double above = strip->slope * top, below = strip->slope * bottom;
        *left = scalar_max(*left, strip->least + scalar_min(above, below));
        *right = scalar_min(*right, strip->most + scalar_max(above, below));
    }
}
