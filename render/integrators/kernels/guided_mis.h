// MIS between a guided bounce and the sky map. Other lights are weighted against the BSDF's own
// pdf, which is unbiased too. But indoors nearly all samples of the map are occluded, so the
// directions through a window are best left to the guide.
#pragma once

#include "render/guiding/kernels/guide_sample.h"
#include "render/integrators/kernels/direct_lighting.h"

// The diffuse lobe's pdf without the guide.
KERNEL_INLINE Real unguided_pdf(const LightSampleContext *ctx, Real3 direction) {
    return real_where(real_positive(real3_dot(direction, ctx->si->normal)),
                      diffuse_cosine(ctx->bsdf, direction) * (1 / FLOAT_PI));
}

KERNEL_FUNCTION Real evaluate_guide_boost(const LightSampleContext *ctx, Real3 direction) {
    GuideMixture mixture;
    guide_mixture_at(ctx->scene->guide, ctx->ray.origin, ctx->si->normal, &mixture);
    Real weight = guide_weight(ctx->scene->guide, &mixture, ctx->ray.origin, direction,
                               unguided_pdf(ctx, direction));
    return real_where(real_positive(weight) & real_positive(ctx->bsdf->diffuse_prob),
                      real_maxf(1 / weight - 1, 0));
}

// The fraction by which the guide raises a direction's pdf; 0 in a scene with no map.
KERNEL_INLINE Real guide_boost(const LightSampleContext *ctx, Real3 direction) {
    const FrameScene *scene = ctx->scene;
    return scene->guide && scene->render_scene->environment.map.distribution.inverse_cdf.count
               ? evaluate_guide_boost(ctx, direction)
               : real_splat(0);
}
