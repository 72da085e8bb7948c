// Bounds a projected box by three slabs along its edges.
#include "render/accel/silhouette.h"

// A flatter slab would cull little more than the rectangle, and lose precision.
#define MAX_SLOPE 64

Silhouette silhouette_along(const BoxCorners *box) {
    Silhouette silhouette;
    for (int axis = 0; axis < 3; axis++) {
        const Vec3 *corners = box->corners;
        Vec3 edge = vec3_add(vec3_sub(corners[1 << axis], corners[0]),
                             vec3_sub(corners[7], corners[7 - (1 << axis)]));
        double slope = fabs(edge.x) < MAX_SLOPE * fabs(edge.y) ? edge.x / edge.y : 0;
        silhouette.slabs[axis] = (Slab){slope, INFINITY, -INFINITY};
    }
    return silhouette;
}

void silhouette_add(Silhouette *silhouette, const BoxCorners *box, double margin) {
    for (Slab *slab = silhouette->slabs; slab < silhouette->slabs + 3; slab++) {
        double padding = margin * (1 + fabs(slab->slope));
        for (const Vec3 *corner = box->corners; corner < box->corners + 8; corner++) {
            double offset = corner->x - slab->slope * corner->y;
            slab->min = scalar_min(slab->min, offset - padding);
            slab->max = scalar_max(slab->max, offset + padding);
        }
    }
}

void silhouette_clip(const Silhouette *silhouette, double top, double bottom, double *left,
                     double *right) {
    for (const Slab *slab = silhouette->slabs; slab < silhouette->slabs + 3; slab++) {
        double above = slab->slope * top, below = slab->slope * bottom;
        *left = scalar_max(*left, slab->min + scalar_min(above, below));
        *right = scalar_min(*right, slab->max + scalar_max(above, below));
    }
}
