// Random numbers as a function of the pixel, the sample and the use they are put to.
//
// Each use takes the first two dimensions of Sobol's sequence, shuffled and scrambled by hashing
// (Burley, "Practical hash-based Owen scrambling", 2020). Pixels take their turns in Z order
// (Ahmed and Wonka, "Screen-space blue-noise diffusion of Monte Carlo sampling error via
// hierarchical ordering of pixels", 2020). So the samples of a pixel are evenly spread, and so are
// those of a block of pixels, whose errors therefore cancel in the denoiser. The frame's number
// plays no part: what stands still keeps its noise.
#pragma once

#include "core/math/random.h"
#include "render/kernel.h"

typedef struct {
    Words turn; // the sample's place in the sequence, with its bits reversed
    uint32_t seed;
} Dice;

// Those from USE_LIGHT on are needed anew at each bounce.
typedef enum {
    USE_PIXEL,
    USE_LENS,
    USE_TIME,
    USE_LIGHT,
    USE_BOUNCE,
    USE_CHOICE,
    USE_SURVIVAL,
    USE_LOT,
    USES,
} Use;

KERNEL_INLINE Words swap_groups(Words a, int size, uint32_t lower) {
    return (a >> size & lower) | (a << size & ~lower);
}

KERNEL_INLINE Words reverse_bits(Words a) {
    a = swap_groups(swap_groups(a << 16 | a >> 16, 8, 0x00ff00ff), 4, 0x0f0f0f0f);
    return swap_groups(swap_groups(a, 2, 0x33333333), 1, 0x55555555);
}

// Puts a zero above each of the low sixteen bits.
KERNEL_INLINE Words spread_bits(Words a) {
    a = (a | a << 8) & 0x00ff00ff;
    a = (a | a << 4) & 0x0f0f0f0f;
    a = (a | a << 2) & 0x33333333;
    return (a | a << 1) & 0x55555555;
}

// Each bit is flipped or not by a hash of the bits below it.
KERNEL_INLINE Words scramble(Words a, uint32_t seed) {
    a ^= a * 0x3d20adeaU;
    a = (a + seed) * (seed >> 16 | 1);
    a ^= a * 0x05526c56U;
    return a ^ a * 0x53a22864U;
}

KERNEL_INLINE Dice dice_for(Ints x, Ints y, Ints sample, int samples, uint32_t seed) {
    int bits = samples > 1 ? 32 - __builtin_clz((unsigned)samples - 1) : 0;
    Words pixel = spread_bits((Words)x) | spread_bits((Words)y) << 1;
    return (Dice){reverse_bits(pixel << bits | (Words)sample), seed};
}

// Two numbers of sixteen bits each.
KERNEL_INLINE Words roll_bits(Dice dice, Use use, int bounce) {
    uint64_t seeds =
        random_mix((uint64_t)dice.seed << 32 | (uint32_t)(1 + bounce * USES + (int)use));
    Words first = reverse_bits(scramble(dice.turn, (uint32_t)seeds)), second = first;
    // The second dimension's matrix is Pascal's triangle, modulo 2.
    second ^= second >> 16;
    second ^= second >> 8 & 0x00ff00ff;
    second ^= second >> 4 & 0x0f0f0f0f;
    second ^= second >> 2 & 0x33333333;
    second ^= second >> 1 & 0x55555555;
    first = scramble(first, (uint32_t)(seeds >> 32));
    second = scramble(second, (uint32_t)random_mix(seeds));
    return reverse_bits((first & 0xffff) | second << 16);
}

// Both lie strictly between 0 and 1.
KERNEL_INLINE Real2 roll(Dice dice, Use use, int bounce) {
    Words bits = roll_bits(dice, use, bounce);
    return (Real2){(real_from_ints((Ints)(bits >> 16)) + 0.5f) * 0x1p-16f,
                   (real_from_ints((Ints)(bits & 0xffff)) + 0.5f) * 0x1p-16f};
}

// The holder of one of the lots, whose count is a power of two.
KERNEL_INLINE Ints draw_lot(const Lots *lots, Words bits, Mask active) {
    Ints lot = (Ints)(bits >> (32 - __builtin_ctzl(lots->holders.count)));
    return (Ints)values_at(lots->holders.items, lot, active);
}

// These turn evenly spread numbers into evenly spread places.

KERNEL_INLINE Real2 in_unit_disc(Real2 random) {
    Real2 rim = real_circle(random.y);
    Real radius = real_sqrt(random.x);
    return (Real2){radius * rim.x, radius * rim.y};
}

// About +z, with a density of cos / pi.
KERNEL_INLINE Real3 by_cosine(Real2 random) {
    Real2 disc = in_unit_disc(random);
    return (Real3){disc.x, disc.y, real_sqrt(1 - random.x)};
}

// About +z. `size` is 1 - cos(the cone's half angle).
KERNEL_INLINE Real3 in_cone(Real2 random, Real size) {
    Real2 rim = real_circle(random.y);
    Real drop = random.x * size, sine = real_sqrt(drop * (2 - drop));
    return (Real3){sine * rim.x, sine * rim.y, 1 - drop};
}
