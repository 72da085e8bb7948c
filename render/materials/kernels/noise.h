// Band-limited value noise and fractional Brownian motion, for patterns and clouds.
#pragma once

#include "render/base/kernels/kernel.h"
#include "render/materials/material.h"

// One axis of a noise lookup: hashes of the lattice lines on each side, and the smoothstep weight.
typedef struct {
    Uints side[2];
    Real t, rate; // the second is its derivative
} NoiseAxis;

KERNEL_INLINE NoiseAxis noise_axis(Real x, uint32_t salt, uint32_t period) {
    Real cell = real_round(x - 0.5f), offset = x - cell;
    Uints line = (Uints)ints_from_real(cell);
    Uints low = (line & (period - 1)) * salt, high = ((line + 1) & (period - 1)) * salt;
    return (NoiseAxis){{low ^ low >> 15, high ^ high >> 15},
                       offset * offset * (3 - 2 * offset),
                       6 * offset * (1 - offset)};
}

KERNEL_INLINE Real corner_value(Uints bits) { return real_from_ints((Ints)(bits * 0x2c1b3c6dU)); }

// From -`amplitude` to `amplitude`, with period NOISE_PERIOD.
KERNEL_INLINE Real value_noise(Real3 p, Real amplitude, Uints seed) {
    NoiseAxis a = noise_axis(p.x, 0x8da6b343, NOISE_PERIOD),
              b = noise_axis(p.y, 0xd8163841, NOISE_PERIOD),
              c = noise_axis(p.z, 0xcb1ab31f, NOISE_PERIOD);
    Real edges[4];
    UNROLLED for (int k = 0; k < 4; k++) {
        Uints line = seed ^ b.side[k % 2] ^ c.side[k / 2];
        edges[k] = real_lerp(corner_value(line ^ a.side[0]), corner_value(line ^ a.side[1]), a.t);
    }
    return amplitude * 0x1p-31f *
           real_lerp(real_lerp(edges[0], edges[1], b.t), real_lerp(edges[2], edges[3], b.t), c.t);
}

// Antialiasing: noise fades out as the filter width passes its cell size.
KERNEL_INLINE Real band_limit(Real filter_width) {
    return real_clamp(1.5f - 1.25f * filter_width, 0, 1);
}

// Each octave has about 3.7 times the frequency of the last. Each is also sheared, by integers that
// keep the period, so that no lattice lines up with another or with a face.
KERNEL_FUNCTION Real fbm(Real3 p, Real filter_width, Uints seed, const float *amplitudes,
                         uint32_t octaves) {
    Real sum = real_splat(0);
    for (uint32_t octave = 0; octave < octaves && mask_any(real_positive(band_limit(filter_width)));
         octave++) {
        sum += value_noise(p, amplitudes[octave] * band_limit(filter_width),
                           seed + octave * 0x85ebca6bU);
        p = (Real3){3 * p.x + 2 * p.z + p.y, 3 * p.y + p.z - 2 * p.x, 3 * p.z - 2 * p.y - p.x};
        filter_width *= 3.7f;
    }
    return sum;
}
