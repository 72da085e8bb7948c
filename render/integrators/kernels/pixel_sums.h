// Accumulates a packet's samples, with their variances for the denoiser.
#pragma once

#include "render/film/kernels/row_buffer_access.h"
#include "render/integrators/kernels/camera_paths.h"

// Of the samples that hit a pixel's main surface.
typedef struct {
    Ints key;
    Real count;
    Real3 normal;
} SurfaceSums;

typedef struct {
    SurfaceSums surface;
    Real3 albedo;
    Real3 signals[LAYERED_SIGNALS - SIGNALS];
    Real squares[LAYERED_SIGNALS - SIGNALS];
} LayerSums;

// Sums over the samples of a packet's pixels. From `emission` on they are for the denoiser; see
// row_buffer.h.
typedef struct {
    int samples;
    Real3 direct, indirect;
    Real coverage, weight; // how many samples cover the pixel, and their weights
    Real3 emission, diffuse, specular;
    Real direct_squares, indirect_squares;
    Real3 first_color;
    Real mixed, max_blur, relief;
    Real footprint, alpha, blur;
    Real3 point;
    SurfaceSums surfaces[GUIDE_SURFACES];
    Real3 signals[SIGNALS];
    Real squares[SIGNALS];
    LayerSums layers; // only with lit layers
} PixelSums;

KERNEL_INLINE void sums_begin(const FrameScene *scene, PixelSums *sums, const FirstHit *first_hit) {
    if (!scene->render_scene->settings.denoise) {
        memset(sums, 0, offsetof(PixelSums, emission));
        return;
    }
    memset(sums, 0, offsetof(PixelSums, layers));
    if (has_lit_layers(scene))
        sums->layers = (LayerSums){0};
    sums->first_color = real3_add(first_hit->diffuse, first_hit->emission);
    sums->footprint = real_where(first_hit->found, first_hit->footprint);
    sums->alpha = real_where(first_hit->found, first_hit->alpha);
    sums->blur = first_hit->blur;
    sums->point = real3_where(first_hit->found, first_hit->point);
    for (GuideSurface surface = 0; surface < GUIDE_SURFACES; surface++)
        sums->surfaces[surface].key = first_hit->guides[surface].key;
}

KERNEL_INLINE void accumulate_guides(const FrameScene *scene, PixelSums *sums,
                                     const PixelSamples *samples) {
    const FirstHit *first_hit = &samples->first_hit;
    sums->emission = real3_add_scaled(sums->emission, first_hit->emission, first_hit->weight);
    sums->diffuse = real3_add_scaled(sums->diffuse, first_hit->diffuse, first_hit->weight);
    sums->specular = real3_add_scaled(sums->specular, first_hit->specular, first_hit->weight);
    Ints key = first_hit->guides[SURFACE_DIFFUSE].key;
    Mask differs = mask_and_not(colors_differ(real3_add(first_hit->diffuse, first_hit->emission),
                                              sums->first_color),
                                ints_have_bit(key, KEY_PREFILTERED)) |
                   key_is_subpixel(key);
    sums->mixed =
        real_select(mask_and_not(ints_equal(key, sums->surfaces[SURFACE_DIFFUSE].key), differs),
                    sums->mixed, real_splat(1));
    sums->max_blur = real_max(sums->max_blur, first_hit->blur);
    Mask same[GUIDE_SURFACES] = {0};
    for (GuideSurface k = 0; k < surface_count(scene); k++) {
        SurfaceSums *surface = &sums->surfaces[k];
        same[k] = first_hit->found & ints_equal(first_hit->guides[k].key, surface->key);
        surface->count += real_where(same[k], real_splat(1));
        surface->normal =
            real3_add(surface->normal, real3_where(same[k], first_hit->guides[k].normal));
    }
    for (int k = 0; k < signal_count(scene); k++) {
        Real3 signal = samples->signals[k];
        if (k == SIGNAL_DIRECT && scene->render_scene->materials.any_relief) {
            signal = real3_scale(signal, 1 / samples->relief);
            sums->relief += real_where(same[SURFACE_DIFFUSE], samples->relief);
        }
        signal = real3_where(same[signal_surface(k)], real3_min(signal, real3_splat(MAX_SIGNAL)));
        sums->signals[k] = real3_add(sums->signals[k], signal);
        sums->squares[k] += real3_dot(signal, signal);
    }
}

