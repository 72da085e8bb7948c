// A reproducible libm: elementary functions that give the same bits on every machine.
//
// The C library's sin, exp and pow differ between versions and processors, so whatever reaches a
// keyframe or a pixel uses these, which need only + - * / and sqrt. The scalar_ functions are fast,
// and good to about 1e-15. Simulations depend on their last bits, so they never change.
#pragma once

#define PI 3.14159265358979323846

static inline double scalar_min(double a, double b) { return a < b ? a : b; }
static inline double scalar_max(double a, double b) { return a > b ? a : b; }

static inline double scalar_clamp(double x, double low, double high) {
    return scalar_min(scalar_max(x, low), high);
}

typedef struct {
    double sin, cos;
} SinCos;

// The angle is in whole turns, which makes right angles exact.
SinCos scalar_sin_cos_turns(double turns);

// From -pi to pi, and 0 at the origin.
double scalar_atan2(double y, double x);

// The natural logarithm of a positive number.
double scalar_log(double x);

// For a base of 0 or more and a positive result within the range of doubles.
double scalar_pow(double base, double exponent);

// These take any argument, as C's do, and are within about 1 ulp, at several times the cost. They
// are for scripts, whose authors expect 10^3 to be 1000, and log(8, 2) to be 3.
SinCos precise_sin_cos(double radians);
double precise_atan2(double y, double x);
double precise_exp(double x);
double precise_log(double x);
double precise_log_base(double x, double base);
double precise_pow(double base, double exponent);
