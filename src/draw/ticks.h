// Tick placement on "nice numbers" (1, 2 or 5 times a power of ten), and tick label formatting.
#pragma once

#include <stdbool.h>

enum { MAX_TICKS = 24, MAX_MINOR_TICKS = 128, TICK_TEXT_BYTES = 40 };

typedef struct {
    double low, high; // the axis's ends
    double step;      // 1, 2 or 5 times a power of ten; 0 for logarithmic ticks
    int count, minor_count;
    double values[MAX_TICKS], minor_values[MAX_MINOR_TICKS];
    char labels[MAX_TICKS][TICK_TEXT_BYTES];
} Ticks;

// About `target_steps` steps over the range, which may be empty. With `extend` the ends move out to
// ticks.
Ticks ticks_choose(double low, double high, double target_steps, bool extend);

// For a logarithmic axis over positive numbers: at decades, or at 1, 2 and 5 times them if it is
// short, with minor ticks between.
Ticks ticks_choose_log(double low, double high, double target_steps);

// A number's exponent in scientific notation, and its inverse.
int ticks_exponent(double value);
double ticks_power_of_ten(int exponent);

// Whether numbers of that order need scientific notation.
bool ticks_need_power(int exponent);

// Appends, for example, "×10⁻⁹".
void ticks_append_power(int exponent, char text[TICK_TEXT_BYTES]);

// The largest power of ten that is at most `value`, which is positive.
double ticks_decade(double value);

// The smallest nice number that is at least `min`, which is positive.
double ticks_round_up(double min);

// With the digits that tell multiples of `step` apart, and a true minus sign. Numbers on an axis
// that reaches `max_magnitude` take a power of ten if that is very large or small.
void ticks_format(double value, double step, double max_magnitude, char text[TICK_TEXT_BYTES]);
