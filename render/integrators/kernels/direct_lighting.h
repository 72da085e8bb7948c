// Next-event estimation in path mode: direct light from analytic lights, emissive bodies and the
// environment map. A sky with no map is smooth, and is left to BSDF sampling.
#pragma once

#include "render/integrators/kernels/caustic_sampling.h"
#include "render/integrators/kernels/emitter_sampling.h"
#include "render/materials/kernels/bsdf.h"
#include "render/sampling/kernels/reservoir.h"
#include "render/sampling/kernels/sobol_sampler.h"
#include "render/trace/kernels/glass_shadow.h"
#include "render/trace/kernels/layer_shadow.h"
#include "render/trace/kernels/trace_stream.h"

// Weighted reservoir sampling (RIS): keeps one of several light samples, in proportion to its
// contribution, so that one shadow ray serves all.
typedef struct {
    Real3 direction;
    Real t_max;
    Contribution contribution;
    Real weight, weight_sum; // of the selected sample, and of all
    Real u;                  // in [0, 1); rescaled after each choice for reuse
    Mask ignores_planes;
} Reservoir;

KERNEL_INLINE Real target_weight(const LightSampleContext *ctx, const Contribution *contribution) {
    return real3_dot(contribution->diffuse, ctx->bsdf->diffuse_albedo) +
           real3_sum(contribution->specular);
}

// Glass is lit only from outside it. Where `is_carried`, that share of the light has come already.
// `valid` gets the lanes with a nonzero contribution.
KERNEL_INLINE Contribution light_contribution(const LightSampleContext *ctx, const LightSample *ls,
                                              Real carried_share, Mask *valid) {
    Mask front = real_positive(real3_dot(ls->direction, ctx->si->normal));
    Mask outward = front ^ ctx->si->inside, has_glass = ctx->bsdf->has_glass;
    Contribution contribution = bsdf_eval_light(ctx->bsdf, ls, ctx->evaluates_glass & outward);
    if (mask_any(ctx->si->is_bumped))
        contribution.diffuse =
            real3_scale(contribution.diffuse, bump_shadowing(ctx->si, ls->direction));
    if (mask_any(ctx->is_carried))
        contribution.specular =
            real3_scale(contribution.specular, 1 - real_where(ctx->is_carried, carried_share));
    *valid = ctx->active & ls->valid & (mask_and_not(front, has_glass) | (has_glass & outward)) &
             real_positive(real3_sum(contribution.diffuse) + real3_sum(contribution.specular));
    return contribution;
}

KERNEL_INLINE Rays shadow_rays(const LightSampleContext *ctx, Real3 direction) {
    Rays rays = {ctx->ray.origin, direction, ctx->ray.time};
    if (mask_any(ctx->bsdf->has_glass))
        rays.origin = offset_ray_origin(
            ctx->si, real_less(real3_dot(direction, ctx->si->normal), real_splat(0)));
    return rays;
}

// See light_contribution for `carried_share`. Returns the lanes that select it.
KERNEL_FUNCTION Mask reservoir_add(Reservoir *reservoir, const LightSampleContext *ctx,
                                   const LightSample *ls, Real carried_share, bool ignores_planes) {
    Mask valid;
    Contribution contribution = light_contribution(ctx, ls, carried_share, &valid);
    if (!mask_any(valid))
        return valid;
    // A black surface still needs its demodulated light, which the denoiser shares with its
    // neighbours.
    Real candidate_weight =
        target_weight(ctx, &contribution) + 1e-3f * real3_sum(contribution.diffuse);
    Mask selected =
        reservoir_select(&reservoir->weight_sum, &reservoir->u, candidate_weight, valid);
    reservoir->direction = real3_select(selected, ls->direction, reservoir->direction);
    reservoir->t_max = real_select(selected, ls->t_max, reservoir->t_max);
    reservoir->contribution.diffuse =
        real3_select(selected, contribution.diffuse, reservoir->contribution.diffuse);
    reservoir->contribution.specular =
        real3_select(selected, contribution.specular, reservoir->contribution.specular);
    reservoir->weight = real_select(selected, candidate_weight, reservoir->weight);
    reservoir->ignores_planes = ignores_planes ? reservoir->ignores_planes | selected
                                               : mask_and_not(reservoir->ignores_planes, selected);
    return selected;
}

