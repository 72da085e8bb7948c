// Path mode's blended surfaces. A camera ray composites all its layers, with no noise in their
// coverage, and the denoiser's guides stay those of what lies behind. A sample gains
//     the crowds' radiance + albedo * (direct + indirect)
// where the albedo is the lit layers', weighted and summed, and those are two more signals.
// A bounced ray instead stops at a lit layer by chance.
#pragma once

#include "render/integrators/kernels/crowd_shading.h"
#include "render/integrators/kernels/highlight.h"
#include "render/integrators/kernels/scatter.h"
#include "render/integrators/kernels/side_branch.h"

// Keeps the layers' samples apart from those of the surface behind them.
#define LAYER_SEED 0x68bc21ebU

// What the layers give one camera sample. It is not set unless the frame has blended instances.
typedef struct {
    Real coverage; // of those before the first hit
    Real nearest;  // the distance to the first of them, or REAL_FAR
    Real3 albedo;
    Real3 normal;           // of the nearest lit layer; zero if there is none
    Real3 direct, indirect; // radiance
    SideBranch *bounce;     // set by the caller; NULL if only direct light is wanted
} LayerSample;

KERNEL_INLINE SurfaceGuide layer_guide(const LayerSample *sample) {
    Mask found = real_positive(real3_dot(sample->normal, sample->normal));
    return (SurfaceGuide){ints_select(found, ints_splat(KEY_LAYERS), ints_splat(KEY_SKY)),
                          sample->normal};
}

// The share of its pixel that a camera sample covers.
KERNEL_INLINE Real sample_coverage(const FrameScene *scene, const FirstHit *first_hit,
                                   const LayerSample *layers) {
    return real_select(first_hit->found | mask_if(!scene->render_scene->settings.transparent),
                       real_splat(1), scene->blended ? layers->coverage : real_splat(0));
}

// The radiance that the layer reflects from emissive bodies and the environment map.
KERNEL_INLINE Real3 light_from_emitters(const LightSampleContext *ctx, Real2 u) {
    const FrameScene *scene = ctx->scene;
    RayHit shadow;
    Contribution light;
    Real emitted_share;
    sample_emitters(ctx, u, (ShadowSlot){&shadow, &light, &emitted_share});
    Real t_max = shadow.hits.distance;
    Mask visible = trace_unoccluded(scene, &shadow.rays, shadow.hits.active, t_max, true);
    Real3 radiance =
        real3_scale(real3_add(real3_mul(light.diffuse, ctx->bsdf->diffuse_albedo), light.specular),
                    layer_shadow(scene, LIT_LAYERS, NULL, &shadow.rays, t_max, visible));
    if (!scene->glass.is_empty)
        radiance = real3_mul(radiance, glass_transmittance(scene, &shadow.rays, t_max, visible));
    return real3_where(visible, radiance);
}

// `paths` has the throughput from the camera to the layer.
KERNEL_INLINE void bounce_off_layer(const LightSampleContext *ctx, const PathState *paths,
                                    Real2 u_light, Mask has_highlights, LayerSample *sample) {
    if (has_emitters(ctx->scene))
        sample->indirect =
            real3_add(sample->indirect,
                      real3_where(ctx->active,
                                  real3_mul(paths->throughput, light_from_emitters(ctx, u_light))));
    PathState branch = *paths;
    RayHit next;
    Mask specular = sample_next_direction(
        ctx, &(PathSamples){paths->sobol_index, u_light, sample_2d(ctx->sampler, DIM_BSDF, 0)},
        &branch, &next);
    branch.throughput =
        real3_mul(branch.throughput,
                  real3_select(specular, ctx->bsdf->specular_albedo, ctx->bsdf->diffuse_albedo));
    skip_highlights(&branch, has_highlights & specular);
    side_branch_add(sample->bounce, &branch, &next.rays, next.hits.active);
}

