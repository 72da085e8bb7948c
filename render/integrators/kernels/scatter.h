// Extends paths by one bounce: BSDF sampling and Russian roulette.
#pragma once

#include "render/integrators/kernels/path_lights.h"

// Russian roulette starts below this throughput.
#define ROULETTE_THRESHOLD 0.1f

// Returns the lanes that survive, whose throughput is scaled up to keep the estimate unbiased.
KERNEL_INLINE Mask russian_roulette(const LightSampleContext *ctx, Real max_throughput, Mask active,
                                    PathState *paths) {
    Real survival_prob = max_throughput * paths->albedo * (1 / ROULETTE_THRESHOLD);
    Mask plays = active & real_less(survival_prob, real_splat(1)) & mask_if(ctx->bounce > 0);
    if (!mask_any(plays))
        return active;
    Real u = sample_2d(ctx->sampler, DIM_ROULETTE, ctx->bounce).x;
    paths->throughput =
        real3_select(plays, real3_scale(paths->throughput, 1 / survival_prob), paths->throughput);
    return mask_and_not(active, plays & real_less_equal(survival_prob, u));
}

// Samples the BSDF and spawns the next rays. Returns the lanes that chose a non-diffuse lobe.
KERNEL_INLINE Mask sample_next_direction(const LightSampleContext *ctx,
                                         const PathSamples *path_samples, PathState *paths,
                                         RayHit *next) {
    const Bsdf *bsdf = ctx->bsdf;
    const SurfaceInteraction *si = ctx->si;
    const ResolvedSettings *settings = &ctx->scene->render_scene->settings;
    Real2 u_lobe = {real_splat(0), real_splat(0)};
    if (mask_any(bsdf->has_specular))
        u_lobe = sample_2d(ctx->sampler, DIM_LOBE, ctx->bounce);
    BsdfSample bs = bsdf_sample(bsdf, path_samples->u_bsdf, u_lobe);
    Real3 direction = onb_from_local(&bsdf->frame, bs.direction);
    Mask transmitted = bs.glass & real_less(bs.direction.z, real_splat(0));
    if (mask_any(transmitted & si->is_thin))
        direction = real3_select(
            transmitted & si->is_thin,
            refract(real3_scale(direction, real_splat(-1)), bsdf->frame.z, 1 / bsdf->eta),
            direction);
    // At a bevelled edge a ray may point into the body. Mirroring it out again conserves energy.
    Real cos_theta = real3_dot(direction, si->normal);
    direction = real3_add_scaled(
        direction, si->normal,
        real_where(mask_and_not(real_less(cos_theta, real_splat(0)), transmitted), -2 * cos_theta));
    Mask specular = mask_and_not(ctx->active, bs.diffuse);
    if (ctx->bounce > 0) {
        bs.weight = real3_select(specular, bs.weight, real3_mul(bs.weight, bsdf->diffuse_albedo));
    } else {
        paths->albedo = real3_max_component(
            real3_select(specular, bsdf->specular_albedo, bsdf->diffuse_albedo));
        if (mask_any(specular))
            bs.weight =
                real3_select(specular, demodulate(bs.weight, bsdf->specular_albedo), bs.weight);
    }
    paths->throughput = real3_mul(paths->throughput, bs.weight);
    record_bounce(ctx, &bs, direction, transmitted, paths);

    Real max_throughput = real3_max_component(paths->throughput);
    Mask continues = ctx->active & real_positive(max_throughput);
    if (ctx->bounce == settings->depth)
        continues = mask_and_not(continues, bs.mirror);
    continues = russian_roulette(ctx, max_throughput, continues, paths);
    *next =
        (RayHit){{offset_ray_origin(si, transmitted), real3_normalize(direction), ctx->ray.time},
                 hits_begin(real_splat(REAL_FAR), continues)};
    return specular;
}
