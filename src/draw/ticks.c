#include "draw/ticks.h"

#include "core/math/scalar.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Through text, which is exact where a logarithm is not.
int ticks_exponent(double value) {
    char text[32];
    snprintf(text, sizeof text, "%.9e", value);
    const char *exponent = strchr(text, 'e');
    return exponent ? (int)strtol(exponent + 1, NULL, 10) : 0;
}

static double times_power_of_ten(int digit, int exponent) {
    char text[32];
    snprintf(text, sizeof text, "%de%d", digit, exponent);
    return strtod(text, NULL);
}

double ticks_power_of_ten(int exponent) { return times_power_of_ten(1, exponent); }

bool ticks_need_power(int exponent) { return exponent >= 6 || exponent <= -4; }

double ticks_decade(double value) { return times_power_of_ten(1, ticks_exponent(value)); }

double ticks_round_up(double min) {
    int exponent = ticks_exponent(min);
    static const int digits[] = {1, 2, 5};
    for (int i = 0; i < 3; i++)
        if (times_power_of_ten(digits[i], exponent) >= min * (1 - 1e-9))
            return times_power_of_ten(digits[i], exponent);
    return times_power_of_ten(1, exponent + 1);
}

void ticks_append_power(int exponent, char text[TICK_TEXT_BYTES]) {
    static const char *const superscripts[] = {"⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"};
    int size = abs(exponent);
    size_t used = strlen(text);
    snprintf(text + used, TICK_TEXT_BYTES - used, "×10%s%s%s%s", exponent < 0 ? "⁻" : "",
             size >= 100 ? superscripts[size / 100 % 10] : "",
             size >= 10 ? superscripts[size / 10 % 10] : "", superscripts[size % 10]);
}

void ticks_format(double value, double step, double max_magnitude, char text[TICK_TEXT_BYTES]) {
    int power = ticks_exponent(max_magnitude);
    power = ticks_need_power(power) ? power : 0;
    int decimals = (int)scalar_clamp(power - ticks_exponent(step), 0, 12);
    bool is_zero = fabs(value) < step * 1e-6;
    snprintf(text, TICK_TEXT_BYTES, "%s%.*f", value < 0 && !is_zero ? "−" : "",
             is_zero && power ? 0 : decimals, fabs(value) / times_power_of_ten(1, power));
    if (power && !is_zero)
        ticks_append_power(power, text);
}

Ticks ticks_choose(double low, double high, double target_steps, bool extend) {
    const double limit = 1e300;
    low = low <= high ? scalar_clamp(low, -limit, limit) : 0;
    high = low <= high ? scalar_clamp(high, -limit, limit) : 0;
    double size = scalar_max(fabs(low), fabs(high));
    if (size < 1 / limit) {
        low = 0;
        high = 1;
    } else if (high - low <= 1e-9 * size) {
        low -= size / 10;
        high += size / 10;
    }
    Ticks ticks = {low, high, ticks_round_up((high - low) / scalar_clamp(target_steps, 1, 16))};
    const double tolerance = 1e-6;
    double first =
        extend ? floor(low / ticks.step + tolerance) : ceil(low / ticks.step - tolerance);
    double last =
        extend ? ceil(high / ticks.step - tolerance) : floor(high / ticks.step + tolerance);
    // A single tick gives no scale.
    if (last <= first && target_steps < 16)
        return ticks_choose(low, high, scalar_max(target_steps, 1) * 1.5, extend);
    if (extend) {
        ticks.low = first * ticks.step;
        ticks.high = last * ticks.step;
    }
    size = scalar_max(fabs(first), fabs(last)) * ticks.step;
    for (; ticks.count < MAX_TICKS && first + ticks.count <= last; ticks.count++) {
        ticks.values[ticks.count] = (first + ticks.count) * ticks.step;
        ticks_format(ticks.values[ticks.count], ticks.step, size, ticks.labels[ticks.count]);
    }
    return ticks;
}
