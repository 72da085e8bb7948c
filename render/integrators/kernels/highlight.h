// A light's reflection in a smooth surface is far brighter than its surroundings, and filtering
// would blur it. So it is added to the emission feature, which the denoiser treats as an edge.
#pragma once

#include "render/integrators/kernels/first_hit.h"
#include "render/integrators/kernels/path_state.h"

// The far tail of a smooth lobe is not worth a shadow ray below this radiance.
#define MIN_HIGHLIGHT 1e-4f

KERNEL_INLINE Mask has_sharp_highlights(const Bsdf *bsdf) {
    if (!mask_any(bsdf->has_specular))
        return mask_none();
    return mask_and_not(bsdf->has_specular, bsdf->has_glass) &
           real_positive(bsdf->microfacet_prob) & real_less(bsdf->alpha, real_splat(ROUGH_ALPHA));
}

// Where a surface has both a diffuse lobe and a sharp one, makes each sure to be sampled, by a path
// of its own. Returns those lanes.
KERNEL_INLINE Mask split_sharp_lobes(Bsdf *bsdf, Mask active) {
    Mask split = active & bsdf->has_specular & real_positive(bsdf->diffuse_prob);
    if (!mask_any(split))
        return split;
    split &= real_less(bsdf->alpha, real_splat(ROUGH_ALPHA)) | real_positive(bsdf->mirror);
    Real scale = real_select(split, 1 / (1 - bsdf->diffuse_prob), real_splat(1));
    bsdf->microfacet_prob *= scale;
    bsdf->mirror_prob *= scale;
    bsdf->glass_prob *= scale;
    bsdf->diffuse_prob = real_select(split, real_splat(1), bsdf->diffuse_prob);
    return split;
}

// One rare, bright path would leave a firefly that no filter can hide.
KERNEL_INLINE Real3 clamp_firefly(Real3 radiance, Real3 albedo, float firefly_clamp) {
    Real peak = real3_max_component(real3_mul(radiance, real3_max(albedo, real3_splat(0.02f))));
    return real3_scale(radiance, firefly_clamp / real_maxf(peak, firefly_clamp));
}

// Glints that mirrors pass from one to another are far smaller than a pixel, and sparkle.
KERNEL_INLINE float reflection_clamp(const FrameScene *scene) {
    return scene->render_scene->settings.firefly_clamp / 4;
}

// `paths` tells whether the surface is seen directly.
KERNEL_INLINE Real3 clamp_highlight(const FrameScene *scene, const PathState *paths,
                                    Real3 radiance) {
    return real3_select(
        ints_less(paths->flags, ints_splat(CHAIN_STEP)),
        clamp_firefly(radiance, real3_splat(1), 4 * scene->render_scene->settings.firefly_clamp),
        clamp_firefly(radiance, real3_splat(1), reflection_clamp(scene)));
}

// Like trace_layered_shadow, but all glass is in the way.
KERNEL_INLINE Real3 trace_opaque_shadow(const FrameScene *scene, const RenderLight *light,
                                        const Rays *rays, Real t_max, Mask *active) {
    *active = trace_unoccluded(scene, rays, *active, t_max, light->ignores_planes);
    if (scene->glass.is_empty || !mask_any(*active))
        return with_layer_shadow(scene, light, rays, t_max, *active, real3_splat(1));
    HitLanes hits = hits_begin(t_max, *active);
    trace_accel(scene, &scene->glass, rays, &hits);
    *active = mask_and_not(*active, hits_found(&hits));
    return with_layer_shadow(
        scene, light, rays, t_max, *active,
        scene->any_absorption ? medium_transmittance(scene, rays, t_max, *active) : real3_splat(1));
}

// MIS-weighted radiance of the analytic lights along BSDF samples with that pdf.
KERNEL_FUNCTION Real3 lights_along(const FrameScene *scene, const Rays *rays, Real pdf,
                                   bool through_glass, Mask active) {
    Real3 sum = real3_splat(0);
    for (const RenderLight *light = scene->lights.items;
         light < scene->lights.items + scene->lights.count; light++) {
        if (light->size == 0)
            continue;
        Real3 le = light_le_mis(light, rays, real_splat(REAL_FAR), pdf);
        Mask valid = active & real_positive(real3_sum(le));
        if (!mask_any(valid))
            continue;
        Real t_max = light_distance(light, rays);
        le = real3_mul(le, through_glass ? trace_layered_shadow(scene, light, rays, t_max, &valid)
                                         : trace_opaque_shadow(scene, light, rays, t_max, &valid));
        sum = real3_add(sum, real3_where(valid, le));
    }
    return sum;
}

// Light sampling at a mirror or glass, whose own rays find the lights that are behind other glass.
KERNEL_FUNCTION Real3 sample_lights_at_smooth(const LightSampleContext *ctx, Real2 u) {
    const FrameScene *scene = ctx->scene;
    Real3 sum = real3_splat(0);
    for (const RenderLight *light = scene->lights.items;
         light < scene->lights.items + scene->lights.count; light++) {
        LightSample ls = light_sample_li(light, ctx->ray.origin, u);
        Mask valid;
        Real3 specular = light_contribution(ctx, &ls, real_splat(1), &valid).specular;
        valid &= real_less(real_splat(MIN_HIGHLIGHT), real3_sum(specular));
        if (!mask_any(valid))
            continue;
        Rays rays = shadow_rays(ctx, ls.direction);
        specular = real3_mul(specular, trace_opaque_shadow(scene, light, &rays, ls.t_max, &valid));
        sum = real3_add(sum, real3_where(valid, specular));
    }
    LightSampleContext diffuse_ctx = *ctx;
    diffuse_ctx.active &= real_positive(ctx->bsdf->diffuse_prob);
    if (!mask_any(diffuse_ctx.active))
        return sum;
    return real3_add(
        sum, real3_where(diffuse_ctx.active, real3_mul(sample_all_lights(&diffuse_ctx, u).diffuse,
                                                       ctx->bsdf->diffuse_albedo)));
}

// `sampled` is light sampling's part of the MIS estimate. The rest takes one microfacet sample.
KERNEL_FUNCTION void add_highlights(const LightSampleContext *ctx, const PathState *paths,
                                    Real3 sampled, Real2 u, Mask is_sharp, FirstHit *first_hit) {
    const Bsdf *bsdf = ctx->bsdf;
    BsdfSample bs = {.pdf = real_splat(0)};
    sample_microfacet_lobe(bsdf, u, is_sharp, &bs);
    Rays rays = {ctx->ray.origin, real3_normalize(onb_from_local(&bsdf->frame, bs.direction)),
                 ctx->ray.time};
    Real3 le = real3_add_scaled(
        sampled, real3_mul(lights_along(ctx->scene, &rays, bs.pdf, true, is_sharp), bs.weight),
        bsdf->microfacet_prob);
    le = clamp_highlight(ctx->scene, paths, real3_mul(le, first_hit->transmittance));
    first_hit->emission =
        real3_select(is_sharp, real3_add(first_hit->emission, le), first_hit->emission);
}

// The microfacet lobe's rays skip the lights that add_highlights has accounted for.
KERNEL_INLINE void skip_highlights(PathState *paths, Mask has_highlights) {
    paths->flags |= ints_select(has_highlights & real_positive(paths->pdf), ints_splat(SKIP_LIGHTS),
                                ints_splat(0));
}
