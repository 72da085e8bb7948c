// The parts that solid textures are made of: noise with its gradient, and scattered spots.
#pragma once

#include "render/materials/kernels/noise.h"
#include "render/materials/kernels/pattern_context.h"

// Where a solid texture is evaluated. Inactive lanes have so wide a filter that they need no work.
typedef struct {
    Real3 point;
    Real3 filter_width; // along each axis
    Real width;         // one for all axes
    Uints seed;
} SolidPoint;

// What a solid texture gives. Zeroed, it is the texture's mean.
typedef struct {
    Real second;    // the weight of the second colour, less its mean
    Real shade;     // the relative change in brightness
    Real warmth;    // and in red against blue
    Real roughness; // from -1 to 1
    Real3 slope;
    Real slope_variance;
} SolidSample;

typedef struct {
    Real value;     // from -1 to 1, with a standard deviation of about 0.37
    Real3 gradient; // per lattice cell
    Real fade;      // the factor that band limiting has put on both
} Noise;

// Of that gradient, over the two axes of a surface.
#define NOISE_GRADIENT_VARIANCE 0.9f

KERNEL_INLINE Uints scramble_bits(Uints bits) {
    bits = (bits ^ bits >> 15) * 0x2c1b3c6dU;
    return bits ^ bits >> 14;
}

// Byte `k` of the bits, from 0 to 1.
KERNEL_INLINE Real unit_from_byte(Uints bits, int k) {
    return real_from_ints((Ints)(bits >> 8 * k & 255)) * (1.f / 255);
}

// The fraction of a filter of that width that is within `radius` of a line, `distance` away.
KERNEL_INLINE Real band_coverage(Real distance, Real radius, Real width) {
    Real inverse = 1 / real_maxf(width, 1e-6f);
    return real_clamp((radius - distance) * inverse + 0.5f, 0, 1) -
           real_clamp(0.5f - (radius + distance) * inverse, 0, 1);
}

// One layer of a lattice: its value and its gradient in x and y, times 2^31.
KERNEL_INLINE Noise noise_layer(const NoiseAxis *a, const NoiseAxis *b, Uints seed) {
    Real edges[2], steps[2];
    UNROLLED for (int k = 0; k < 2; k++) {
        Uints line = seed ^ b->side[k];
        Real low = corner_value(line ^ a->side[0]);
        steps[k] = corner_value(line ^ a->side[1]) - low;
        edges[k] = low + steps[k] * a->t;
    }
    return (Noise){real_lerp(edges[0], edges[1], b->t),
                   {real_lerp(steps[0], steps[1], b->t), edges[1] - edges[0]}};
}

// Value noise and its analytic gradient. `period` is a power of two. If `is_flat`, z must be 0 in
// the lanes that count, which then get the same for half of the work.
KERNEL_INLINE Noise noise_with_gradient(Real3 p, Real fade, uint32_t period, Uints seed,
                                        bool is_flat) {
    NoiseAxis a = noise_axis(p.x, 0x8da6b343, period), b = noise_axis(p.y, 0xd8163841, period);
    Noise noise;
    if (is_flat) {
        noise = noise_layer(&a, &b, seed);
    } else {
        NoiseAxis c = noise_axis(p.z, 0xcb1ab31f, period);
        Noise near = noise_layer(&a, &b, seed ^ c.side[0]),
              far = noise_layer(&a, &b, seed ^ c.side[1]);
        noise = (Noise){real_lerp(near.value, far.value, c.t),
                        {real_lerp(near.gradient.x, far.gradient.x, c.t),
                         real_lerp(near.gradient.y, far.gradient.y, c.t),
                         c.rate * (far.value - near.value)}};
    }
    Real scale = fade * 0x1p-31f;
    Real3 gradient = {a.rate * noise.gradient.x, b.rate * noise.gradient.y, noise.gradient.z};
    return (Noise){scale * noise.value, real3_scale(gradient, scale), fade};
}

// An orthogonal map, times 7/8, that takes a lattice out of line with every face of a box. It is
// its own transpose, and keeps a period that is a multiple of 8.
KERNEL_INLINE Real3 oblique(Real3 p) {
    return (Real3){0.25f * p.x + 0.375f * p.y + 0.75f * p.z,
                   0.375f * p.x - 0.75f * p.y + 0.25f * p.z,
                   0.75f * p.x + 0.25f * p.y - 0.375f * p.z};
}

