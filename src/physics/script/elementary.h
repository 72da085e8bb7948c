// The C library's functions, with the same bits on every machine.
//
// Unlike math/scalar.h, these take any argument and are right to about the last bit, since people
// who write scripts expect 10^3 to be 1000, and log(8, 2) to be 3.
#pragma once

#include "core/math/scalar.h"

double elementary_exp(double x);
double elementary_log(double x);
double elementary_log_to_base(double x, double base);
double elementary_pow(double base, double exponent);
SinCos elementary_sin_cos(double radians);
double elementary_atan2(double y, double x);
