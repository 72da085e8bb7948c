// Stores the means and variances of a packet's samples for the denoiser.
#pragma once

#include "render/integrators/kernels/pixel_sums.h"

// Noise below this fraction of a pixel's radiance is not filtered.
#define NOISE_THRESHOLD 0.006f

KERNEL_INLINE void store_surface(const PacketRows *guides, const PixelSums *sums,
                                 GuideSurface which, Mask in_image) {
    const SurfaceSums *surface =
        which == SURFACE_LAYERS ? &sums->layers.surface : &sums->surfaces[which];
    Real3 albedo = which == SURFACE_LAYERS    ? sums->layers.albedo
                   : which == SURFACE_DIFFUSE ? sums->diffuse
                                              : sums->specular;
    Real threshold = NOISE_THRESHOLD * NOISE_THRESHOLD *
                     distance_squared(real3_add(sums->direct, sums->indirect), sums->emission);
    packet_write(guides, surface_plane(which, GUIDE_KEY), real_where(in_image, (Real)surface->key));
    packet_write(guides, surface_plane(which, GUIDE_COUNT), surface->count);
    packet_write(guides, surface_plane(which, GUIDE_THRESHOLD),
                 threshold / (real3_dot(albedo, albedo) + 1e-9f));
    packet_write3(guides, surface_plane(which, GUIDE_NORMAL),
                  real3_scale(surface->normal, 1 / real_maxf(surface->count, 1)));
}

KERNEL_INLINE void store_signal(const PacketRows *signals, int signal, Real3 sum, Real squares,
                                Real count) {
    Real3 mean = real3_scale(sum, 1 / real_maxf(count, 1));
    packet_write3(signals, signal * PLANES_PER_SIGNAL, mean);
    packet_write(signals, signal * PLANES_PER_SIGNAL + VARIANCE_PLANE,
                 real_maxf(squares - real3_dot(mean, sum), 0));
}

// Keeps the denoiser from using a packet that is not drawn. Its other planes hold stale values.
KERNEL_INLINE void store_not_drawn(const FrameScene *scene, const RenderBuffers *buffers, int left,
                                   int top) {
    PacketRows guides = packet_rows_at(&buffers->guides, left, top);
    for (GuideSurface surface = 0; surface <= SURFACE_LAYERS; surface++) {
        if (surface == SURFACE_LAYERS ? !has_lit_layers(scene) : surface >= surface_count(scene))
            continue;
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
    for (int k = 0; k < signal_count(scene); k++)
        store_signal(&signals, k, sums->signals[k], sums->squares[k],
                     sums->surfaces[signal_surface(k)].count);
    if (!has_lit_layers(scene))
        return;
    const LayerSums *layers = &sums->layers;
    store_surface(&guides, sums, SURFACE_LAYERS, in_image);
    packet_write3(&guides, GUIDE_LAYER_ALBEDO, real3_scale(layers->albedo, scale));
    for (int k = SIGNALS; k < LAYERED_SIGNALS; k++)
        store_signal(&signals, k, layers->signals[k - SIGNALS], layers->squares[k - SIGNALS],
                     layers->surface.count);
}