// Every sample that has lit layers counts, so that none is left dark.
KERNEL_FUNCTION void accumulate_layers(PixelSums *sums, const LayerSample *sample, Real weight) {
    LayerSums *layers = &sums->layers;
    SurfaceSums *surface = &layers->surface;
    if (sums->samples > 1) {
        Real scale = real_splat(1 / (float)(sums->samples - 1));
        sums->mixed = real_select(layers_differ(real3_scale(sample->albedo, weight), sample->normal,
                                                real3_scale(layers->albedo, scale),
                                                real3_scale(surface->normal, scale)),
                                  real_splat(1), sums->mixed);
    }
    Ints key = layer_guide(sample).key;
    surface->key |= key;
    surface->count += real_where(ints_have_bit(key, KEY_LAYERS), real_splat(1));
    surface->normal = real3_add(surface->normal, sample->normal);
    layers->albedo = real3_add_scaled(layers->albedo, sample->albedo, weight);
    for (size_t k = 0; k < COUNT_OF(layers->signals); k++) {
        Real3 signal = real3_min(demodulate(k ? sample->indirect : sample->direct, sample->albedo),
                                 real3_splat(MAX_SIGNAL));
        layers->signals[k] = real3_add(layers->signals[k], signal);
        layers->squares[k] += real3_dot(signal, signal);
    }
}

KERNEL_INLINE void accumulate_samples(const FrameScene *scene, PixelSums *sums,
                                      const PixelSamples *samples) {
    const ResolvedSettings *settings = &scene->render_scene->settings;
    const FirstHit *first_hit = &samples->first_hit;
    if (!sums->samples)
        sums_begin(scene, sums, first_hit);
    sums->samples++;
    Real3 indirect =
        real3_scale(remodulate_indirect(first_hit->diffuse, first_hit->specular, samples->signals),
                    first_hit->weight);
    Real3 direct = real3_scale(
        remodulate_direct(first_hit->emission, first_hit->diffuse, samples->signals[SIGNAL_DIRECT]),
        first_hit->weight);
    if (has_lit_layers(scene)) {
        direct = real3_add_scaled(direct, samples->layers.direct, first_hit->weight);
        indirect = real3_add_scaled(indirect, samples->layers.indirect, first_hit->weight);
    }
    sums->direct = real3_add(sums->direct, direct);
    sums->indirect = real3_add(sums->indirect, indirect);
    Real coverage = sample_coverage(scene, first_hit, &samples->layers);
    sums->coverage += coverage;
    sums->weight += coverage * first_hit->weight;
    if (!settings->denoise)
        return;
    direct = real3_min(direct, real3_splat(MAX_SIGNAL));
    sums->direct_squares += real3_dot(direct, direct);
    indirect = real3_min(indirect, real3_splat(MAX_SIGNAL));
    sums->indirect_squares += real3_dot(indirect, indirect);
    accumulate_guides(scene, sums, samples);
    if (has_lit_layers(scene))
        accumulate_layers(sums, &samples->layers, first_hit->weight);
}

// Turns a weighted sum into the mean over the samples that cover the pixel.
KERNEL_INLINE Real sums_scale(const PixelSums *sums) { return 1 / real_maxf(sums->weight, 1e-9f); }

KERNEL_INLINE Real sums_coverage(const PixelSums *sums) {
    return sums->coverage / (float)sums->samples;
}

// Of one sample's indirect light. One sample alone tells only its own size.
KERNEL_INLINE Real indirect_variance(const PixelSums *sums) {
    if (sums->samples == 1)
        return sums->indirect_squares;
    Real3 sum = real3_min(sums->indirect, real3_splat(MAX_SIGNAL));
    Real deviations = sums->indirect_squares - real3_dot(sum, sum) / (float)sums->samples;
    return real_maxf(deviations, 0) / (float)(sums->samples - 1);
}

// Of the mean of the direct signal.
KERNEL_INLINE Real direct_variance(const PixelSums *sums) {
    Real count = real_maxf(sums->surfaces[SURFACE_DIFFUSE].count, 1);
    Real3 sum = sums->signals[SIGNAL_DIRECT];
    Real deviations = sums->squares[SIGNAL_DIRECT] - real3_dot(sum, sum) / count;
    return real_maxf(deviations, 0) / (count * real_maxf(count - 1, 1));
}

// Means of those two over a block of pixels. They tell of rare light that one pixel has missed.
typedef struct {
    float direct, indirect;
} BlockVariance;
