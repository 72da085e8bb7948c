// Seeded random numbers (SplitMix64: Steele, Lea and Flood, 2014).
//
// Scenes with a seed rely on this exact sequence, so it must never change.
#pragma once

#include "core/math/vec3.h"

#include <stdint.h>

typedef struct {
    uint64_t state;
} Random;

static inline uint64_t random_mix(uint64_t bits) {
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31);
}

// Uniform from low up to, but not including, high.
static inline double random_uniform(Random *random, double low, double high) {
    random->state += 0x9e3779b97f4a7c15U;
    return low + (high - low) * ((double)(random_mix(random->state) >> 11) * 0x1p-53);
}

static inline Vec3 random_in_box(Random *random, Vec3 low, Vec3 high) {
    Vec3 point; // one statement each: C leaves the order within an initialiser open
    point.x = random_uniform(random, low.x, high.x);
    point.y = random_uniform(random, low.y, high.y);
    point.z = random_uniform(random, low.z, high.z);
    return point;
}

static inline Vec3 random_direction(Random *random) {
    double height = random_uniform(random, -1, 1), ring = sqrt(1 - height * height);
    SinCos around = scalar_sin_cos_turns(random_uniform(random, 0, 1));
    return (Vec3){ring * around.cos, height, ring * around.sin};
}
