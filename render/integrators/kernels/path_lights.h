// The light that BSDF samples meet, with its MIS weights against next-event estimation.
#pragma once

#include "render/integrators/kernels/path_state.h"

KERNEL_INLINE LightSampleContext light_sample_context(const FrameScene *scene,
                                                      const SurfaceInteraction *si,
                                                      const Bsdf *bsdf, const PathState *paths,
                                                      Real time, int bounce, Mask active) {
    const ResolvedSettings *settings = &scene->render_scene->settings;
    Mask glass_counted = real_positive(paths->pdf) & mask_if(!settings->caustics);
    Mask after_rough = active & ints_have_bit(paths->flags, AFTER_ROUGH), is_carried = mask_none(),
         is_refracted = mask_none();
    if (scene->caustics.casters.count && mask_any(bsdf->has_specular)) {
        Ints role = caster_roles(scene, si->instance.body, active & bsdf->has_specular);
        glass_counted = mask_and_not(glass_counted, ints_have_bit(role, CASTS_REFRACTION));
        is_carried = after_rough & (ints_have_bit(role, CASTS_REFLECTION) |
                                    (bsdf->has_glass & ints_have_bit(paths->flags, AFTER_CASTER)));
        is_refracted =
            is_carried & (ints_have_bit(role, CASTS_REFRACTION) |
                          (bsdf->has_glass & ints_have_bit(paths->flags, AFTER_REFRACTOR)));
    }
    return (LightSampleContext){{offset_ray_origin(si, mask_none()), si->normal, time},
                                {paths->sobol_index, settings->seed},
                                active,
                                mask_and_not(active, glass_counted),
                                bounce,
                                scene,
                                si,
                                bsdf,
                                after_rough,
                                is_carried,
                                is_refracted};
}

// At a vertex after the first.
KERNEL_INLINE void add_caustics(const LightSampleContext *ctx, Real2 u, PathState *paths) {
    if (!ctx->scene->caustics.casters.count)
        return;
    Contribution light = caustic_light(ctx, u);
    add_radiance(paths, ctx->active,
                 real3_add(real3_mul(light.diffuse, ctx->bsdf->diffuse_albedo), light.specular));
}

// Glass that shadow rays go straight through changes nothing.
KERNEL_INLINE void record_caster(const LightSampleContext *ctx, Mask specular, Mask transmitted,
                                 PathState *paths) {
    Ints role = caster_roles(ctx->scene, ctx->si->instance.body, ctx->active);
    Mask straight = mask_and_not(transmitted, ints_have_bit(role, CASTS_REFRACTION));
    Mask carried =
        (straight & ints_have_bit(paths->flags, AFTER_CASTER)) |
        mask_and_not(specular & ctx->after_rough & ints_have_bit(role, CASTS_REFLECTION), straight);
    paths->flags =
        (paths->flags & ~(AFTER_CASTER | AFTER_REFRACTOR)) |
        ints_select(carried, ints_splat(AFTER_CASTER), ints_splat(0)) |
        ints_select(carried & ctx->is_refracted, ints_splat(AFTER_REFRACTOR), ints_splat(0));
}

// Sets the pdf and the flags, which decide how the lights that the next ray meets are weighted.
KERNEL_INLINE void record_bounce(const LightSampleContext *ctx, const BsdfSample *bs,
                                 Real3 direction, Mask transmitted, PathState *paths) {
    const Bsdf *bsdf = ctx->bsdf;
    Real pdf =
        real_select(bs->diffuse,
                    bsdf->diffuse_prob * diffuse_cosine(bsdf, direction) * (1 / FLOAT_PI), bs->pdf);
    Real boost = guide_boost(ctx, direction);
    if (mask_any(bsdf->has_glass)) {
        boost =
            real_select(mask_and_not(bs->glass, ctx->evaluates_glass), paths->guide_boost, boost);
        Mask inward = bsdf->has_glass & (transmitted ^ ctx->si->inside);
        pdf = real_select(mask_and_not(bs->glass, ctx->evaluates_glass), paths->pdf,
                          real_select(inward, real_splat(0), pdf));
    }
    paths->pdf = pdf;
    paths->guide_boost = boost;
    if (mask_any(ctx->is_carried | ints_have_bit(paths->flags, AFTER_CASTER)))
        record_caster(ctx, mask_and_not(ctx->active, bs->diffuse), transmitted, paths);
    Mask rough = bs->diffuse;
    if (mask_any(mask_and_not(ctx->active, bs->diffuse)))
        rough |=
            mask_and_not(real_less(real_splat(ROUGH_ALPHA), bsdf->alpha), bs->glass | bs->mirror);
    paths->flags |= ints_select(bs->diffuse, ints_splat(AFTER_DIFFUSE), ints_splat(0)) |
                    ints_select(rough, ints_splat(AFTER_ROUGH), ints_splat(0));
}

