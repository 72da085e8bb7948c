// A light's reflection in a smooth surface is far brighter than its surroundings, and filtering
// would blur it. So it is added to the emission feature, which the denoiser treats as an edge.
#pragma once

#include "render/integrators/kernels/direct_lighting.h"
#include "render/integrators/kernels/first_hit.h"

KERNEL_INLINE Mask has_sharp_highlights(const Bsdf *bsdf) {
    if (!mask_any(bsdf->has_specular))
        return mask_none();
    return mask_and_not(bsdf->has_specular, bsdf->has_glass) &
           real_positive(bsdf->microfacet_prob) & real_less(bsdf->alpha, real_splat(ROUGH_ALPHA));
}

// One rare, bright path would leave a firefly that no filter can hide.
KERNEL_INLINE Real3 clamp_firefly(Real3 radiance, Real3 albedo, float firefly_clamp) {
    Real peak = real3_max_component(real3_mul(radiance, real3_max(albedo, real3_splat(0.02f))));
    return real3_scale(radiance, firefly_clamp / real_maxf(peak, firefly_clamp));
}

// `sampled` is light sampling's part of the MIS estimate. The rest takes one microfacet sample.
KERNEL_FUNCTION void add_highlights(const LightSampleContext *ctx, Real3 sampled, Real2 u,
                                    Mask is_sharp, FirstHit *first_hit) {
    const FrameScene *scene = ctx->scene;
    const Bsdf *bsdf = ctx->bsdf;
    BsdfSample bs = {.pdf = real_splat(0)};
    sample_microfacet_lobe(bsdf, u, is_sharp, &bs);
    Rays rays = {ctx->ray.origin, real3_normalize(onb_from_local(&bsdf->frame, bs.direction)),
                 ctx->ray.time};
    Real3 radiance_sum = real3_splat(0);
    for (const RenderLight *light = scene->lights.items;
         light < scene->lights.items + scene->lights.count; light++) {
        if (light->size == 0)
            continue;
        Real3 le = light_le_mis(light, &rays, real_splat(REAL_FAR), bs.pdf);
        Mask valid = is_sharp & real_positive(real3_sum(le));
        if (!mask_any(valid))
            continue;
        Real t_max = light_distance(light, &rays);
        valid = trace_unoccluded(scene, &rays, valid, t_max, light->ignores_planes);
        if (!scene->glass.is_empty)
            le = real3_mul(le, glass_transmittance(scene, &rays, t_max, valid));
        radiance_sum = real3_add(radiance_sum, real3_where(valid, le));
    }
    Real3 le = real3_add_scaled(sampled, real3_mul(radiance_sum, bs.weight), bsdf->microfacet_prob);
    Real transmittance = real3_sum(first_hit->specular) / real3_sum(bsdf->specular_albedo);
    le = clamp_firefly(real3_scale(le, transmittance), real3_splat(1),
                       4 * scene->render_scene->settings.firefly_clamp);
    first_hit->emission =
        real3_select(is_sharp, real3_add(first_hit->emission, le), first_hit->emission);
}