// `paths` has the throughput from the camera to the segment's start, times the layer's weight.
// Returns the radiance that is not filtered: emission, fog and sharp highlights.
KERNEL_FUNCTION Real3 shade_lit_layer(const Segment *segment, const Layer *layer, PathState paths,
                                      Sampler sampler, Real2 u_light, Mask active,
                                      LayerSample *sample) {
    const FrameScene *scene = segment->scene;
    const Rays *rays = &segment->rays;
    Real distance = real_where(active, layer->distance);
    paths.cone_width = sample_footprint(scene, segment->path_length + distance, segment->grid);
    SurfaceInteraction si;
    Bsdf bsdf;
    compute_interaction(scene, rays, distance, layer->body, active, paths.cone_width, &si);
    bsdf_at(scene, &si, rays, mask_none(), true, active, &bsdf);
    Real3 emission = emitted_radiance(&si);
    Real clarity = real_splat(1);
    if (scene->fog.density > 0)
        clarity = apply_fog(&scene->render_scene->environment, &scene->fog, rays->direction,
                            distance, si.shading.is_plane, &emission);
    paths.throughput = real3_mul(paths.throughput, si.transmittance);
    FirstHit unfiltered = {.emission = real3_mul(paths.throughput, emission)};
    unfiltered.transmittance = paths.throughput = real3_scale(paths.throughput, clarity);

    LightSampleContext ctx = light_sample_context(scene, &si, &bsdf, &paths, rays->time, 0, active);
    ctx.sampler = sampler;
    Contribution direct = sample_all_lights(&ctx, u_light);
    Mask has_highlights =
        active & has_sharp_highlights(&bsdf) & mask_if(scene->render_scene->settings.denoise);
    if (mask_any(has_highlights))
        add_highlights(&ctx, &paths, direct.specular, sample_2d(sampler, DIM_BSDF, 0),
                       has_highlights, &unfiltered);
    Real3 radiance = real3_add(real3_mul(direct.diffuse, bsdf.diffuse_albedo),
                               real3_select(has_highlights, real3_splat(0), direct.specular));
    sample->direct =
        real3_add(sample->direct, real3_where(active, real3_mul(paths.throughput, radiance)));
    sample->albedo = real3_add(
        sample->albedo,
        real3_where(active, real3_mul(paths.throughput,
                                      real3_add(bsdf.diffuse_albedo, bsdf.specular_albedo))));
    sample->normal = real3_select(active & ints_equal(layer_guide(sample).key, ints_splat(KEY_SKY)),
                                  bsdf.frame.z, sample->normal);
    if (sample->bounce)
        bounce_off_layer(&ctx, &paths, u_light, has_highlights, sample);
    return real3_where(active, unfiltered.emission);
}

// One straight part of a camera ray.
typedef struct {
    const CameraPacket *primary;
    const RayHit *ray_hit;
    const Real *path_length; // before it; NULL if it starts at the camera
    uint32_t seed;
    int grid;
} CameraSegment;

// Adds the segment's layers to `sample` and to the paths' radiance, and takes them out of their
// throughput. Returns the transmittance.
KERNEL_FUNCTION Real shade_path_layers(const FrameScene *scene, const CameraSegment *along,
                                       PathState *paths, LayerSample *sample) {
    const CameraPacket *primary = along->primary;
    const RayHit *ray_hit = along->ray_hit;
    Layers layers;
    gather_layers(scene, ALL_LAYERS, &ray_hit->rays,
                  along->path_length ? NULL : (Ints[]){primary->x, primary->y},
                  ray_hit->hits.distance, ray_hit->hits.active, &layers);
    Real transmittance = real_splat(1);
    if (!layers.count)
        return transmittance;
    if (!along->path_length)
        sample->nearest = layers.items->distance;
    Segment segment = segment_through(scene, &ray_hit->rays,
                                      along->path_length ? *along->path_length : real_splat(0),
                                      along->grid, &layers);
    Real3 crowd = real3_splat(0), unfiltered = crowd;
    for (const Layer *layer = layers.items; layer < layers.items + layers.count; layer++) {
        Real weight = layer_weight(layer, &transmittance);
        Mask active = real_positive(weight), lit = layer_is_in(scene, layer, BLENDING_LIT, active),
             rest = mask_and_not(active, lit);
        if (mask_any(rest))
            crowd = real3_add_scaled(crowd, shade_crowd_layer(&segment, layer, rest), weight);
        if (!mask_any(lit))
            continue;
        PathState arriving = {.throughput = real3_scale(paths->throughput, weight),
                              .flags = paths->flags & -CHAIN_STEP,
                              .sobol_index = primary->sobol_index};
        Sampler sampler = {primary->sobol_index, along->seed ^ LAYER_SEED};
        unfiltered = real3_add(unfiltered, shade_lit_layer(&segment, layer, arriving, sampler,
                                                           primary->u_light, lit, sample));
    }
    add_radiance(paths, layer_is_present(layers.items), crowd);
    paths->radiance = real3_add(paths->radiance, unfiltered);
    paths->throughput = real3_scale(paths->throughput, transmittance);
    return transmittance;
}

