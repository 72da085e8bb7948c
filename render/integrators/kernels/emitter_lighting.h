// Next-event estimation toward emissive bodies and the environment map.
#pragma once

#include "render/integrators/kernels/guided_mis.h"

KERNEL_INLINE bool has_emitters(const FrameScene *scene) {
    return scene->emitter_count ||
           scene->render_scene->environment.map.distribution.inverse_cdf.count;
}

// Returns the selected light's share of photons, or 1 if casters stop its shadow ray anyway.
KERNEL_INLINE Real add_emitter_candidates(Reservoir *reservoir, const LightSampleContext *ctx,
                                          Real2 u) {
    const FrameScene *scene = ctx->scene;
    const Environment *environment = &scene->render_scene->environment;
    Uints u_select = sample_bits(ctx->sampler, DIM_LIGHT_SELECT, ctx->bounce);
    Rays from = ctx->ray;
    from.direction = real3_select(ctx->bsdf->has_glass, real3_splat(0), ctx->si->normal);
    uint32_t count = (uint32_t)emitter_candidates(scene, ctx->bounce);
    if (count > 1) {
        // The pair's second sample resamples, so that the two choices are stratified together.
        reservoir->u = unit_from_bits(u_select << 16);
        u_select ^= (u_select ^ u_select >> 15) * 0x9e3779b9U >> 16;
    }
    Real selected_share = real_splat(1);
    for (uint32_t k = 0; k < count; k++) {
        Ints body;
        LightSample ls = emitter_sample_li(scene, &from, ctx->si->instance.body, u_select, u,
                                           (Candidate){k, count}, ctx->active, &body);
        Real share = scene->caustics.casters.count
                         ? photon_shares(scene, offsetof(PhotonShares, emitted), body, ls.valid)
                         : real_splat(0);
        Mask selected = reservoir_add(reservoir, ctx, &ls,
                                      real_select(ctx->is_refracted, real_splat(1), share), false);
        selected_share = real_select(selected, share, selected_share);
    }
    if (environment->map.distribution.inverse_cdf.count) {
        LightSample ls = map_sample_li(environment, u_select, u, ctx->active);
        ls.pdf /= 1 + guide_boost(ctx, ls.direction);
        Mask selected = reservoir_add(reservoir, ctx, &ls, real_splat(0), false);
        selected_share = real_select(selected, real_splat(1), selected_share);
    }
    // A smooth lobe's own rays find the emitters behind a caster.
    return real_select(ctx->after_rough | receives_photons(&ctx->si->material), selected_share,
                       real_splat(1));
}

// Emissive bodies and the map have their own shadow ray, or indoors an occluded sun would take it.
KERNEL_FUNCTION void sample_emitters(const LightSampleContext *ctx, Real2 u, ShadowSlot shadow) {
    Reservoir reservoir = reservoir_begin(ctx, 2);
    *shadow.emitted_share = add_emitter_candidates(&reservoir, ctx, u);
    queue_shadow_ray(ctx, &reservoir, shadow);
}
