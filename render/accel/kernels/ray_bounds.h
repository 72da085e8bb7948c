// Gathers the rays that are traced into Sightlines. Each lane keeps its own bounds until the end.
#pragma once

#include "render/accel/kernels/ray.h"
#include "render/scene/dirty_regions.h"

typedef struct {
    Real3 least_origin, most_origin, least_direction, most_direction;
    Real reach;
} Sheaf;

KERNEL_INLINE void sheaves_begin(Sheaf sheaves[BUNDLES]) {
    Real3 far = real3_of(REAL_FAR), behind = real3_of(-REAL_FAR);
    for (int k = 0; k < BUNDLES; k++)
        sheaves[k] = (Sheaf){far, behind, far, behind, real_all(-1)};
}

KERNEL_INLINE void widen(Real3 *least, Real3 *most, Real3 a, Mask active) {
    *least = real3_select(active, real3_min(*least, a), *least);
    *most = real3_select(active, real3_max(*most, a), *most);
}

// `sheaves` is NULL if no record is wanted.
KERNEL_INLINE void sheaves_add(Sheaf *sheaves, size_t bundle, const Rays *rays, Real reach,
                               Mask active) {
    if (!sheaves)
        return;
    Sheaf *sheaf = &sheaves[bundle];
    widen(&sheaf->least_origin, &sheaf->most_origin, rays->origin, active);
    widen(&sheaf->least_direction, &sheaf->most_direction, rays->direction, active);
    sheaf->reach = real_select(active, real_max(sheaf->reach, reach), sheaf->reach);
}

// Of one active lane. Any bundle will do for a ray, but the right one stays narrow.
KERNEL_INLINE size_t octant_of(Real3 direction, Mask active) {
    int lane = mask_first(active);
    return (direction.x[lane] < 0 ? 1U : 0) | (direction.y[lane] < 0 ? 2U : 0) |
           (direction.z[lane] < 0 ? 4U : 0);
}

KERNEL_INLINE Aabb lane_box(const Real3 *least, const Real3 *most, int lane) {
    return (Aabb){{least->x[lane], least->y[lane], least->z[lane]},
                  {most->x[lane], most->y[lane], most->z[lane]}};
}

KERNEL_INLINE Bundle lane_bundle(const Sheaf *sheaf, int lane) {
    return (Bundle){lane_box(&sheaf->least_origin, &sheaf->most_origin, lane),
                    lane_box(&sheaf->least_direction, &sheaf->most_direction, lane),
                    sheaf->reach[lane]};
}

static void sheaves_end(const Sheaf sheaves[BUNDLES], Sightlines *sightlines) {
    for (int k = 0; k < BUNDLES; k++) {
        bool is_used = mask_any(real_at_most(real_all(0), sheaves[k].reach));
        Bundle all = lane_bundle(&sheaves[k], 0);
        for (int lane = 1; lane < LANES && is_used; lane++) {
            Bundle one = lane_bundle(&sheaves[k], lane);
            all = (Bundle){aabb_union(all.origins, one.origins),
                           aabb_union(all.directions, one.directions),
                           one.reach > all.reach ? one.reach : all.reach};
        }
        sightlines->bundles[k] = all;
    }
}
