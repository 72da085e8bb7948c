// Owen-scrambled Sobol sampler: a pure function of pixel, sample index and dimension.
// Each pair of dimensions is padded from the first two of the Sobol sequence, shuffled and
// scrambled by hashing (Burley, "Practical hash-based Owen scrambling", 2020). Pixels are indexed
// in Morton order (Ahmed and Wonka, "Screen-space blue-noise diffusion of Monte Carlo sampling
// error via hierarchical ordering of pixels", 2020). So a pixel's samples are stratified, and so
// are those of a block of pixels, whose errors therefore cancel in the denoiser.
// The frame number plays no part: a static scene keeps its noise.
#pragma once

#include "core/math/random.h"
#include "render/base/kernels/kernel.h"

typedef struct {
    Uints sobol_index; // bit-reversed
    uint32_t seed;
} Sampler;

// Those from DIM_LIGHT on are drawn again at each bounce.
typedef enum {
    DIM_PIXEL,
    DIM_LENS,
    DIM_TIME,
    DIM_LIGHT,
    DIM_BSDF,
    DIM_LOBE,
    DIM_ROULETTE,
    DIM_LIGHT_SELECT,
    DIM_COUNT,
} SampleDim;

KERNEL_INLINE Uints swap_groups(Uints a, int size, uint32_t lower) {
    return (a >> size & lower) | (a << size & ~lower);
}

KERNEL_INLINE Uints reverse_bits(Uints a) {
    a = swap_groups(swap_groups(a << 16 | a >> 16, 8, 0x00ff00ff), 4, 0x0f0f0f0f);
    return swap_groups(swap_groups(a, 2, 0x33333333), 1, 0x55555555);
}

// Morton encoding: puts a zero above each of the low sixteen bits.
KERNEL_INLINE Uints spread_bits(Uints a) {
    a = (a | a << 8) & 0x00ff00ff;
    a = (a | a << 4) & 0x0f0f0f0f;
    a = (a | a << 2) & 0x33333333;
    return (a | a << 1) & 0x55555555;
}

// Each bit is flipped or not by a hash of the bits below it: Owen scrambling, on reversed bits.
KERNEL_INLINE Uints laine_karras_permute(Uints a, uint32_t seed) {
    a ^= a * 0x3d20adeaU;
    a = (a + seed) * (seed >> 16 | 1);
    a ^= a * 0x05526c56U;
    return a ^ a * 0x53a22864U;
}

KERNEL_INLINE Sampler sampler_start(Ints x, Ints y, Ints sample, int samples, uint32_t seed) {
    int bits = samples > 1 ? 32 - __builtin_clz((unsigned)samples - 1) : 0;
    Uints pixel = spread_bits((Uints)x) | spread_bits((Uints)y) << 1;
    return (Sampler){reverse_bits(pixel << bits | (Uints)sample), seed};
}

// Two samples of sixteen bits each.
KERNEL_INLINE Uints sample_bits(Sampler sampler, SampleDim dim, int bounce) {
    uint64_t seeds =
        random_mix((uint64_t)sampler.seed << 32 | (uint32_t)(1 + bounce * DIM_COUNT + (int)dim));
    Uints first = reverse_bits(laine_karras_permute(sampler.sobol_index, (uint32_t)seeds)),
          second = first;
    // The second dimension's generator matrix is Pascal's triangle, modulo 2.
    second ^= second >> 16;
    second ^= second >> 8 & 0x00ff00ff;
    second ^= second >> 4 & 0x0f0f0f0f;
    second ^= second >> 2 & 0x33333333;
    second ^= second >> 1 & 0x55555555;
    first = laine_karras_permute(first, (uint32_t)(seeds >> 32));
    second = laine_karras_permute(second, (uint32_t)random_mix(seeds));
    return reverse_bits((first & 0xffff) | second << 16);
}

// Both lie strictly between 0 and 1.
KERNEL_INLINE Real2 sample_from_bits(Uints bits) {
    return (Real2){(real_from_ints((Ints)(bits >> 16)) + 0.5f) * 0x1p-16f,
                   (real_from_ints((Ints)(bits & 0xffff)) + 0.5f) * 0x1p-16f};
}

KERNEL_INLINE Real2 sample_2d(Sampler sampler, SampleDim dim, int bounce) {
    return sample_from_bits(sample_bits(sampler, dim, bounce));
}

KERNEL_INLINE Uints hash_bits(Uints bits, uint32_t seed, SampleDim dim, int bounce) {
    bits = (bits ^ bits >> 16) * 0x21f0aaadU +
           (seed * 0x85ebca6bU + (uint32_t)(1 + bounce * DIM_COUNT + (int)dim) * 0x9e3779b9U);
    bits = (bits ^ bits >> 15) * 0x735a2d97U;
    bits = (bits ^ bits >> 15) * 0x2c1b3c6dU;
    return bits ^ bits >> 16;
}

// Independent samples, at a quarter of the cost, for choices that gain little from stratification.
KERNEL_INLINE Real2 random_2d(Sampler sampler, SampleDim dim, int bounce) {

    return sample_from_bits(hash_bits(sampler.sobol_index, sampler.seed, dim, bounce));
}
