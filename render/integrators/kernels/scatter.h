// Extends paths by one bounce: BSDF sampling, path guiding and Russian roulette.
#pragma once

#include "render/integrators/kernels/path_lights.h"

// Russian roulette starts below this throughput. In a crowd of bodies later bounces cost more and
// find less, so it pays to start sooner.
#define ROULETTE_THRESHOLD 0.1f
#define CROWD_ROULETTE_THRESHOLD 0.45f
#define LATE_SURVIVAL 0.4f // scales the chance from the third vertex on
enum { CROWD_BODIES = 10000 };

// Returns the lanes that survive, whose throughput is scaled up to keep the estimate unbiased.
KERNEL_INLINE Mask russian_roulette(const LightSampleContext *ctx, Real max_throughput, Mask active,
                                    PathState *paths) {
    const Model *model = ctx->scene->render_scene->model;
    bool is_crowd = model->bodies.count - model->pieces.count >= CROWD_BODIES;
    Real survival_prob = max_throughput * paths->albedo *
                         (ctx->bounce > 1 && !is_crowd ? LATE_SURVIVAL : 1) *
                         (is_crowd ? 1 / CROWD_ROULETTE_THRESHOLD : 1 / ROULETTE_THRESHOLD);
    Mask plays = mask_and_not(active, ctx->bsdf->is_index_matched) &
                 real_less(survival_prob, real_splat(1)) & mask_if(ctx->bounce > 0);
    if (!mask_any(plays))
        return active;
    Real u = random_2d(ctx->sampler, DIM_ROULETTE, ctx->bounce).x;
    paths->throughput =
        real3_select(plays, real3_scale(paths->throughput, 1 / survival_prob), paths->throughput);
    return mask_and_not(active, plays & real_less_equal(survival_prob, u));
}

// At a bevelled edge a ray may point into the body. Mirroring it out again conserves energy.
KERNEL_INLINE Real3 fold_outward(Real3 direction, Real3 normal, Mask reflected) {
    Real cos_theta = real3_dot(direction, normal);
    return real3_add_scaled(
        direction, normal,
        real_where(real_less(cos_theta, real_splat(0)) & reflected, -2 * cos_theta));
}

// Samples the lanes of the diffuse lobe again, from the guide's mixture. `direction` is in the
// world. Returns the factor that this puts on their weights, and 1 in the others.
KERNEL_FUNCTION Real guide_diffuse_lobe(const LightSampleContext *ctx, Real2 u, Mask diffuse,
                                        Real3 *direction) {
    const PathGuide *guide = ctx->scene->guide;
    Real3 point = ctx->ray.origin, normal = ctx->si->normal, guided;
    GuideMixture mixture;
    guide_mixture_at(guide, point, normal, &mixture);
    Mask aimed = guide_sample(guide, &mixture, point, &u, &guided);
    Real3 cosine = onb_from_local(&ctx->bsdf->frame, sample_cosine_hemisphere(u));
    guided = real3_select(aimed, guided, fold_outward(cosine, normal, mask_all()));
    *direction = real3_select(diffuse, guided, *direction);
    Real pdf = unguided_pdf(ctx, guided);
    return real_select(diffuse, guide_weight(guide, &mixture, point, guided, pdf), real_splat(1));
}

// The sample's direction in world space, not normalised.
KERNEL_INLINE Real3 scattered_direction(const LightSampleContext *ctx, const BsdfSample *bs,
                                        Mask *is_transmitted) {
    const Bsdf *bsdf = ctx->bsdf;
    const SurfaceInteraction *si = ctx->si;
    Real3 direction = onb_from_local(&bsdf->frame, bs->direction);
    Mask transmitted = bs->glass & real_less(bs->direction.z, real_splat(0));
    if (mask_any(transmitted & si->is_thin))
        direction = real3_select(
            transmitted & si->is_thin,
            refract(real3_scale(direction, real_splat(-1)), bsdf->frame.z, 1 / bsdf->eta),
            direction);
    *is_transmitted = transmitted;
    return fold_outward(direction, si->normal, mask_and_not(mask_all(), transmitted));
}

// Samples the BSDF and spawns the next rays. Returns the lanes that chose a non-diffuse lobe.
KERNEL_INLINE Mask sample_next_direction(const LightSampleContext *ctx,
                                         const PathSamples *path_samples, PathState *paths,
                                         RayHit *next) {
    const Bsdf *bsdf = ctx->bsdf;
    const SurfaceInteraction *si = ctx->si;
    Real2 u_lobe = {real_splat(0), real_splat(0)};
    if (mask_any(bsdf->has_specular & real_less(bsdf->diffuse_prob, real_splat(1))))
        u_lobe = sample_2d(ctx->sampler, DIM_LOBE, ctx->bounce);
    BsdfSample bs = bsdf_sample(bsdf, path_samples->u_bsdf, u_lobe);
    Mask transmitted;
    Real3 direction = scattered_direction(ctx, &bs, &transmitted);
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
    if (ctx->scene->guide && mask_any(ctx->active & bs.diffuse)) {
        Real weight = guide_diffuse_lobe(ctx, path_samples->u_bsdf, bs.diffuse, &direction);
        bs.weight = real3_scale(bs.weight, weight);
        // A small weight means a bright direction, which roulette must not count against the path.
        paths->albedo /= real_clamp(weight, 1e-4f, 1);
    }
    paths->throughput = real3_mul(paths->throughput, bs.weight);
    record_bounce(ctx, &bs, direction, transmitted, paths);

    Real max_throughput = real3_max_component(paths->throughput);
    Mask continues = ctx->active & real_positive(max_throughput);
    continues = mask_and_not(
        continues, mask_and_not(bs.mirror, is_above_depth(ctx->scene, paths, ctx->bounce)));
    // What radiance_scale took on the way into glass comes back on the way out.
    Real ior = si->incident_ior *
               real_select(mask_and_not(transmitted, si->is_thin), si->eta, real_splat(1));
    continues = russian_roulette(ctx, max_throughput * ior * ior, continues, paths);
    *next =
        (RayHit){{offset_ray_origin(si, transmitted), real3_normalize(direction), ctx->ray.time},
                 hits_begin(real_splat(REAL_FAR), continues)};
    return specular;
}
