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

static void append_power(const char *sign, int exponent, char text[TICK_TEXT_BYTES]) {
    static const char *const superscripts[] = {"⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"};
    int size = abs(exponent);
    size_t used = strlen(text);
    snprintf(text + used, TICK_TEXT_BYTES - used, "%s10%s%s%s%s", sign, exponent < 0 ? "⁻" : "",
             size >= 100 ? superscripts[size / 100 % 10] : "",
             size >= 10 ? superscripts[size / 10 % 10] : "", superscripts[size % 10]);
}

void ticks_append_power(int exponent, char text[TICK_TEXT_BYTES]) {
    append_power("×", exponent, text);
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

// Bit d of `digits` puts a tick at d times each decade whose exponent is a multiple of `stride`.
static int list_log_ticks(const Ticks *ticks, unsigned digits, int stride, double *values,
                          int max) {
    int count = 0, last = ticks_exponent(ticks->high);
    for (int exponent = ticks_exponent(ticks->low); exponent <= last; exponent++)
        for (int digit = 1; digit < 10 && exponent % stride == 0 && count < max; digit++) {
            if (!(digits >> digit & 1))
                continue;
            values[count] = times_power_of_ten(digit, exponent);
            count += values[count] >= ticks->low * (1 - 1e-9) &&
                     values[count] <= ticks->high * (1 + 1e-9);
        }
    return count;
}

Ticks ticks_choose_log(double low, double high, double target_steps) {
    enum { DECADES = 1 << 1, ONE_TWO_FIVE = 1 << 1 | 1 << 2 | 1 << 5, ALL_DIGITS = 0x3fe };
    bool is_valid = low > 0 && low < high;
    Ticks ticks = {is_valid ? scalar_clamp(low, 1e-300, 1e299) : 1};
    ticks.high = is_valid ? scalar_clamp(high, ticks.low * (1 + 1e-6), 1e300) : 10;
    double decades = log10(ticks.high) - log10(ticks.low);
    target_steps = scalar_clamp(target_steps, 1, 12);
    int stride = decades <= target_steps       ? 1
                 : decades <= 2 * target_steps ? 2
                 : decades <= 3 * target_steps ? 3
                                               : (int)ticks_round_up(decades / target_steps);
    ticks.count = list_log_ticks(&ticks, DECADES, stride, ticks.values, MAX_TICKS);
    // A single tick gives no scale.
    if (ticks.count < 2 && stride > 1 && target_steps < 12)
        return ticks_choose_log(low, high, 1.5 * target_steps);
    bool is_short = ticks.count < 2 || (ticks.count == 2 && 3 * decades <= target_steps);
    if (is_short)
        ticks.count = list_log_ticks(&ticks, ONE_TWO_FIVE, 1, ticks.values, MAX_TICKS);
    if (ticks.count < 2)
        return ticks_choose(ticks.low, ticks.high, target_steps, false);
    ticks.minor_count = list_log_ticks(&ticks, stride == 1 ? ALL_DIGITS : DECADES,
                                       decades < MAX_MINOR_TICKS / 2.0 ? 1 : stride,
                                       ticks.minor_values, MAX_MINOR_TICKS);
    bool is_plain = is_short || (ticks.values[0] > 0.009 && ticks.values[ticks.count - 1] < 1001);
    for (int i = 0; i < ticks.count; i++)
        if (is_plain)
            ticks_format(ticks.values[i], ticks.values[i], ticks.values[i], ticks.labels[i]);
        else
            append_power("", ticks_exponent(ticks.values[i]), ticks.labels[i]);
    return ticks;
}