// Starts `sample` with the layers before the first hits, which are at `t_max`, and dims those.
KERNEL_FUNCTION void add_first_layers(const FrameScene *scene, const CameraPacket *primary,
                                      uint32_t seed, int grid, Real t_max, FirstHit *first_hit,
                                      LayerSample *sample) {
    *sample = (LayerSample){.nearest = real_splat(REAL_FAR), .bounce = sample->bounce};
    if (sample->bounce) {
        sample->bounce->weight = sample->bounce->weight_sum = real_splat(0);
        sample->bounce->u = random_2d((Sampler){primary->sobol_index, seed}, DIM_ROULETTE, 0).y;
    }
    RayHit ray_hit = {primary->rays, hits_begin(t_max, mask_all())};
    PathState paths = {.throughput = real3_splat(1)};
    Real transmittance = shade_path_layers(
        scene, &(CameraSegment){primary, &ray_hit, NULL, seed, grid}, &paths, sample);
    sample->coverage = 1 - transmittance;
    // The denoiser smooths what is out of focus, but must not smooth a sharper layer with it.
    Mask is_defocused = first_hit->found & real_positive(sample->coverage) &
                        mask_if(scene->has_aperture && scene->render_scene->settings.denoise);
    if (mask_any(is_defocused))
        first_hit->blur = real_select(
            is_defocused & real_less_equal(first_hit->blur, defocus_in_pixels(scene, t_max)),
            real_min(first_hit->blur, defocus_in_pixels(scene, sample->nearest)), first_hit->blur);
    first_hit->emission = real3_add_scaled(paths.radiance, first_hit->emission, transmittance);
    first_hit->diffuse = real3_scale(first_hit->diffuse, transmittance);
    first_hit->specular = real3_scale(first_hit->specular, transmittance);
    first_hit->transmittance = real3_scale(first_hit->transmittance, transmittance);
}

// Ends bounced rays at each lit layer with the chance that is its weight. Those that still carry a
// sharp image also composite the crowds on their way.
KERNEL_FUNCTION void meet_layers(const FrameScene *scene, int bounce, RayHit *ray_hit,
                                 PathState *paths) {
    HitLanes *hits = &ray_hit->hits;
    Layers layers;
    gather_layers(scene, LIT_LAYERS, &ray_hit->rays, NULL, hits->distance, hits->active, &layers);
    Sampler sampler = {paths->sobol_index, scene->render_scene->settings.seed + LAYER_SEED};
    Real u = layers.count ? sample_2d(sampler, DIM_LOBE, bounce).x : real_splat(0),
         transmittance = real_splat(1);
    for (const Layer *layer = layers.items; layer < layers.items + layers.count; layer++) {
        Mask stops = real_less(u, transmittance);
        layer_weight(layer, &transmittance);
        stops &= real_less_equal(transmittance, u);
        hits->distance = real_select(stops, layer->distance, hits->distance);
        hits->body = ints_select(stops, layer->body, hits->body);
    }
    Mask is_sharp = mask_and_not(hits->active, ints_have_bit(paths->flags, AFTER_ROUGH)) &
                    real_less(real_splat(MIN_CROWD_THROUGHPUT),
                              real3_max_component(paths->throughput) * paths->albedo);
    gather_layers(scene, CROWD_LAYERS | FADED_LAYERS, &ray_hit->rays, NULL, hits->distance,
                  is_sharp, &layers);
    shade_as_crowd(scene, &ray_hit->rays, &layers, real_splat(0), &paths->throughput,
                   &paths->radiance);
}