// Shadow rays from primary hits toward one light are coherent, so they are traced at once as a
// packet.
KERNEL_INLINE void add_light_immediately(const LightSampleContext *ctx, const RenderLight *light,
                                         const LightSample *ls, Contribution *sum) {
    Mask valid;
    Contribution contribution = light_contribution(ctx, ls, real_splat(1), &valid);
    if (!mask_any(valid))
        return;
    Rays rays = shadow_rays(ctx, ls->direction);
    Real3 transmittance = trace_layered_shadow(ctx->scene, light, &rays, ls->t_max, &valid);
    sum->diffuse =
        real3_select(valid, real3_add(sum->diffuse, real3_mul(contribution.diffuse, transmittance)),
                     sum->diffuse);
    sum->specular = real3_select(
        valid, real3_add(sum->specular, real3_mul(contribution.specular, transmittance)),
        sum->specular);
}

// One deferred shadow ray per lane, and its contribution if no body occludes it. Planes are already
// tested.
typedef struct {
    RayHit *ray_hit;
    Contribution *contribution;
    Real *emitted_share; // only for emitters
} ShadowSlot;

KERNEL_INLINE Reservoir reservoir_begin(const LightSampleContext *ctx, size_t candidates) {
    return (Reservoir){.direction = ctx->si->normal,
                       .u = candidates > 1 ? sample_2d(ctx->sampler, DIM_ROULETTE, ctx->bounce).y
                                           : real_splat(0)};
}

KERNEL_INLINE void queue_shadow_ray(const LightSampleContext *ctx, const Reservoir *reservoir,
                                    ShadowSlot shadow) {
    Mask chosen = real_positive(reservoir->weight);
    RayHit *ray_hit = shadow.ray_hit;
    *ray_hit =
        (RayHit){shadow_rays(ctx, reservoir->direction), hits_begin(reservoir->t_max, chosen)};
    test_planes(ctx->scene, &ctx->scene->opaque, &ray_hit->rays, ANY_HIT, &ray_hit->hits);
    ray_hit->hits.active |= chosen & reservoir->ignores_planes;
    Real scale = reservoir->weight_sum / reservoir->weight;
    *shadow.contribution = (Contribution){real3_scale(reservoir->contribution.diffuse, scale),
                                          real3_scale(reservoir->contribution.specular, scale)};
}

// For primary hits. Every light gets a shadow ray. It includes the caustics.
KERNEL_INLINE Contribution sample_all_lights(const LightSampleContext *ctx, Real2 u) {
    const RenderLights *lights = &ctx->scene->lights;
    const Caustics *caustics = &ctx->scene->caustics;
    Contribution sum = caustic_light(ctx, u);
    Mask in_pane = mask_none();
    for (int i = 0; i < caustics->clear_box_count; i++)
        if (!box_takes_photons(ctx->scene, &caustics->clear_boxes[i]))
            in_pane |= add_refracted_suns(ctx, &caustics->clear_boxes[i], u, &sum);
    for (const RenderLight *light = lights->items; light < lights->items + lights->count; light++) {
        LightSample ls = light_sample_li(light, ctx->ray.origin, u);
        if (light->kind == LIGHT_SUN)
            ls.valid = mask_and_not(ls.valid, in_pane);
        add_light_immediately(ctx, light, &ls, &sum);
    }
    return sum;
}

KERNEL_INLINE void sample_one_light(const LightSampleContext *ctx, Real2 u, ShadowSlot shadow) {
    const RenderLights *lights = &ctx->scene->lights;
    Reservoir reservoir = reservoir_begin(ctx, lights->count);
    for (const RenderLight *light = lights->items; light < lights->items + lights->count; light++) {
        LightSample ls = light_sample_li(light, ctx->ray.origin, u);
        reservoir_add(&reservoir, ctx, &ls, real_splat(1), light->ignores_planes);
    }
    queue_shadow_ray(ctx, &reservoir, shadow);
}
