// Accumulates a packet's samples, and stores their means and variances for the denoiser.
#pragma once

#include "render/film/kernels/row_buffer_access.h"
#include "render/integrators/kernels/camera_paths.h"

// Noise below this fraction of a pixel's radiance is not filtered.
#define NOISE_THRESHOLD 0.006f

// Of the samples that hit a pixel's main surface.
typedef struct {
    Ints key;
    Real count;
    Real3 normal;
} SurfaceSums;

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
} PixelSums;

KERNEL_INLINE void sums_begin(const FrameScene *scene, PixelSums *sums, const FirstHit *first_hit) {
    if (!scene->render_scene->settings.denoise) {
        memset(sums, 0, offsetof(PixelSums, emission));
        return;
    }
    *sums = (PixelSums){.first_color = real3_add(first_hit->diffuse, first_hit->emission),
                        .footprint = real_where(first_hit->found, first_hit->footprint),
                        .alpha = real_where(first_hit->found, first_hit->alpha),
                        .blur = first_hit->blur,
                        .point = real3_where(first_hit->found, first_hit->point)};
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
    sums->indirect = real3_add(sums->indirect, indirect);
    Real3 direct = real3_scale(
        remodulate_direct(first_hit->emission, first_hit->diffuse, samples->signals[SIGNAL_DIRECT]),
        first_hit->weight);
    sums->direct = real3_add(sums->direct, direct);
    Mask covers = first_hit->found | mask_if(!settings->transparent);
    sums->coverage += real_where(covers, real_splat(1));
    sums->weight += real_where(covers, first_hit->weight);
    if (!settings->denoise)
        return;
    direct = real3_min(direct, real3_splat(MAX_SIGNAL));
    sums->direct_squares += real3_dot(direct, direct);
    indirect = real3_min(indirect, real3_splat(MAX_SIGNAL));
    sums->indirect_squares += real3_dot(indirect, indirect);
    accumulate_guides(scene, sums, samples);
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

// The rows of a packet in a RowBuffer.
typedef struct {
    RowCursor rows[PACKET_HEIGHT];
} PacketRows;

KERNEL_INLINE PacketRows packet_rows_at(const RowBuffer *buffer, int left, int top) {
    PacketRows block;
    for (int row = 0; row < PACKET_HEIGHT; row++)
        block.rows[row] = cursor_at(buffer, left, top + row);
    return block;
}

KERNEL_INLINE void packet_write(const PacketRows *block, int plane, Real a) {
    UNROLLED for (int row = 0; row < PACKET_HEIGHT; row++)
        memcpy(cursor_plane(block->rows[row], plane), (const float *)&a + row * PACKET_WIDTH,
               PACKET_WIDTH * sizeof(float));
}

KERNEL_INLINE void packet_write3(const PacketRows *block, int plane, Real3 a) {
    packet_write(block, plane, a.x);
    packet_write(block, plane + 1, a.y);
    packet_write(block, plane + 2, a.z);
}

KERNEL_INLINE void store_surface(const PacketRows *guides, const PixelSums *sums,
                                 GuideSurface which, Mask in_image) {
    const SurfaceSums *surface = &sums->surfaces[which];
    Real3 albedo = which == SURFACE_DIFFUSE ? sums->diffuse : sums->specular;
    Real threshold = NOISE_THRESHOLD * NOISE_THRESHOLD *
                     distance_squared(real3_add(sums->direct, sums->indirect), sums->emission);
    packet_write(guides, surface_plane(which, GUIDE_KEY), real_where(in_image, (Real)surface->key));
    packet_write(guides, surface_plane(which, GUIDE_COUNT), surface->count);
    packet_write(guides, surface_plane(which, GUIDE_THRESHOLD),
                 threshold / (real3_dot(albedo, albedo) + 1e-9f));
    packet_write3(guides, surface_plane(which, GUIDE_NORMAL),
                  real3_scale(surface->normal, 1 / real_maxf(surface->count, 1)));
}

// Keeps the denoiser from using a packet that is not drawn. Its other planes hold stale values.
KERNEL_INLINE void store_not_drawn(const FrameScene *scene, const RenderBuffers *buffers, int left,
                                   int top) {
    PacketRows guides = packet_rows_at(&buffers->guides, left, top);
    for (GuideSurface surface = 0; surface < surface_count(scene); surface++) {
        packet_write(&guides, surface_plane(surface, GUIDE_KEY), (Real)ints_splat(KEY_NOT_DRAWN));
        packet_write(&guides, surface_plane(surface, GUIDE_COUNT), real_splat(0));
    }
    packet_write(&guides, GUIDE_BLUR, real_splat(0));
    packet_write(&guides, GUIDE_MIXED, real_splat(0));
}

static void store_sums(const FrameScene *scene, const RenderBuffers *buffers, const PixelSums *sums,
                       BlockVariance nearby, int left, int top) {
    // How far packets overhang the image depends on the SIMD width, so those lanes must have no
    // effect.
    Mask in_image =
        ints_less(packet_columns(left), ints_splat(scene->render_scene->settings.width));
    PacketRows guides = packet_rows_at(&buffers->guides, left, top),
               signals = packet_rows_at(pass_input(buffers, 0), left, top);
    for (GuideSurface surface = 0; surface < surface_count(scene); surface++)
        store_surface(&guides, sums, surface, in_image);
    packet_write3(&guides, GUIDE_POINT, sums->point);
    packet_write(&guides, GUIDE_FOOTPRINT, sums->footprint);
    packet_write(&guides, GUIDE_BLUR, sums->blur);
    packet_write(&guides, GUIDE_ALPHA, sums->alpha);
    Real scale = sums_scale(sums) * sums_coverage(sums), samples = real_splat((float)sums->samples);
    packet_write3(&guides, GUIDE_EMISSION, real3_scale(sums->emission, scale));
    packet_write3(&guides, GUIDE_DIFFUSE, real3_scale(sums->diffuse, scale));
    packet_write3(&guides, GUIDE_SPECULAR, real3_scale(sums->specular, scale));
    Real3 direct = real3_scale(sums->direct, scale);
    bool is_sparse = sums->samples == 1 && scene->render_scene->settings.samples > 1;
    packet_write3(&guides, GUIDE_COLOR, direct);
    packet_write(&guides, GUIDE_COVERAGE, sums_coverage(sums));
    packet_write3(&guides, GUIDE_INDIRECT, real3_scale(sums->indirect, scale));
    packet_write(&guides, GUIDE_NOISE,
                 real_maxf(is_sparse ? real_splat(0) : indirect_variance(sums), nearby.indirect) /
                     samples);
    packet_write(&guides, GUIDE_SPREAD,
                 real_maxf(sums->direct_squares / samples - real3_dot(direct, direct), 0));
    packet_write(&guides, GUIDE_DIRECT_NOISE, real_splat(nearby.direct));
    packet_write(&guides, GUIDE_SAMPLES, samples);
    if (scene->render_scene->materials.any_relief)
        packet_write(&guides, GUIDE_RELIEF,
                     sums->relief / real_maxf(sums->surfaces[SURFACE_DIFFUSE].count, 1));
    packet_write(&guides, GUIDE_MIXED,
                 real_where(in_image, sums->mixed + real_where(real_less(real_splat(STREAK_BLUR),
                                                                         sums->max_blur),
                                                               sums->mixed)));
    for (int k = 0; k < signal_count(scene); k++) {
        Real3 mean = real3_scale(sums->signals[k],
                                 1 / real_maxf(sums->surfaces[signal_surface(k)].count, 1));
        packet_write3(&signals, k * PLANES_PER_SIGNAL, mean);
        packet_write(&signals, k * PLANES_PER_SIGNAL + VARIANCE_PLANE,
                     real_maxf(sums->squares[k] - real3_dot(mean, sums->signals[k]), 0));
    }
}
