// From linear light to the image's numbers: the tone curve, sRGB and dither.
#pragma once

#include "model/image.h"
#include "render/kernels/kernel.h"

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
    return real3_lerp(each, real3_scale(light, filmic_curve(peak) / peak), 0.4f / (1 + peak * peak * (1.f / 4096)));
}

KERNEL_INLINE Real srgb_encoded(Real linear) {
    linear = real_clamp(linear, 0, 1);
    Real curved = 1.055f * real_pow(linear, real_all(1 / 2.4f)) - 0.055f;
    return real_select(real_at_most(linear, real_all(0.0031308f)), 12.92f * linear, curved);
}

// From 0 to 1, and far from its neighbours' values: a lattice on the plastic number. It is the same
// in every frame, so it neither flickers nor costs a movie many bits.
KERNEL_INLINE Real dither_at(Ints x, Ints y) {
    Words bits = (Words)x * 0xc13fa9a9U + (Words)y * 0x91e10da5U;
    return real_from_ints((Ints)(bits >> 24)) * (0.98f / 256) + 0.01f;
}

// The lanes are pixels from (left, top), in rows of `lanes_a_row`. Those off the image, or from
// `bottom` down, are left out.
KERNEL_INLINE void develop(const Plan *plan, Real3 light, Real coverage, int left, int top,
                           int bottom, int lanes_a_row, Image *image) {
    light = real3_max(light, real3_of(0));
    if (plan->filmic)
        light = filmic(light);
    Real rounding = real_all(0.5f);
    if (plan->dither)
        rounding =
            dither_at(ints_counting() % lanes_a_row + left, ints_counting() / lanes_a_row + top);
    float full = plan->deep ? 65535 : 255;
    Words red = (Words)ints_from_real(real_below(full * srgb_encoded(light.x) + rounding, full));
    Words green = (Words)ints_from_real(real_below(full * srgb_encoded(light.y) + rounding, full));
    Words blue = (Words)ints_from_real(real_below(full * srgb_encoded(light.z) + rounding, full));
    Words alpha = (Words)ints_from_real(full * coverage + 0.5f);
    uint32_t low[LANES], high[LANES];
    real_write(
        low, (Real)(plan->deep ? red | green << 16 : red | green << 8 | blue << 16 | alpha << 24));
    real_write(high, (Real)(blue | alpha << 16));

    int width = image->width - left < lanes_a_row ? image->width - left : lanes_a_row;
    size_t size = (size_t)image->channels * (plan->deep ? 2 : 1);
    for (int row = 0; row < LANES / lanes_a_row && top + row < bottom; row++) {
        uint8_t *pixel = image_row(image, top + row) + (size_t)left * size;
        for (int lane = row * lanes_a_row; lane < row * lanes_a_row + width;
             lane++, pixel += size) {
            if (size == 3) {
                memcpy(pixel, &low[lane], 3);
            } else {
                uint32_t words[] = {low[lane], high[lane]};
                memcpy(pixel, words, size);
            }
        }
    }
}
