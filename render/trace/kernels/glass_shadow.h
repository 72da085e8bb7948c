// Transparent shadows: an approximation of the caustics of glass, unless render.caustics is set.
// A path finds the sun through glass so rarely that true caustics take thousands of samples.
// Instead the shadow ray goes straight through, and loses what each surface reflects and absorbs.
// For a pane that is almost exact. A sphere also focuses the light toward its axis, as a thin lens
// would.
#pragma once

#include "render/materials/kernels/microfacet.h"
#include "render/trace/kernels/surface_interaction.h"

enum { MAX_GLASS_SURFACES = 16 };

// Irradiance gain behind a glass sphere, at `offset` from its centre.
KERNEL_INLINE Real lens_gain(Real3 offset, Real3 wi, Real radius, Real ior) {
    Real depth = -real3_dot(offset, wi) / radius;
    Real radial2 = real3_dot(offset, offset) / (radius * radius) - depth * depth;
    Real convergence = 1 - depth * 2 * (ior - 1) / ior;
    Real spot_radius2 = 0.8f * convergence * convergence + 0.2f * (ior - 1) / ior + 0.1f;
    Real ratio = radial2 / spot_radius2;
    return real_lerp(real_splat(1), 0.25f + 0.5f / (spot_radius2 * (1 + ratio * ratio)),
                     real_minf(4 * (ior - 1), 1));
}

// For a straight ray that stands for a refracted one. That crosses a slab by a shorter way, and a
// ball by a longer one.
KERNEL_INLINE Real3 refracted_transmittance(const SurfaceInteraction *si, Real3 direction) {
    Real3 straight = si->transmittance;
    Mask corrected = si->inside & real_less(real3_min_component(straight), real_splat(1));
    if (!mask_any(corrected))
        return straight;
    Real cosine = real_maxf(-real3_dot(direction, si->normal), 1e-3f);
    Real ratio = cosine / real_maxf(refracted_cosine(cosine, si->incident_ior), 1e-3f);
    ratio = real_select(si->shading.is_sphere, 1 / ratio, ratio);
    return real3_select(corrected,
                        (Real3){real_pow(straight.x, ratio), real_pow(straight.y, ratio),
                                real_pow(straight.z, ratio)},
                        straight);
}

// Transmittance of all glass before each ray's t_max.
KERNEL_FUNCTION Real3 glass_transmittance(const FrameScene *scene, const Rays *shadow, Real t_max,
                                          Mask active) {
    Real3 transmittance = real3_splat(1);
    Rays rays = *shadow;
    for (int crossings = 0; mask_any(active); crossings++) {
        HitLanes hits = hits_begin(t_max, active);
        trace_accel(scene, &scene->glass, &rays, &hits);
        if (scene->any_absorption)
            transmittance = real3_mul(
                transmittance,
                medium_transmittance(scene, &rays, t_max, mask_and_not(active, hits_found(&hits))));
        active = hits_found(&hits);
        if (!mask_any(active))
            break;
        if (scene->render_scene->settings.caustics || crossings == MAX_GLASS_SURFACES)
            return real3_select(active, real3_splat(0), transmittance);
        SurfaceInteraction si;
        compute_interaction(scene, &rays, hits.distance, hits.body, active, real_splat(0), &si);
        const MaterialLanes *material = &si.material;
        Real transmitted = (1 - material->reflect) * (1 - material->metallic) *
                           material->transmission *
                           (1 - fresnel_dielectric(-real3_dot(rays.direction, si.normal),
                                                   real_max(si.eta, 1 / si.eta)));
        Real gain = lens_gain(real3_sub(shadow->origin, si.instance.centre), rays.direction,
                              si.instance.half.x, real_maxf(si.eta, 1));
        transmitted = real_select(mask_and_not(si.shading.is_sphere, si.inside), transmitted * gain,
                                  transmitted);
        transmittance = real3_select(
            active,
            real3_scale(real3_mul(transmittance,
                                  real3_mul(si.tint, refracted_transmittance(&si, rays.direction))),
                        transmitted),
            transmittance);
        rays.origin = offset_ray_origin(&si, mask_all());
        t_max -= hits.distance;
    }
    return real3_min(transmittance, real3_splat(4));
}
