// Shadow rays through glass. A body that casts caustics stops them, since photons bring its light.
// They go straight through the rest, such as panes, and lose what it reflects and absorbs.
#pragma once

#include "render/materials/kernels/microfacet.h"
#include "render/trace/kernels/surface_interaction.h"
#include "render/trace/kernels/thin_lens.h"

enum { MAX_GLASS_SURFACES = 16 };

// See caustics.h. The frame must have casters.
KERNEL_INLINE Ints caster_roles(const FrameScene *scene, Ints body, Mask active) {
    return (Ints)real_where(active, gather_values(scene->caustics.roles.items, body, active));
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

// With the reflections between them, two faces pass (1 - R) / (1 + R). This is one's share.
KERNEL_INLINE Real surface_transmittance(Real cosine, Real eta) {
    Real reflectance = fresnel_dielectric(cosine, eta);
    return real_sqrt(real_maxf(1 - reflectance, 0) / (1 + reflectance));
}

// Takes `rays`, which began as `shadow`, through the glass surfaces that they have hit. Returns
// those that go on.
KERNEL_INLINE Mask cross_glass(const FrameScene *scene, const Rays *shadow, const HitLanes *hits,
                               int crossings, Rays *rays, Real *t_max, Real3 *transmittance) {
    if (scene->any_absorption)
        *transmittance = real3_mul(
            *transmittance, medium_transmittance(scene, rays, *t_max,
                                                 mask_and_not(hits->active, hits_found(hits))));
    Mask active = hits_found(hits);
    Mask stopped =
        active & mask_if(scene->render_scene->settings.caustics || crossings == MAX_GLASS_SURFACES);
    if (scene->caustics.casters.count && mask_any(active))
        stopped |= ints_have_bit(caster_roles(scene, hits->body, active), CASTS_REFRACTION);
    *transmittance = real3_select(stopped, real3_splat(0), *transmittance);
    active = mask_and_not(active, stopped);
    if (!mask_any(active))
        return active;
    SurfaceInteraction si;
    compute_interaction(scene, rays, hits->distance, hits->body, active, real_splat(0), &si);
    const MaterialLanes *material = &si.material;
    Real cosine = -real3_dot(rays->direction, si.normal), eta = real_max(si.eta, 1 / si.eta);
    Real transmitted = (1 - material->reflect) * (1 - material->metallic) * material->transmission *
                       real_select(si.is_thin, 1 - fresnel_dielectric(cosine, eta),
                                   surface_transmittance(cosine, eta));
    if (scene->render_scene->settings.mode == MODE_PHONG)
        transmitted *=
            real_select(mask_and_not(si.shading.is_sphere, si.inside),
                        thin_lens_gain(real3_sub(shadow->origin, si.instance.centre),
                                       rays->direction, si.instance.half.x, real_maxf(si.eta, 1)),
                        real_splat(1));
    *transmittance = real3_select(
        active,
        real3_scale(real3_mul(*transmittance,
                              real3_mul(si.tint, refracted_transmittance(&si, rays->direction))),
                    transmitted),
        *transmittance);
    rays->origin = offset_ray_origin(&si, mask_all());
    *t_max -= hits->distance;
    return active;
}

// Transmittance of all glass before each ray's t_max.
KERNEL_FUNCTION Real3 glass_transmittance(const FrameScene *scene, const Rays *shadow, Real t_max,
                                          Mask active) {
    Real3 transmittance = real3_splat(1);
    Rays rays = *shadow;
    for (int crossings = 0; mask_any(active); crossings++) {
        HitLanes hits = hits_begin(t_max, active);
        trace_accel(scene, &scene->glass, &rays, &hits);
        active = cross_glass(scene, shadow, &hits, crossings, &rays, &t_max, &transmittance);
    }
    return transmittance;
}
