// State of a packet of paths: BSDF sampling, Russian roulette, and the radiance that they collect.
#pragma once

#include "render/integrators/kernels/highlight.h"

// Russian roulette starts below this throughput.
#define ROULETTE_THRESHOLD 0.1f

enum {
    AFTER_DIFFUSE = 1,
    AFTER_ROUGH = 2,
    SKIP_LIGHTS = 4, // add_highlights has already accounted for analytic lights along this ray
};

// Every member is one SIMD register, so that paths can be compacted field by field.
typedef struct {
    Real3 throughput, radiance; // both relative to the sample's demodulated signal
    Real albedo;                // the first hit's, which scales that signal in the image
    Real pdf;        // of the last direction, if light sampling could have found it too; else 0
    Real cone_width; // of the ray cone, m
    Ints flags;      // AFTER_DIFFUSE and the like
    Ints sample;     // its index in the wavefront
    Uints sobol_index;
} PathState;

// Paths that have hit something.
typedef struct {
    PathState paths;
    Rays rays;
    Real distance;
    Ints body;
} PathHits;

// The samples that nearly every packet needs are generated ahead; see generate_camera_packets.
typedef struct {
    Uints sobol_index;
    Real2 u_light, u_bsdf;
} PathSamples;

KERNEL_INLINE Real3 demodulate(Real3 radiance, Real3 albedo) {
    albedo = real3_max(albedo, real3_splat(1e-6f));
    return (Real3){radiance.x / albedo.x, radiance.y / albedo.y, radiance.z / albedo.z};
}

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
    Real pdf = real_select(
        bs.diffuse, bsdf->diffuse_prob * diffuse_cosine(bsdf, direction) * (1 / FLOAT_PI), bs.pdf);
    if (mask_any(bsdf->has_glass)) {
        Mask inward = bsdf->has_glass & (transmitted ^ si->inside);
        pdf = real_select(mask_and_not(bs.glass, ctx->evaluates_glass), paths->pdf,
                          real_select(inward, real_splat(0), pdf));
    }
    paths->pdf = pdf;
    Mask rough = bs.diffuse;
    if (mask_any(specular))
        rough |=
            mask_and_not(real_less(real_splat(ROUGH_ALPHA), bsdf->alpha), bs.glass | bs.mirror);
    paths->flags |= ints_select(bs.diffuse, ints_splat(AFTER_DIFFUSE), ints_splat(0)) |
                    ints_select(rough, ints_splat(AFTER_ROUGH), ints_splat(0));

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

KERNEL_INLINE LightSampleContext light_sample_context(const FrameScene *scene,
                                                      const SurfaceInteraction *si,
                                                      const Bsdf *bsdf, const PathState *paths,
                                                      Real time, int bounce, Mask active) {
    const ResolvedSettings *settings = &scene->render_scene->settings;
    Mask glass_counted = real_positive(paths->pdf) & mask_if(!settings->caustics);
    return (LightSampleContext){{offset_ray_origin(si, mask_none()), si->normal, time},
                                {paths->sobol_index, settings->seed},
                                active,
                                mask_and_not(active, glass_counted),
                                bounce,
                                scene,
                                si,
                                bsdf};
}

KERNEL_INLINE void add_radiance(PathState *paths, Mask mask, Real3 radiance) {
    paths->radiance = real3_select(
        mask, real3_add(paths->radiance, real3_mul(paths->throughput, radiance)), paths->radiance);
}

KERNEL_INLINE void add_emission(const FrameScene *scene, const PathHits *path_hits,
                                const SurfaceInteraction *si, Mask active, PathState *paths) {
    Mask emits = active & real_positive(si->material.emission);
    if (!mask_any(emits))
        return;
    Real mis_weight = real_splat(1);
    if (scene->emitter_count) {
        Real distance = path_hits->distance;
        if (mask_any(si->shading.is_generic))
            distance = real_select(si->shading.is_generic,
                                   intersect_primitive(&si->instance, SHAPE_BOX, &path_hits->rays),
                                   distance);
        mis_weight =
            power_heuristic(paths->pdf, emitter_pdf_li(scene, &si->instance, &si->shading,
                                                       path_hits->rays.origin, distance, emits));
    }
    add_radiance(paths, emits, real3_scale(emitted_radiance(si), mis_weight));
}

KERNEL_INLINE void add_environment(const Environment *environment, Real3 direction, Mask missed,
                                   PathState *paths) {
    Mask visible = mask_and_not(missed, ints_have_bit(paths->flags, AFTER_DIFFUSE)) &
                   mask_if(environment->has_backdrop || environment->clouds > 0);
    if (mask_any(visible))
        add_radiance(paths, visible, environment_visible(environment, direction, visible));
    missed = mask_and_not(missed, visible);
    if (!environment->map.distribution.inverse_cdf.count) {
        add_radiance(paths, missed, environment_radiance(environment, direction, missed));
        return;
    }
    Real2 uv = map_uv(environment, direction);
    add_radiance(paths, missed,
                 real3_scale(map_radiance(environment, uv, missed),
                             power_heuristic(paths->pdf, map_pdf_li(environment, uv, missed))));
}

// Adds the lights, environment and fog that the rays met before any body.
KERNEL_INLINE void add_escaped_radiance(const FrameScene *scene, const RayHit *ray_hit,
                                        PathState *paths) {
    const Environment *environment = &scene->render_scene->environment;
    Mask traced = ray_hit->hits.active, found = hits_found(&ray_hit->hits),
         missed = mask_and_not(traced, found);
    for (const RenderLight *light = scene->lights.items;
         light < scene->lights.items + scene->lights.count; light++)
        if (light->size > 0)
            add_radiance(paths, mask_and_not(traced, ints_have_bit(paths->flags, SKIP_LIGHTS)),
                         light_le_mis(light, &ray_hit->rays, ray_hit->hits.distance, paths->pdf));
    paths->flags &= ~SKIP_LIGHTS;
    if (mask_any(missed))
        add_environment(environment, ray_hit->rays.direction, missed, paths);
    Mask foggy = mask_and_not(found, ints_have_bit(paths->flags, AFTER_DIFFUSE)) &
                 mask_if(scene->fog.density > 0);
    if (mask_any(foggy)) {
        Real transmittance =
            fog_transmittance(&scene->fog, ray_hit->hits.distance,
                              shading_load(scene, ray_hit->hits.body, foggy).is_plane);
        add_radiance(
            paths, foggy,
            real3_scale(fog_color(environment, ray_hit->rays.direction), 1 - transmittance));
        paths->throughput =
            real3_select(foggy, real3_scale(paths->throughput, transmittance), paths->throughput);
    }
}
