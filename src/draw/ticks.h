// Round numbers along an axis, and numbers as a figure writes them.
#pragma once

#include <stdbool.h>

enum { MAX_TICKS = 24, TICK_TEXT_BYTES = 40 };

typedef struct {
    double low, high; // the axis's ends
    double step;      // 1, 2 or 5 times a power of ten
    int count;
    double values[MAX_TICKS];
    char labels[MAX_TICKS][TICK_TEXT_BYTES];
} Ticks;

// About `wanted` steps over the range, which may be empty. With `widen` the ends move out to ticks.
Ticks ticks_choose(double low, double high, double wanted, bool widen);

// The power of ten that a number has in scientific notation, and the way back.
int ticks_exponent(double value);
double ticks_power_of_ten(int exponent);

// Whether numbers of that order are too long to write out.
bool ticks_need_power(int exponent);

// Adds such as "×10⁻⁹".
void ticks_append_power(int exponent, char text[TICK_TEXT_BYTES]);

// The greatest power of ten that is no more than this, which is above 0.
double ticks_decade(double value);

// The least of 1, 2 and 5 times a power of ten that is no less than this, which is above 0.
double ticks_round_up(double least);

// With the digits that tell multiples of `step` apart, and a true minus sign. Numbers on an axis
// that reaches `greatest` take a power of ten if that is very large or small.
void ticks_format(double value, double step, double greatest, char text[TICK_TEXT_BYTES]);
