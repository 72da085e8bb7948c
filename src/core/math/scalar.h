// Functions of doubles that give the same bits on every machine.
//
// The C library's sin, exp and pow differ between versions and processors, so whatever reaches a
// keyframe or a pixel uses these, which need only + - * / and are good to about 1e-15.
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
