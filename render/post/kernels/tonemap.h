// From linear light to the image's numbers: the tone curve, sRGB and dither.
#pragma once

#include "core/model/image.h"
#include "render/kernel.h"

// Middle grey stays about where it is, shadows deepen a little, and white comes to 0.78 with room
// above.
KERNEL_INLINE Real filmic_curve(Real x) { return x * (x + 0.3f) / (x * (x + 0.32f) + 0.35f); }

// As on film, a very bright colour spills into the other channels and pales.
KERNEL_INLINE Real3 filmic(Real3 light) {
    light = real3_min(light, real3_of(1e4f));
    Real peak = real3_greatest(light);
    light = real3_add(light, real3_repeat(0.025f * peak * peak * peak / (peak * peak + 12)));
    // Curving each channel alone would bleach every bright colour, so the hue is partly kept.
    peak = real_above(real3_greatest(light), 1e-9f);
    Real3 each = {filmic_curve(light.x), filmic_curve(light.y), filmic_curve(light.z)};
    return real3_lerp(each, real3_scale(light, filmic_curve(peak) / peak),
                      0.4f / (1 + peak * peak * (1.f / 4096)));
}

// The power is a polynomial in the fourth root, fitted to within 5e-7.
KERNEL_INLINE Real srgb_encoded(Real linear) {
    linear = real_clamp(linear, 0, 1);
    Real t = real_sqrt(real_sqrt(linear)) - 1, tt = t * t;
    Real low = 1 + 1.7583063f * t + tt * (0.585272968f - 0.0738125338f * t);
    Real high = -0.020012027f - 0.11286325f * t + tt * (-0.122361193f - 0.070196739f * t);
    Real curved = low + tt * tt * high;
    return real_select(real_at_most(linear, real_all(0.0031308f)), 12.92f * linear, curved);
}

// It is the same in every frame, so it neither flickers nor costs a movie many bits.
KERNEL_INLINE Real dither_at(Ints x, Ints y) {
    return 0.98f * even_share(tet_mesh_bits(x, y)) + 0.01f;
}

// A pixel's four channels, from the lowest bits up: one byte each in `low`, or two in both.
typedef struct {
    Words low, high;
} Pixels;

KERNEL_INLINE Words level_of(Real share, float full, Real rounding) {
    return (Words)ints_from_real(real_clamp(full * share + rounding, 0, full));
}

KERNEL_INLINE Pixels developed(const ResolvedSettings *plan, Real3 light, Real coverage, Ints x,
                               Ints y) {
    light = real3_max(light, real3_of(0));
    if (plan->filmic)
        light = filmic(light);
    Real rounding = plan->dither ? dither_at(x, y) : real_all(0.5f);
    float full = plan->deep ? 65535 : 255;
    Words red = level_of(srgb_encoded(light.x), full, rounding),
          green = level_of(srgb_encoded(light.y), full, rounding);
    Words blue = level_of(srgb_encoded(light.z), full, rounding),
          alpha = level_of(coverage, full, real_all(0.5f));
    return (Pixels){plan->deep ? red | green << 16 : red | green << 8 | blue << 16 | alpha << 24,
                    blue | alpha << 16};
}

// Writes up to `count` pixels along a row, from the lane `first`.
KERNEL_INLINE void write_pixels(const Pixels *pixels, int first, int count, Image *image, int x,
                                int y) {
    size_t size = (size_t)image->channels * (image->deep ? 2 : 1);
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

// The lanes lie along a row, in which there is room for `room` of them.
KERNEL_INLINE void develop_run(const ResolvedSettings *plan, Real3 light, Real coverage, int x,
                               int y, int room, Image *image) {
    Pixels pixels = developed(plan, light, coverage, ints_counting() + x, ints_all(y));
    write_pixels(&pixels, 0, room < LANES ? room : LANES, image, x, y);
}

// The lanes are a packet of pixels, which may overhang the image.
KERNEL_INLINE void develop_packet(const ResolvedSettings *plan, Real3 light, Real coverage, int x,
                                  int y, Image *image) {
    Pixels pixels = developed(plan, light, coverage, packet_columns(x), packet_rows(y));
    int width = image->width - x < PACKET_WIDTH ? image->width - x : PACKET_WIDTH;
    for (int row = 0; row < PACKET_HEIGHT && y + row < image->height; row++)
        write_pixels(&pixels, row * PACKET_WIDTH, width, image, x, y + row);
}
