// Shading of a crowd's layers and of the faded one, in both modes. A ray meets dozens, so they take
// the lights with no shadow rays and the sky with no bounce, and have neither noise nor dark
// depths.
#pragma once

#include "render/integrators/kernels/light_sampling.h"
#include "render/materials/kernels/bsdf.h"
#include "render/scene/kernels/camera.h"
#include "render/scene/kernels/environment_lookup.h"
#include "render/trace/kernels/layers.h"

// In path mode, `specular` stands for a coat, whose highlight is about this much of Phong's.
#define COAT_HIGHLIGHT 0.6f

// Faded bodies are this much darker where they are seen edge on, which parts each from the next.
#define FADED_LIMB_DARKENING 0.65f

// Of more emissive bodies than this, an even selection stands for all.
enum { MAX_CROWD_EMITTERS = 8 };

// A ray's segment, which lies in one medium.
typedef struct {
    Rays rays;
    Real path_length; // before it, m
    Real3 attenuation;
    Real ior;
    const FrameScene *scene;
    int grid; // see sample_footprint
} Segment;

// `layers` are its own.
KERNEL_INLINE Segment segment_through(const FrameScene *scene, const Rays *rays, Real path_length,
                                      int grid, const Layers *layers) {
    Segment segment = {*rays, path_length, real3_splat(0), real_splat(1), scene, grid};
    if (scene->glass.is_empty)
        return segment;
    Mask active = layer_is_present(layers->items);
    MediumQuery query = segment_query(rays, real_where(active, layers->items->distance), active);
    find_medium(scene, &query);
    MediumLanes medium = medium_load(scene, query.body, active);
    segment.attenuation = medium.attenuation;
    segment.ior = medium.ior;
    return segment;
}

// The radiance of a white diffuse surface under the emissive bodies.
KERNEL_FUNCTION Real3 unshadowed_emitters(const FrameScene *scene, Real3 point, Real3 normal) {
    Real3 sum = real3_splat(0);
    int stride = (scene->emitter_count + MAX_CROWD_EMITTERS - 1) / MAX_CROWD_EMITTERS;
    for (int i = 0; i < scene->emitter_count; i += stride) {
        const Emitter *emitter = &scene->light_bvh.emitters.items[i];
        Aabb3d box = aabb_to_aabb3d(&emitter->box);
        Real3 offset =
            real3_sub(real3_from_float3(float3_from(vec3_lerp(box.min, box.max, 0.5))), point);
        Real square = real3_dot(offset, offset) + (float)(emitter->spread * stride) + REAL_TINY;
        Real3 direction = real3_scale(offset, 1 / real_sqrt(square)),
              color = real3_from_float3(scene->shadings.items[emitter->instance].color);
        Real power =
            real3_length(real3_mul(direction, real3_from_float3(float3_from(emitter->intensity)))) *
            (float)stride / (FLOAT_PI * square * (real3_sum(color) + REAL_TINY));
        sum = real3_add_scaled(sum, color, power * real_maxf(real3_dot(normal, direction), 0));
    }
    return sum;
}

// Phong's model, with Schlick's rational highlight. A mirror shows only the sky's mean.
KERNEL_INLINE Real3 unshadowed_radiance(const Segment *segment, const SurfaceInteraction *si) {
    const FrameScene *scene = segment->scene;
    const MaterialLanes *material = &si->material;
    bool is_path = scene->render_scene->settings.mode == MODE_PATH;
    Real3 sky = real3_scale(real3_from_float3(scene->render_scene->environment.ambient),
                            squared(segment->ior));
    Real3 mirrored = mirror_direction(segment->rays.direction, si->shading_normal),
          diffuse = real3_splat(0), highlight = diffuse;
    for (const RenderLight *light = scene->lights.items;
         light < scene->lights.items + scene->lights.count; light++) {
        LightSample ls = light_sample_centre(light, si->point);
        Real cosine = real3_dot(si->shading_normal, ls.direction),
             peak = real_clamp(real3_dot(mirrored, ls.direction), 0, 1);
        Mask lit = ls.valid & real_positive(cosine);
        Real width = 0.25f * material->shininess * (1 - peak) + peak + REAL_TINY;
        diffuse = real3_add_scaled(diffuse, ls.weight, real_where(lit, cosine));
        highlight =
            real3_add_scaled(highlight, ls.weight, real_where(lit, squared(squared(peak / width))));
    }
    if (scene->emitter_count)
        diffuse = real3_add(diffuse, unshadowed_emitters(scene, si->point, si->shading_normal));
    Real polished = material->metallic * squared(1 - material->roughness);
    Real3 light = real3_add_scaled(real3_add_scaled(sky, diffuse, 1 - polished), highlight,
                                   material->metallic);
    Real3 body =
        real3_scale(real3_mul(si->color, light), is_path ? 1 - material->reflect : real_splat(1));
    Real3 coat = real3_add_scaled(real3_scale(sky, material->reflect), highlight,
                                  material->specular * (is_path ? COAT_HIGHLIGHT : 1));
    return real3_add(real3_add(body, coat), emitted_radiance(si));
}

// What arrives from the layer at the segment's start, were it opaque. At least one lane must be
// active.
KERNEL_FUNCTION Real3 shade_crowd_layer(const Segment *segment, const Layer *layer, Mask active) {
    const FrameScene *scene = segment->scene;
    Real distance = real_where(active, layer->distance);
    Mask faded = layer_is_in(scene, layer, BLENDING_FADED, active);
    SurfaceInteraction si;
    compute_surface(scene, &segment->rays, distance, layer->body, active,
                    mask_and_not(active, faded),
                    sample_footprint(scene, segment->path_length + distance, segment->grid), &si);
    Real3 radiance = unshadowed_radiance(segment, &si);
    if (mask_any(faded))
        radiance = real3_scale(
            radiance,
            1 - real_where(faded, FADED_LIMB_DARKENING *
                                      (1 + real3_dot(si.normal, segment->rays.direction))));
    if (scene->fog.density > 0 && !scene->fog.planes_only)
        apply_fog(&scene->render_scene->environment, &scene->fog, segment->rays.direction, distance,
                  mask_none(), &radiance);
    if (scene->any_absorption)
        radiance = real3_mul(radiance, beer_lambert(segment->attenuation, distance));
    return real3_where(active, radiance);
}

// A ray with less throughput than this passes crowds as if they looked like what is behind them.
#define MIN_CROWD_THROUGHPUT 0.1f

// Adds all those layers to `radiance`, and takes them out of `throughput`.
KERNEL_FUNCTION void shade_as_crowd(const FrameScene *scene, const Rays *rays, const Layers *layers,
                                    Real path_length, Real3 *throughput, Real3 *radiance) {
    if (!layers->count)
        return;
    Segment segment = segment_through(scene, rays, path_length, 1, layers);
    Real transmittance = real_splat(1);
    Real3 sum = real3_splat(0);
    for (const Layer *layer = layers->items; layer < layers->items + layers->count; layer++) {
        Real weight = layer_weight(layer, &transmittance);
        if (mask_any(real_positive(weight)))
            sum = real3_add_scaled(sum, shade_crowd_layer(&segment, layer, real_positive(weight)),
                                   weight);
    }
    *radiance = real3_select(layer_is_present(layers->items),
                             real3_add(*radiance, real3_mul(*throughput, sum)), *radiance);
    *throughput = real3_scale(*throughput, transmittance);
}
