// SIMD sine, cosine and arctangent, with angles in whole turns. Like the rest of lanes.h, the bits
// are the same everywhere.
#pragma once

#include "core/math/real.h"

typedef struct {
    Real x, y;
} Real2;

// The cosine and the sine; good to about 1e-7.
static inline Real2 real_cos_sin_turns(Real turns) {
    Real halves = real_round(2 * turns), x = (turns - 0.5f * halves) * (float)(2 * PI), xx = x * x;
    Real sine = 1.f / 120 + xx * (-1.f / 5040 + xx * (1.f / 362880 - xx * (1.f / 39916800.f)));
    Real cosine =
        -1.f / 720 + xx * (1.f / 40320 + xx * (-1.f / 3628800 + xx * (1.f / 479001600.f)));
    sine = x * (1 + xx * (-1.f / 6 + xx * sine));
    cosine = 1 + xx * (-0.5f + xx * (1.f / 24 + xx * cosine));
    Real sign = real_from_ints(1 - 2 * (ints_from_real(halves) & 1));
    return (Real2){sign * cosine, sign * sine};
}

// The reverse, from -1/2 to 1/2, for any point; good to about 1e-7.
static inline Real real_angle_turns(Real x, Real y) {
    Real small = real_min(real_abs(x), real_abs(y)), large = real_max(real_abs(x), real_abs(y));
    // The tangent of half the angle is at most 0.42, where the series is quick.
    Real z = small / real_max(large + real_sqrt(x * x + y * y), real_splat(REAL_TINY)), zz = z * z;
    Real tail = 1.f / 9 + zz * (-1.f / 11 + zz * (1.f / 13));
    Real turns =
        z * (1 + zz * (-1.f / 3 + zz * (0.2f + zz * (-1.f / 7 + zz * tail)))) * (float)(1 / PI);
    turns = real_select(real_less(real_abs(x), real_abs(y)), 0.25f - turns, turns);
    return real_with_sign_of(real_select(real_less(x, real_splat(0)), 0.5f - turns, turns), y);
}
