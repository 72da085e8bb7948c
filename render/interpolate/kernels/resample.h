// Bicubic resampling of an anchor's colours, along a row of pixels.
#pragma once

#include "render/base/kernels/kernel.h"
#include "render/reuse/anchor.h"

// Of Keys' cubic convolution. It is sharper than Catmull-Rom's -0.5, for pixels that are box
// filtered.
#define CUBIC_SHARPNESS (-0.85f)

// Flows are rounded to this fraction of a pixel, so that what is still is copied exactly.
#define FLOW_STEPS 32.f

typedef struct {
    Real3 color;
    Real alpha;
} Rgba;

typedef struct {
    Rgba value;
    Real contrast; // the range of green over the pixels that it comes from
    Real error;    // likely, in green: how far it is from bilinear interpolation
} Resampled;

// In levels of 16 bits.
KERNEL_INLINE Rgba load_pixels(const Anchor *anchor, int32_t index, bool has_alpha) {
    Uints low = (Uints)real_load_unaligned(anchor->colors[0].items + index),
          high = (Uints)real_load_unaligned(anchor->colors[1].items + index);
    return (Rgba){{real_from_ints((Ints)(low & 0xffff)), real_from_ints((Ints)(low >> 16)),
                   real_from_ints((Ints)(high & 0xffff))},
                  has_alpha ? real_from_ints((Ints)(high >> 16)) : real_splat(0)};
}

KERNEL_INLINE Rgba rgba_add_scaled(Rgba sum, Rgba a, Real scale) {
    return (Rgba){real3_add_scaled(sum.color, a.color, scale), sum.alpha + a.alpha * scale};
}

KERNEL_INLINE void cubic_weights(Real t, Real weights[4]) {
    Real s = 1 - t;
    weights[0] = CUBIC_SHARPNESS * t * s * s;
    weights[3] = CUBIC_SHARPNESS * t * t * s;
    weights[1] = s * s * (1 + 2 * t) - weights[3];
    weights[2] = t * t * (1 + 2 * s) - weights[0];
}

KERNEL_INLINE Resampled filter_taps(const Anchor *anchor, int32_t index, const Real columns[4],
                                    const Real rows[4], Real2 fraction, bool has_alpha) {
    Rgba sum = {0};
    Real low = real_splat(REAL_FAR), high = real_splat(0), linear[4];
    for (int row = 0; row < 4; row++) {
        Rgba line = {0};
        Real green[4];
        UNROLLED for (int k = 0; k < 4; k++) {
            Rgba tap =
                load_pixels(anchor, index + (row - 1) * (int32_t)anchor->pitch + k - 1, has_alpha);
            line = rgba_add_scaled(line, tap, columns[k]);
            green[k] = tap.color.y;
            low = real_min(low, tap.color.y);
            high = real_max(high, tap.color.y);
        }
        sum = rgba_add_scaled(sum, line, rows[row]);
        linear[row] = real_lerp(green[1], green[2], fraction.x);
    }
    return (Resampled){sum, high - low,
                       real_abs(sum.color.y - real_lerp(linear[1], linear[2], fraction.y))};
}

KERNEL_INLINE Mask is_in_range(Ints pixel, int size) {
    return ints_less(ints_splat(-1), pixel) & ints_less(pixel, ints_splat(size));
}

// Bicubic resampling. Neighbours mostly flow by the same whole pixels, and then their taps are
// contiguous, so it makes one pass for each distinct offset. Lanes that leave the image become
// inactive.
KERNEL_INLINE Resampled resample(const ResolvedSettings *settings, const Anchor *anchor, int x,
                                 int y, Real2 flow, bool has_alpha, Mask *active) {
    flow = (Real2){real_round(flow.x * FLOW_STEPS) * (1 / FLOW_STEPS),
                   real_round(flow.y * FLOW_STEPS) * (1 / FLOW_STEPS)};
    Real2 whole = {real_floor(flow.x), real_floor(flow.y)},
          fraction = {flow.x - whole.x, flow.y - whole.y};
    Ints across = ints_from_real(whole.x), down = ints_from_real(whole.y);
    *active &= is_in_range(ints_iota() + x + across, settings->width) &
               is_in_range(down + y, settings->height);
    Ints offsets = down * (int32_t)anchor->pitch + across;
    Real columns[4], rows[4];
    cubic_weights(fraction.x, columns);
    cubic_weights(fraction.y, rows);
    Resampled result = {0};
    for (Mask remaining = *active; mask_any(remaining);) {
        int32_t offset = offsets[mask_first(remaining)];
        Resampled sum = filter_taps(anchor, anchor_index(anchor, x, y) + offset, columns, rows,
                                    fraction, has_alpha);
        Mask same = remaining & ints_equal(offsets, ints_splat(offset));
        SELECT_FIELDS(same, &sum, &result);
        remaining = mask_and_not(remaining, same);
    }
    return result;
}
