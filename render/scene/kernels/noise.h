// Smooth random variation in space, for patterns and clouds.
#pragma once

#include "render/kernel.h"
#include "render/scene/instance_materials.h"

// From -1 to 1.
KERNEL_INLINE Real random_of(Words bits) {
    bits = (bits ^ bits >> 15) * 0x2c1b3c6dU;
    return real_from_ints((Ints)((bits ^ bits >> 13) * 0x297a2d39U)) * 0x1p-31f;
}

// One coordinate's part in the noise at a point: random bits for the lattice lines on each side,
// and how far toward the second it is.
typedef struct {
    Words side[2];
    Real share;
} Straddle;

KERNEL_INLINE Straddle straddle_of(Real x, uint32_t salt) {
    Real whole = real_round(x - 0.5f), rest = x - whole;
    Words line = (Words)ints_from_real(whole);
    Words low = (line & (NOISE_PERIOD - 1)) * salt, high = ((line + 1) & (NOISE_PERIOD - 1)) * salt;
    return (Straddle){{low ^ low >> 15, high ^ high >> 15}, rest * rest * (3 - 2 * rest)};
}

KERNEL_INLINE Real corner_value(Words bits) { return real_from_ints((Ints)(bits * 0x2c1b3c6dU)); }

// Smooth, from -`strength` to `strength`, and repeating every NOISE_PERIOD.
KERNEL_INLINE Real noise_within(Real3 p, Real strength, Words seed) {
    Straddle a = straddle_of(p.x, 0x8da6b343), b = straddle_of(p.y, 0xd8163841),
             c = straddle_of(p.z, 0xcb1ab31f);
    Real edges[4];
    UNROLLED for (int k = 0; k < 4; k++) {
        Words line = seed ^ b.side[k % 2] ^ c.side[k / 2];
        edges[k] =
            real_lerp(corner_value(line ^ a.side[0]), corner_value(line ^ a.side[1]), a.share);
    }
    return strength * 0x1p-31f *
           real_lerp(real_lerp(edges[0], edges[1], b.share), real_lerp(edges[2], edges[3], b.share),
                     c.share);
}

// Noise fades out as the blur passes its grain.
KERNEL_INLINE Real strength_under(Real blur) { return real_clamp(1.5f - 1.25f * blur, 0, 1); }

KERNEL_FUNCTION Real noise(Real x, Real y, Real z, Real blur, Words seed) {
    Real strength = strength_under(blur);
    return mask_any(real_positive(strength)) ? noise_within((Real3){x, y, z}, strength, seed)
                                             : real_all(0);
}

// Layers of ever finer noise, each about 3.7 times the last. Each is also sheared, by whole numbers
// that keep the period, so that no lattice lines up with another or with a face.
KERNEL_FUNCTION Real layered_noise(Real3 p, Real blur, Words seed, const float *strengths,
                                   uint32_t layers) {
    Real sum = real_all(0);
    for (uint32_t layer = 0; layer < layers && mask_any(real_positive(strength_under(blur)));
         layer++) {
        sum += noise_within(p, strengths[layer] * strength_under(blur), seed + layer * 0x85ebca6bU);
        p = (Real3){3 * p.x + 2 * p.z + p.y, 3 * p.y + p.z - 2 * p.x, 3 * p.z - 2 * p.y - p.x};
        blur *= 3.7f;
    }
    return sum;
}
