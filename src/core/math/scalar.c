// Reproducible elementary functions: range reduction, then a Taylor series.
#include "core/math/scalar.h"

#include "core/math/double_double.h"

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

__extension__ typedef unsigned __int128 Uint128;
__extension__ typedef __int128 Int128;

static const DoubleDouble LN_2 = {0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56};
static const DoubleDouble HALF_PI = {0x1.921fb54442d18p0, 0x1.1a62633145c07p-54};
static const double HALF_PI_TAIL = -0x1.f1976b7ed8fbcp-110;

// x is the result, from 0.7071 to 1.4142, times 2^exponent.
static double reduce_for_log(double x, int *exponent) {
    double mantissa = frexp(x, exponent);
    *exponent -= mantissa < 0.7071;
    return mantissa < 0.7071 ? 2 * mantissa : mantissa;
}

static SinCos rotate_by_quadrants(double sin, double cos, double quadrant) {
    if (quadrant == 1)
        return (SinCos){cos, -sin};
    if (quadrant == 2)
        return (SinCos){-sin, -cos};
    return quadrant == 3 ? (SinCos){-cos, sin} : (SinCos){sin, cos};
}

SinCos scalar_sin_cos_turns(double turns) {
    double quarters = 4 * (turns - floor(turns));
    if (fabs(turns) < 0.125)
        quarters = 4 * turns; // keeps the digits of a small negative angle
    double quadrant = floor(quarters + 0.5);
    double x = (quarters - quadrant) * (PI / 2), square = x * x;
    // Horner form. With |x| <= pi/4 the first term left out is below 1e-17.
    static const double sin_step[] = {1. / 6,   1. / 20,  1. / 42,  1. / 72,
                                      1. / 110, 1. / 156, 1. / 210, 1. / 272};
    static const double cos_step[] = {1. / 2,  1. / 12,  1. / 30,  1. / 56,
                                      1. / 90, 1. / 132, 1. / 182, 1. / 240};
    double sin = 1, cos = 1;
    for (int term = 7; term >= 0; term--) {
        sin = 1 - square * sin_step[term] * sin;
        cos = 1 - square * cos_step[term] * cos;
    }
    // Equal at half a right angle, which is what makes a quarter turn exact.
    sin = quarters - quadrant == -0.5 ? -cos : sin * x;
    return rotate_by_quadrants(sin, cos, quadrant);
}

double scalar_atan2(double y, double x) {
    double low = scalar_min(fabs(x), fabs(y)), high = scalar_max(fabs(x), fabs(y));
    double z = high > 0 ? low / high : 0, sum = 0;
    // Halving the angle twice leaves |z| < 0.2, where the series' first term left out is below
    // 1e-17.
    for (int halving = 0; halving < 2; halving++)
        z /= 1 + sqrt(1 + z * z);
    for (int power = 23; power >= 1; power -= 2)
        sum = 1.0 / power - sum * z * z;
    double angle = fabs(y) > fabs(x) ? PI / 2 - 4 * z * sum : 4 * z * sum;
    return copysign(x < 0 ? PI - angle : angle, y);
}

double scalar_log(double x) {
    int exponent;
    double mantissa = reduce_for_log(x, &exponent);
    // ln m = 2 artanh((m - 1) / (m + 1))
    double z = (mantissa - 1) / (mantissa + 1), sum = 0;
    for (int power = 21; power >= 1; power -= 2)
        sum = sum * z * z + 1.0 / power;
    return 2 * z * sum + exponent * LN_2.high;
}

static double fast_exp(double x) {
    double exponent = floor(x / LN_2.high + 0.5), reduced = x - exponent * LN_2.high, sum = 1;
    for (int term = 14; term >= 1; term--)
        sum = 1 + reduced / term * sum;
    return ldexp(sum, (int)exponent);
}

double scalar_pow(double base, double exponent) {
    return base > 0 ? fast_exp(exponent * scalar_log(base)) : 0;
}

static double dd_exp(DoubleDouble x) {
    double exponent = floor(x.high / LN_2.high + 0.5), tail = 1;
    DoubleDouble reduced = dd_add_scaled(x, LN_2, -exponent), square = dd_mul(reduced, reduced);
    for (int term = 16; term > 3; term--)
        tail = 1 + reduced.high / term * tail;
    DoubleDouble sum =
        dd_add(dd_add_scaled(reduced, square, 0.5), dd_from(square.high * reduced.high / 6 * tail));
    return ldexp(dd_add(dd_from(1), sum).high, (int)exponent);
}

// z + sign z^3 / 3 + z^5 / 5 + ...: artanh for a sign of 1, and arctan for -1.
static DoubleDouble odd_series(DoubleDouble z, double sign, int last_power) {
    DoubleDouble square = dd_mul(dd_mul(z, z), dd_from(sign));
    double tail = 0;
    for (int power = last_power; power > 3; power -= 2)
        tail = (tail + 1.0 / power) * square.high;
    return dd_add(z,
                  dd_mul(dd_mul(z, square), dd_add(dd_div(dd_from(1), dd_from(3)), dd_from(tail))));
}

static DoubleDouble dd_log(double x) {
    int exponent;
    double mantissa = reduce_for_log(x, &exponent);
    DoubleDouble z = dd_div(dd_from(mantissa - 1), dd_two_sum(mantissa, 1));
    return dd_add_scaled(dd_mul(LN_2, dd_from(exponent)), odd_series(z, 1, 27), 2);
}

static bool has_finite_log(double x) { return x > 0 && isfinite(x); }

double precise_exp(double x) {
    return fabs(x) < 800 ? dd_exp(dd_from(x)) : x > 0 ? INFINITY : x < 0 ? 0 : x;
}

