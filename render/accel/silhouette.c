#include "render/accel/silhouette.h"

// A flatter strip would add little to the rectangle, and lose precision.
#define MAX_SLOPE 64

Silhouette silhouette_along(const Corners *box) {
    Silhouette silhouette;
    for (int axis = 0; axis < 3; axis++) {
        const Vec3 *corners = box->corners;
        Vec3 edge = vec3_add(vec3_sub(corners[1 << axis], corners[0]),
                             vec3_sub(corners[7], corners[7 - (1 << axis)]));
        double slope = fabs(edge.x) < MAX_SLOPE * fabs(edge.y) ? edge.x / edge.y : 0;
        silhouette.strips[axis] = (Strip){slope, INFINITY, -INFINITY};
    }
    return silhouette;
}

void silhouette_add(Silhouette *silhouette, const Corners *box, double margin) {
    for (Strip *strip = silhouette->strips; strip < silhouette->strips + 3; strip++) {
        double slack = margin * (1 + fabs(strip->slope));
        for (const Vec3 *corner = box->corners; corner < box->corners + 8; corner++) {
            double across = corner->x - strip->slope * corner->y;
            strip->least = scalar_min(strip->least, across - slack);
            strip->most = scalar_max(strip->most, across + slack);
        }
    }
}

void silhouette_clip(const Silhouette *silhouette, double top, double bottom, double *left,
                     double *right) {
    for (const Strip *strip = silhouette->strips; strip < silhouette->strips + 3; strip++) {
        double above = strip->slope * top, below = strip->slope * bottom;
        *left = scalar_max(*left, strip->least + scalar_min(above, below));
        *right = scalar_min(*right, strip->most + scalar_max(above, below));
    }
}