// The longest period, in cells, with which an oblique lattice repeats after SOLID_PERIOD.
static inline uint32_t lattice_period(float frequency) {
    uint32_t cells = (uint32_t)(frequency * (SOLID_PERIOD / 8.f));
    return cells & -cells;
}

// Frequencies rise, and are multiples of 1/64.
KERNEL_FUNCTION void noise_octaves(const SolidPoint *at, const float *frequencies, uint32_t count,
                                   Noise *octaves) {
    Real3 p = oblique(at->point);
    for (uint32_t k = 0; k < count; k++) {
        Real fade = band_limit(at->width * frequencies[k]);
        if (!mask_any(real_positive(fade))) {
            octaves[k] = (Noise){0};
            continue;
        }
        Real3 lattice =
            real3_add_scaled(real3_splat(0.37f * (float)k), p, real_splat(frequencies[k]));
        Noise noise = noise_with_gradient(lattice, fade, lattice_period(frequencies[k]),
                                          at->seed + k * 0x85ebca6bU, false);
        octaves[k] = (Noise){noise.value, oblique(noise.gradient), fade};
    }
}

KERNEL_INLINE void add_bumps(SolidSample *sample, const Noise *noise, Real steepness) {
    sample->slope = real3_add_scaled(sample->slope, noise->gradient, steepness);
    sample->slope_variance +=
        NOISE_GRADIENT_VARIANCE * steepness * steepness * (1 - noise->fade * noise->fade);
}

// A weighted sum of octaves, with its gradient per unit of length.
KERNEL_INLINE Noise noise_sum(const Noise *octaves, const float *frequencies, const float *weights,
                              int count) {
    Noise sum = {0};
    UNROLLED for (int k = 0; k < count; k++) {
        sum.value += weights[k] * octaves[k].value;
        sum.gradient = real3_add_scaled(sum.gradient, octaves[k].gradient,
                                        real_splat(weights[k] * frequencies[k]));
    }
    return sum;
}

// How much a field with that gradient changes across the filter.
KERNEL_INLINE Real change_across(const SolidPoint *at, Real3 gradient) {
    return real3_length(real3_mul(gradient, at->filter_width));
}

// A slice through small balls, one in some of the cells of a lattice: pores, pebbles and grains.
typedef struct {
    Real coverage;
    Real3 outward; // from the centre, in radii, times the coverage
    Real tone;     // from -1 to 1, times the coverage
} Spot;

// `share` of the cells have one. `warp` bends their outlines, in cells.
KERNEL_FUNCTION Spot spot_at(const SolidPoint *at, float frequency, Real share, Real3 warp) {
    Real width = at->width * frequency, fade = real_clamp(2 - 2.5f * width, 0, 1);
    if (!mask_any(real_positive(fade)))
        return (Spot){0};
    Real3 p = real3_add(real3_scale(oblique(at->point), real_splat(frequency)), warp);
    Real3 cell = {real_round(p.x), real_round(p.y), real_round(p.z)};
    uint32_t last = lattice_period(frequency) - 1;
    Uints bits = scramble_bits(at->seed + ((Uints)ints_from_real(cell.x) & last) * 0x8da6b343U +
                               ((Uints)ints_from_real(cell.y) & last) * 0xd8163841U +
                               ((Uints)ints_from_real(cell.z) & last) * 0xcb1ab31fU),
          more = scramble_bits(bits);
    Real size = unit_from_byte(bits, 3), radius = 0.14f + 0.28f * size * size;
    Real3 centre = {unit_from_byte(bits, 0) - 0.5f, unit_from_byte(bits, 1) - 0.5f,
                    unit_from_byte(bits, 2) - 0.5f};
    Real3 offset = real3_add_scaled(real3_sub(p, cell), centre, 0.9f - 2 * radius);
    Real coverage = band_coverage(real3_length(offset), radius, width + 0.03f) * fade *
                    real_clamp(8 * (share - unit_from_byte(more, 0)), 0, 1);
    return (Spot){coverage, real3_scale(oblique(offset), coverage / radius),
                  coverage * (2 * unit_from_byte(more, 1) - 1)};
}

// A hollow is dark, since little light gets into it.
KERNEL_INLINE void add_pits(SolidSample *sample, const Spot *pit, float darkness) {
    sample->shade -= darkness * pit->coverage;
    sample->roughness += pit->coverage;
    sample->slope = real3_add_scaled(sample->slope, pit->outward, real_splat(0.9f));
}
