// Phong mode's rays in a scene with no glass, where a ray spawns at most one other.
#pragma once

#include "render/integrators/kernels/phong_layers.h"

// The whole radiance.
KERNEL_INLINE Real3 trace_mirror_chain(PhongPacket *packet, const Rays *rays) {
    PhongRays node = {*rays, real3_splat(1), real_splat(0), mask_all(), 0};
    HitLanes hits = trace_camera_rays(packet, rays);
    for (Real3 sum = real3_splat(0);; node.bounce++) {
        PhongHit hit;
        sum = real3_add(sum, shade_layered_rays(packet, &node, &hits, &hit));
        if (!mask_any(hit.spawns) || node.bounce == packet->scene->render_scene->settings.depth)
            return sum;
        node.throughput = real3_mul(node.throughput, hit.reflected);
        Mask active = hit.spawns &
                      real_less(real_splat(MIN_THROUGHPUT), real3_max_component(node.throughput));
        if (!mask_any(active))
            return sum;
        node.rays.origin = hit.mirror.origin;
        node.rays.direction = real3_normalize(hit.mirror.direction);
        hits = trace_closest(packet->scene, &node.rays, active);
        add_secondary_bounds(packet, &node.rays, &hits);
    }
}