double precise_log(double x) {
    return has_finite_log(x) ? dd_log(x).high : x == 0 ? -INFINITY : x < 0 ? NAN : x;
}

double precise_log_base(double x, double base) {
    return has_finite_log(x) && has_finite_log(base) && base != 1
               ? dd_div(dd_log(x), dd_log(base)).high
               : precise_log(x) / precise_log(base);
}

double precise_pow(double base, double exponent) {
    if (exponent == 0 || base == 1)
        return 1;
    if (base < 0 && isfinite(base) && floor(exponent) != exponent)
        return NAN;
    if (exponent == 0.5 && base > 0)
        return sqrt(base);
    double sign = signbit(base) && fabs(fmod(exponent, 2)) == 1 ? -1 : 1, magnitude = fabs(base);
    if (magnitude == 1)
        return sign;
    DoubleDouble log =
        has_finite_log(magnitude) ? dd_log(magnitude) : dd_from(precise_log(magnitude));
    double estimate = log.high * exponent;
    return sign *
           (fabs(estimate) < 800 ? dd_exp(dd_mul(log, dd_from(exponent))) : precise_exp(estimate));
}

// Cody-Waite reduction: the angle less the nearest multiple of pi/2. The quotient must be exact.
static DoubleDouble reduce_small_angle(double radians, int *quadrant) {
    double quarters = floor(radians / HALF_PI.high + 0.5);
    *quadrant = (int)((long long)quarters & 3);
    DoubleDouble x = dd_add(dd_from(radians), dd_two_product(-quarters, HALF_PI.high));
    return dd_add(dd_add(x, dd_two_product(-quarters, HALF_PI.low)),
                  dd_from(-quarters * HALF_PI_TAIL));
}

// 64 bits of 2/pi, from the one that is worth 2^power down.
static uint64_t two_over_pi_bits(int power) {
    static const uint64_t words[] = {
        0x0000000000000000, 0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041,
        0xfe5163abdebbc561, 0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e,
        0xe88235f52ebb4484, 0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b,
        0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d,
        0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab};
    int first = 63 - power;
    return (uint64_t)(((Uint128)words[first / 64] << 64 | words[first / 64 + 1]) >>
                      (64 - first % 64));
}

// Payne-Hanek reduction, for |radians| >= 1. Higher bits of 2/pi would add only whole turns, and
// these 192 suffice, since no double lies within 2^-62 of a multiple of pi/2.
static DoubleDouble reduce_large_angle(double radians, int *quadrant) {
    int exponent;
    uint64_t mantissa = (uint64_t)ldexp(frexp(fabs(radians), &exponent), 53);
    int top = 54 - exponent;
    Uint128 high = (Uint128)two_over_pi_bits(top) << 64 | two_over_pi_bits(top - 64);
    Uint128 low = (Uint128)mantissa * two_over_pi_bits(top - 128);
    // Quarter turns modulo 4, in fixed point with 126 bits of fraction.
    Uint128 quarters = (Uint128)mantissa * high + (low >> 64);
    quarters = radians < 0 ? -quarters : quarters;
    Uint128 nearest = (quarters + ((Uint128)1 << 125)) >> 126;
    *quadrant = (int)nearest;
    Int128 fraction = (Int128)(quarters - (nearest << 126));
    double leading = (double)fraction, trailing = (double)(fraction - (Int128)leading);
    return dd_mul((DoubleDouble){leading * 0x1p-126, trailing * 0x1p-126}, HALF_PI);
}

SinCos precise_sin_cos(double radians) {
    if (!isfinite(radians) || radians == 0)
        return (SinCos){radians * 0, radians * 0 + 1};
    int quadrant;
    DoubleDouble x =
        (fabs(radians) > 1e14 ? reduce_large_angle : reduce_small_angle)(radians, &quadrant);
    double sin_tail = 1, cos_tail = 1;
    DoubleDouble square = dd_mul(x, x);
    for (int power = 20; power > 2; power -= 2) {
        sin_tail = 1 - square.high / (power * (power + 1)) * sin_tail;
        cos_tail = 1 - square.high / ((power + 1) * (power + 2)) * cos_tail;
    }
    double sin = dd_add_scaled(x, dd_mul(x, square), -sin_tail / 6).high;
    double cos = dd_add_scaled(dd_add_scaled(dd_from(1), square, -0.5), dd_mul(square, square),
                               cos_tail / 24)
                     .high;
    return rotate_by_quadrants(sin, cos, quadrant);
}

// The arctangent of small / large, which is from 0 to 1.
static DoubleDouble dd_atan(double small, double large) {
    double estimate = small == 0 ? 0 : small == large ? 1 : small / large;
    if (estimate < 1e-10)
        return dd_from(estimate);
    int exponent = 0;
    double mantissa = estimate == 1 ? 1 : frexp(large, &exponent);
    DoubleDouble ratio =
        estimate == 1 ? dd_from(1) : dd_div(dd_from(ldexp(small, -exponent)), dd_from(mantissa));
    if (estimate < 0.4142)
        return odd_series(ratio, -1, 47);
    DoubleDouble from_diagonal = dd_div(dd_add(ratio, dd_from(-1)), dd_add(ratio, dd_from(1)));
    return dd_add_scaled(odd_series(from_diagonal, -1, 47), HALF_PI, 0.5);
}

double precise_atan2(double y, double x) {
    if (isnan(x) || isnan(y))
        return NAN;
    DoubleDouble angle = fabs(y) <= fabs(x) ? dd_atan(fabs(y), fabs(x))
                                            : dd_add_scaled(HALF_PI, dd_atan(fabs(x), fabs(y)), -1);
    if (signbit(x))
        angle = dd_add_scaled(dd_add(HALF_PI, HALF_PI), angle, -1);
    return copysign(angle.high, y);
}
