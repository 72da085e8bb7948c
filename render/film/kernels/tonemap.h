// Tone mapping: from linear radiance to pixel values, by the filmic curve, sRGB encoding and
// dither.
#pragma once

#include "core/model/image.h"
#include "render/base/kernels/kernel.h"
#include "render/scene/settings.h"

// Middle grey stays about where it is, shadows deepen a little, and white maps to 0.78, leaving
// headroom.
KERNEL_INLINE Real filmic_curve(Real x) { return x * (x + 0.3f) / (x * (x + 0.32f) + 0.35f); }

// Crosstalk: as on film, a very bright colour spills into the other channels and desaturates.
KERNEL_INLINE Real3 filmic(Real3 radiance) {
    radiance = real3_min(radiance, real3_splat(1e4f));
    Real peak = real3_max_component(radiance);
    radiance =
        real3_add(radiance, real3_from_real(0.025f * peak * peak * peak / (peak * peak + 12)));
    // A per-channel curve alone would desaturate every bright colour, so the hue is partly
    // preserved.
    peak = real_maxf(real3_max_component(radiance), 1e-9f);
    Real3 per_channel = {filmic_curve(radiance.x), filmic_curve(radiance.y),
                         filmic_curve(radiance.z)};
    return real3_lerp(per_channel, real3_scale(radiance, filmic_curve(peak) / peak),
                      0.4f / (1 + peak * peak * (1.f / 4096)));
}

// The power is a polynomial in the fourth root, fitted to within 5e-7.
KERNEL_INLINE Real srgb_encode(Real linear) {
    linear = real_clamp(linear, 0, 1);
    Real t = real_sqrt(real_sqrt(linear)) - 1, tt = t * t;
    Real low = 1 + 1.7583063f * t + tt * (0.585272968f - 0.0738125338f * t);
    Real high = -0.020012027f - 0.11286325f * t + tt * (-0.122361193f - 0.070196739f * t);
    Real curved = low + tt * tt * high;
    return real_select(real_less_equal(linear, real_splat(0.0031308f)), 12.92f * linear, curved);
}

// It is the same in every frame, so it neither flickers nor costs a movie many bits.
KERNEL_INLINE Real dither_at(Ints x, Ints y) {
    return 0.98f * unit_from_bits(r2_sequence_bits(x, y)) + 0.01f;
}

// A pixel's four channels, from the lowest bits up: one byte each in `low`, or two in both.
typedef struct {
    Uints low, high;
} PackedPixels;

KERNEL_INLINE Uints quantize(Real value, float max_level, Real rounding) {
    return (Uints)ints_from_real(real_clamp(max_level * value + rounding, 0, max_level));
}

// From 0 to 1, as displayed.
KERNEL_INLINE Real3 display_color(const ResolvedSettings *settings, Real3 radiance) {
    radiance = real3_max(radiance, real3_splat(0));
    if (settings->filmic)
        radiance = filmic(radiance);
    return (Real3){srgb_encode(radiance.x), srgb_encode(radiance.y), srgb_encode(radiance.z)};
}

KERNEL_INLINE PackedPixels pack_pixels(const ResolvedSettings *settings, Real3 color, Real coverage,
                                       Ints x, Ints y) {
    Real rounding = settings->dither ? dither_at(x, y) : real_splat(0.5f);
    float max_level = settings->is_16bit ? 65535 : 255;
    Uints red = quantize(color.x, max_level, rounding),
          green = quantize(color.y, max_level, rounding);
    Uints blue = quantize(color.z, max_level, rounding),
          alpha = quantize(coverage, max_level, real_splat(0.5f));
    return (PackedPixels){settings->is_16bit ? red | green << 16
                                             : red | green << 8 | blue << 16 | alpha << 24,
                          blue | alpha << 16};
}

KERNEL_INLINE PackedPixels tonemap(const ResolvedSettings *settings, Real3 radiance, Real coverage,
                                   Ints x, Ints y) {
    return pack_pixels(settings, display_color(settings, radiance), coverage, x, y);
}

// The denoiser's colours pass through 16 bits, as anchors keep them, so that a pixel that is copied
// equals one that is drawn.
#define MAX_LEVEL 65535.f

KERNEL_INLINE PackedPixels pack_levels(const ResolvedSettings *settings, Real3 color, Real alpha,
                                       Ints x, Ints y) {
    return pack_pixels(settings, real3_scale(color, real_splat(1 / MAX_LEVEL)),
                       alpha * (1 / MAX_LEVEL), x, y);
}

// Writes up to `count` pixels along a row, from the lane `first`.
KERNEL_INLINE void write_pixels(const PackedPixels *pixels, int first, int count, Image *image,
                                int x, int y) {
    size_t size = (size_t)image->channels * (image->is_16bit ? 2 : 1);
    uint8_t *pixel = image_row(image, y) + (size_t)x * size;
    const uint32_t *low = (const uint32_t *)&pixels->low + first,
                   *high = (const uint32_t *)&pixels->high + first;
    if (size == 3) { // the next pixel overwrites the fourth byte
        for (int k = 0; k < count - 1; k++)
            memcpy(pixel + 3 * k, low + k, 4);
        memcpy(pixel + 3 * (count - 1), low + count - 1, 3);
        return;
    }
    for (int k = 0; k < count; k++, pixel += size) {
        memcpy(pixel, low + k, 4);
        if (size == 6)
            memcpy(pixel + 4, high + k, 2);
        else if (size == 8)
            memcpy(pixel + 4, high + k, 4);
    }
}

// The lanes lie along a row, of which `count` pixels remain.
KERNEL_INLINE void tonemap_run(const ResolvedSettings *settings, Real3 radiance, Real coverage,
                               int x, int y, int count, Image *image) {
    PackedPixels pixels = tonemap(settings, radiance, coverage, ints_iota() + x, ints_splat(y));
    write_pixels(&pixels, 0, count < LANES ? count : LANES, image, x, y);
}

// The lanes are a packet of pixels, which may overhang the image.
KERNEL_INLINE void tonemap_packet(const ResolvedSettings *settings, Real3 radiance, Real coverage,
                                  int x, int y, Image *image) {
    PackedPixels pixels = tonemap(settings, radiance, coverage, packet_columns(x), packet_rows(y));
    int width = image->width - x < PACKET_WIDTH ? image->width - x : PACKET_WIDTH;
    for (int row = 0; row < PACKET_HEIGHT && y + row < image->height; row++)
        write_pixels(&pixels, row * PACKET_WIDTH, width, image, x, y + row);
}
