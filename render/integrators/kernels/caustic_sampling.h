// Sums the caustic light at shading points: that of photons, and of shadow rays that are refracted
// or reflected at flat faces.
#pragma once

#include "render/integrators/kernels/caustic_lighting.h"
#include "render/integrators/kernels/light_context.h"
#include "render/integrators/kernels/mirrored_light.h"
#include "render/integrators/kernels/refracted_sun.h"

// Adds a sample whose shadow ray has been traced. Camera paths leave a caster's light to photons,
// so that needs no MIS; and as with photons, a smooth lobe gets it only by its own rays.
KERNEL_FUNCTION void add_connected_light(const LightSampleContext *ctx, LightSample *ls,
                                         bool is_caustic, Contribution *sum) {
    Mask glossy = ls->valid & ctx->bsdf->has_specular;
    if (is_caustic)
        ls->pdf = real_splat(0);
    if (is_caustic && mask_any(glossy))
        glossy &= real_less(real_splat(ROUGH_ALPHA), ctx->bsdf->alpha);
    Contribution lit = bsdf_eval_light(ctx->bsdf, ls, mask_none());
    sum->diffuse = real3_add(sum->diffuse, real3_where(ls->valid, lit.diffuse));
    sum->specular = real3_add(sum->specular, real3_where(glossy, lit.specular));
}

// The lanes that read the sharp photon map.
KERNEL_INLINE Mask takes_sharp_caustics(const LightSampleContext *ctx) {
    return mask_and_not(ctx->active, ctx->after_rough) & receives_photons(&ctx->si->material);
}

KERNEL_FUNCTION void add_mirrored_lights(const LightSampleContext *ctx, Real2 u,
                                         Contribution *sum) {
    const FrameScene *scene = ctx->scene;
    Mask active = takes_sharp_caustics(ctx);
    Rays from = {ctx->ray.origin, ctx->si->normal, ctx->ray.time};
    for (int k = 0; mask_any(active) && k < scene->caustics.mirror_count; k++) {
        for (size_t i = 0; i < scene->lights.count; i++) {
            LightSample ls = mirrored_light(scene, &scene->caustics.mirrors[k],
                                            &scene->lights.items[i], &from, u, active);
            if (mask_any(ls.valid))
                add_connected_light(ctx, &ls, true, sum);
        }
    }
}

// Adds the suns' light that comes by way of the box. Returns the lanes that are inside it.
KERNEL_FUNCTION Mask add_refracted_suns(const LightSampleContext *ctx, const ClearBox *box, Real2 u,
                                        Contribution *sum) {
    const FrameScene *scene = ctx->scene;
    Mask active = takes_sharp_caustics(ctx), inside = mask_none();
    bool takes_photons = box_takes_photons(scene, box);
    Rays from = {ctx->ray.origin, ctx->si->normal, ctx->ray.time};
    for (size_t i = 0; mask_any(active) && i < scene->lights.count; i++) {
        SunThroughBox through;
        if (!sun_through_box(scene, box, &scene->lights.items[i], &from, u, active, &through))
            continue;
        inside |= through.inside;
        for (int axis = 0; axis < 3; axis++) {
            LightSample ls = refracted_sun(scene, &through, axis);
            if (mask_any(ls.valid))
                add_connected_light(ctx, &ls, takes_photons, sum);
        }
    }
    return inside;
}

// All the light that casters stop shadow rays from finding.
KERNEL_INLINE Contribution caustic_light(const LightSampleContext *ctx, Real2 u) {
    const Caustics *caustics = &ctx->scene->caustics;
    if (!caustics->casters.count)
        return (Contribution){real3_splat(0), real3_splat(0)};
    Rays from = {ctx->ray.origin, ctx->si->normal, ctx->ray.time};
    Contribution sum = caustic_contribution(ctx->scene, ctx->si, ctx->bsdf, &from, u,
                                            ctx->after_rough, ctx->active);
    for (int i = 0; i < caustics->clear_box_count; i++)
        if (box_takes_photons(ctx->scene, &caustics->clear_boxes[i]))
            add_refracted_suns(ctx, &caustics->clear_boxes[i], u, &sum);
    if (caustics->mirror_count)
        add_mirrored_lights(ctx, u, &sum);
    return sum;
}
