#include "core/math/scalar.h"

#include <math.h>

#define LN_2 0.69314718055994530942

SinCos scalar_sin_cos_turns(double turns) {
    double quarters = 4 * (turns - floor(turns));
    if (fabs(turns) < 0.125)
        quarters = 4 * turns; // keeps the digits of a small negative angle
    double quadrant = floor(quarters + 0.5);
    double x = (quarters - quadrant) * (PI / 2), square = x * x;
    // Taylor series, nested. With |x| <= pi/4 the first term left out is below 1e-17.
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
    if (quadrant == 1)
        return (SinCos){cos, -sin};
    if (quadrant == 2)
        return (SinCos){-sin, -cos};
    return quadrant == 3 ? (SinCos){-cos, sin} : (SinCos){sin, cos};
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
    double mantissa = frexp(x, &exponent);
    if (mantissa < 0.7071) {
        mantissa *= 2;
        exponent--;
    }
    // ln m = 2 artanh((m - 1) / (m + 1))
    double z = (mantissa - 1) / (mantissa + 1), sum = 0;
    for (int power = 21; power >= 1; power -= 2)
        sum = sum * z * z + 1.0 / power;
    return 2 * z * sum + exponent * LN_2;
}

static double exponential(double x) {
    double doublings = floor(x / LN_2 + 0.5), rest = x - doublings * LN_2, sum = 1;
    for (int term = 14; term >= 1; term--)
        sum = 1 + rest / term * sum;
    return ldexp(sum, (int)doublings);
}

double scalar_pow(double base, double exponent) {
    return base > 0 ? exponential(exponent * scalar_log(base)) : 0;
}
