// Taylor series, whose leading terms are kept as sums of two doubles (Dekker, 1971).
#include "physics/script/elementary.h"

#include <math.h>
#include <stdbool.h>

typedef struct {
    double high, low;
} Wide;

static const Wide LN_2 = {0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56};
static const Wide HALF_PI = {0x1.921fb54442d18p0, 0x1.1a62633145c07p-54};
static const double REST_OF_HALF_PI = -0x1.f1976b7ed8fbcp-110;

static Wide exact_sum(double a, double b) {
    double sum = a + b, from_b = sum - a;
    return (Wide){sum, (a - (sum - from_b)) + (b - from_b)};
}

static Wide halves(double x) {
    double spread = x * (0x1p27 + 1), high = spread - (spread - x);
    return (Wide){high, x - high};
}

static Wide exact_product(double a, double b) {
    Wide p = halves(a), q = halves(b);
    double product = a * b;
    return (Wide){product,
                  p.high * q.high - product + p.high * q.low + p.low * q.high + p.low * q.low};
}

static Wide wide(double x) { return (Wide){x, 0}; }

static Wide add(Wide a, Wide b) {
    Wide sum = exact_sum(a.high, b.high);
    return exact_sum(sum.high, sum.low + (a.low + b.low));
}

static Wide times(Wide a, Wide b) {
    Wide product = exact_product(a.high, b.high);
    return exact_sum(product.high, product.low + (a.high * b.low + a.low * b.high));
}

static Wide add_scaled(Wide a, Wide b, double scale) { return add(a, times(b, wide(scale))); }

static Wide over(Wide a, Wide b) {
    double guess = a.high / b.high;
    return exact_sum(guess, add_scaled(a, b, -guess).high / b.high);
}

static double wide_exp(Wide x) {
    double doublings = floor(x.high / LN_2.high + 0.5), tail = 1;
    Wide rest = add_scaled(x, LN_2, -doublings), square = times(rest, rest);
    for (int term = 16; term > 3; term--)
        tail = 1 + rest.high / term * tail;
    Wide sum = add(add_scaled(rest, square, 0.5), wide(square.high * rest.high / 6 * tail));
    return ldexp(add(wide(1), sum).high, (int)doublings);
}

// z + sign z^3 / 3 + z^5 / 5 + ...: artanh for a sign of 1, and arctan for -1.
static Wide odd_series(Wide z, double sign, int last_power) {
    Wide square = times(times(z, z), wide(sign));
    double tail = 0;
    for (int power = last_power; power > 3; power -= 2)
        tail = (tail + 1.0 / power) * square.high;
    return add(z, times(times(z, square), add(over(wide(1), wide(3)), wide(tail))));
}

static Wide wide_log(double x) {
    int exponent;
    double mantissa = frexp(x, &exponent);
    if (mantissa < 0.7071) {
        mantissa *= 2;
        exponent--;
    }
    Wide z = over(wide(mantissa - 1), exact_sum(mantissa, 1));
    return add_scaled(times(LN_2, wide(exponent)), odd_series(z, 1, 27), 2);
}

static bool has_finite_log(double x) { return x > 0 && isfinite(x); }

double elementary_exp(double x) {
    return fabs(x) < 800 ? wide_exp(wide(x)) : x > 0 ? INFINITY : x < 0 ? 0 : x;
}

double elementary_log(double x) {
    return has_finite_log(x) ? wide_log(x).high : x == 0 ? -INFINITY : x < 0 ? NAN : x;
}

double elementary_log_to_base(double x, double base) {
    return has_finite_log(x) && has_finite_log(base) && base != 1
               ? over(wide_log(x), wide_log(base)).high
               : elementary_log(x) / elementary_log(base);
}

double elementary_pow(double base, double exponent) {
    if (exponent == 0 || base == 1)
        return 1;
    if (base < 0 && isfinite(base) && floor(exponent) != exponent)
        return NAN;
    if (exponent == 0.5 && base > 0)
        return sqrt(base);
    double sign = signbit(base) && fabs(fmod(exponent, 2)) == 1 ? -1 : 1, size = fabs(base);
    if (size == 1)
        return sign;
    Wide log = has_finite_log(size) ? wide_log(size) : wide(elementary_log(size));
    double rough = log.high * exponent;
    return sign *
           (fabs(rough) < 800 ? wide_exp(times(log, wide(exponent))) : elementary_exp(rough));
}

SinCos elementary_sin_cos(double radians) {
    if (!isfinite(radians) || radians == 0)
        return (SinCos){radians * 0, radians * 0 + 1};
    if (fabs(radians) > 1e14) // where doubles are already a degree apart
        radians = fmod(radians, 4 * HALF_PI.high);
    double quarters = floor(radians / HALF_PI.high + 0.5), sin_tail = 1, cos_tail = 1;
    Wide x = add(wide(radians), exact_product(-quarters, HALF_PI.high));
    x = add(add(x, exact_product(-quarters, HALF_PI.low)), wide(-quarters * REST_OF_HALF_PI));
    Wide square = times(x, x);
    for (int power = 20; power > 2; power -= 2) {
        sin_tail = 1 - square.high / (power * (power + 1)) * sin_tail;
        cos_tail = 1 - square.high / ((power + 1) * (power + 2)) * cos_tail;
    }
    double sin = add_scaled(x, times(x, square), -sin_tail / 6).high;
    double cos =
        add_scaled(add_scaled(wide(1), square, -0.5), times(square, square), cos_tail / 24).high;
    const SinCos by_quadrant[] = {{sin, cos}, {cos, -sin}, {-sin, -cos}, {-cos, sin}};
    return by_quadrant[(long long)quarters & 3];
}

// Of small / large, which is from 0 to 1.
static Wide wide_atan(double small, double large) {
    double rough = small == 0 ? 0 : small == large ? 1 : small / large;
    if (rough < 1e-10)
        return wide(rough);
    int exponent = 0;
    double mantissa = rough == 1 ? 1 : frexp(large, &exponent);
    Wide ratio = rough == 1 ? wide(1) : over(wide(ldexp(small, -exponent)), wide(mantissa));
    if (rough < 0.4142)
        return odd_series(ratio, -1, 47);
    Wide from_diagonal = over(add(ratio, wide(-1)), add(ratio, wide(1)));
    return add_scaled(odd_series(from_diagonal, -1, 47), HALF_PI, 0.5);
}

double elementary_atan2(double y, double x) {
    if (isnan(x) || isnan(y))
        return NAN;
    Wide angle = fabs(y) <= fabs(x) ? wide_atan(fabs(y), fabs(x))
                                    : add_scaled(HALF_PI, wide_atan(fabs(x), fabs(y)), -1);
    if (signbit(x))
        angle = add_scaled(add(HALF_PI, HALF_PI), angle, -1);
    return copysign(angle.high, y);
}