KERNEL_INLINE void add_emission(const FrameScene *scene, const PathHits *path_hits,
                                const SurfaceInteraction *si, Mask active, PathState *paths) {
    Mask emits = active & real_positive(si->material.emission);
    if (!mask_any(emits))
        return;
    Real mis_weight = real_splat(1);
    if (scene->emitter_count)
        mis_weight = power_heuristic(
            paths->pdf, emitter_pdf_li(scene, si, &path_hits->rays, path_hits->distance, emits));
    Mask carried =
        mask_and_not(emits & ints_have_bit(paths->flags, AFTER_CASTER), si->shading.is_plane);
    if (mask_any(carried))
        mis_weight *=
            1 - real_select(carried & ints_have_bit(paths->flags, AFTER_REFRACTOR), real_splat(1),
                            photon_shares(scene, offsetof(PhotonShares, emitted), si->instance.body,
                                          carried));
    add_radiance(paths, emits, real3_scale(emitted_radiance(si), mis_weight));
}

KERNEL_INLINE void add_environment(const FrameScene *scene, Real3 direction, Mask missed,
                                   PathState *paths) {
    const Environment *environment = &scene->render_scene->environment;
    Mask visible = mask_and_not(missed, ints_have_bit(paths->flags, AFTER_DIFFUSE)) &
                   mask_if(environment->has_backdrop || environment->clouds > 0);
    if (mask_any(visible))
        add_radiance(paths, visible,
                     environment_visible(environment, &scene->fog, direction, visible));
    missed = mask_and_not(missed, visible);
    if (!environment->map.distribution.inverse_cdf.count) {
        add_radiance(paths, missed, environment_radiance(environment, direction, missed));
        return;
    }
    Real2 uv = map_uv(environment, direction);
    add_radiance(paths, missed,
                 real3_scale(map_radiance(environment, uv, missed),
                             power_heuristic(paths->pdf * (1 + paths->guide_boost),
                                             map_pdf_li(environment, uv, missed))));
}

// Adds the lights, environment and fog that the rays met before any body.
KERNEL_INLINE void add_escaped_radiance(const FrameScene *scene, const RayHit *ray_hit,
                                        PathState *paths) {
    const Environment *environment = &scene->render_scene->environment;
    Mask traced = ray_hit->hits.active, found = hits_found(&ray_hit->hits),
         missed = mask_and_not(traced, found);
    for (const RenderLight *light = scene->lights.items;
         light < scene->lights.items + scene->lights.count; light++) {
        if (light->size == 0)
            continue;
        Real3 le = light_le_mis(light, &ray_hit->rays, ray_hit->hits.distance, paths->pdf);
        if (scene->any_absorption)
            le = real3_mul(le, medium_transmittance(scene, &ray_hit->rays,
                                                    light_distance(light, &ray_hit->rays),
                                                    traced & real_positive(real3_sum(le))));
        add_radiance(paths,
                     mask_and_not(traced, ints_have_bit(paths->flags, SKIP_LIGHTS | AFTER_CASTER)),
                     le);
    }
    paths->flags &= ~SKIP_LIGHTS;
    if (mask_any(missed))
        add_environment(scene, ray_hit->rays.direction, missed, paths);
    Mask foggy = mask_and_not(found, ints_have_bit(paths->flags, AFTER_DIFFUSE)) &
                 mask_if(scene->fog.density > 0);
    if (mask_any(foggy)) {
        Real3 direction = ray_hit->rays.direction;
        Mask on_plane = shading_load(scene, ray_hit->hits.body, foggy).is_plane;
        Real transmittance = fog_transmittance(&scene->fog, ray_hit->hits.distance, on_plane);
        Real gain = environment->is_studio
                        ? vignette_gain(&scene->fog.vignette, direction, on_plane)
                        : real_splat(1);
        add_radiance(paths, foggy,
                     real3_scale(fog_color(environment, direction), gain * (1 - transmittance)));
        transmittance *= gain;
        paths->throughput =
            real3_select(foggy, real3_scale(paths->throughput, transmittance), paths->throughput);
    }
}
