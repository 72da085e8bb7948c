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

// `field` is the offset of a member of PhotonShares. The frame must have casters.
KERNEL_INLINE Real photon_shares(const FrameScene *scene, size_t field, Ints body, Mask active) {
    Ints index = 2 * body + (int32_t)(field / sizeof(float));
    return real_where(active, gather_values(scene->caustics.shares.items, index, active));
}

// How far shadow rays have got.
typedef struct {
    Real3 transmittance;
    Real t_max;
    Real emitted_share; // of their lights; see PhotonShares
    Real straight;      // the share that no caster so far has left to photons
} GlassShadow;

KERNEL_INLINE GlassShadow glass_shadow_begin(Real t_max, Real emitted_share) {
    return (GlassShadow){real3_splat(1), t_max, emitted_share, real_splat(1)};
}

// Takes out the light that photons bring through those bodies. Returns the rays that have none
// left.
KERNEL_INLINE Mask leave_to_photons(const FrameScene *scene, Ints body, Mask active,
                                    GlassShadow *state) {
    Real share = photon_shares(scene, offsetof(PhotonShares, refracted), body, active);
    Real straight = 1 - share * state->emitted_share;
    Mask reduced = active & real_less(straight, state->straight);
    state->transmittance =
        real3_select(reduced, real3_scale(state->transmittance, straight / state->straight),
                     state->transmittance);
    state->straight = real_select(reduced, straight, state->straight);
    return mask_and_not(reduced, real_positive(straight));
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
                               int crossings, Rays *rays, GlassShadow *state) {
    Real3 *transmittance = &state->transmittance;
    if (scene->any_absorption)
        *transmittance = real3_mul(
            *transmittance, medium_transmittance(scene, rays, state->t_max,
                                                 mask_and_not(hits->active, hits_found(hits))));
    Mask active = hits_found(hits);
    Mask stopped =
        active & mask_if(scene->render_scene->settings.caustics || crossings == MAX_GLASS_SURFACES);
    if (scene->caustics.casters.count && mask_any(active))
        stopped |= leave_to_photons(scene, hits->body, active, state);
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
    state->t_max -= hits->distance;
    return active;
}

// Transmittance of all glass before each ray's t_max.
KERNEL_FUNCTION Real3 glass_transmittance(const FrameScene *scene, const Rays *shadow, Real t_max,
                                          Mask active) {
    GlassShadow state = glass_shadow_begin(t_max, real_splat(1));
    Rays rays = *shadow;
    for (int crossings = 0; mask_any(active); crossings++) {
        HitLanes hits = hits_begin(state.t_max, active);
        trace_accel(scene, &scene->glass, &rays, &hits);
        active = cross_glass(scene, shadow, &hits, crossings, &rays, &state);
    }
    return state.transmittance;
}
