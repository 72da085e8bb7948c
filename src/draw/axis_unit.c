#include "draw/axis_unit.h"

#include "core/base/memory.h"
#include "core/base/text.h"
#include "draw/ticks.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

// Each is a thousand times the one before.
static const char *const PREFIXES[] = {"f", "p", "n", "µ", "m", "", "k", "M", "G", "T", "P"};
enum { NO_PREFIX = 5 };

static bool use_si_prefix(const char *base, int exponent, AxisUnit *unit) {
    bool is_milli = strcmp(base, "mm") == 0;
    if (!is_milli && strcmp(base, "J") != 0 && strcmp(base, "m") != 0 && strcmp(base, "m/s") != 0)
        return false;
    int thousands = exponent >= -2 && exponent < 4 ? 0 : (int)floor(exponent / 3.0);
    int index = NO_PREFIX - is_milli + thousands;
    if (index < 0 || index >= (int)COUNT_OF(PREFIXES))
        return false;
    unit->size = ticks_power_of_ten(3 * thousands);
    snprintf(unit->name, sizeof unit->name, "%s%s", PREFIXES[index], base + is_milli);
    return true;
}

AxisUnit axis_unit_choose(const char *base, double max_magnitude) {
    AxisUnit unit = {1};
    int exponent = isnormal(max_magnitude) ? ticks_exponent(max_magnitude) : 0;
    if (base && use_si_prefix(base, exponent, &unit))
        return unit;
    char power[TICK_TEXT_BYTES] = "";
    if (ticks_need_power(exponent)) {
        unit.size = ticks_power_of_ten(exponent);
        ticks_append_power(exponent, power);
    }
    snprintf(unit.name, sizeof unit.name, "%.20s%s%s", power, *power && base ? " " : "",
             base ? base : "");
    return unit;
}

char *axis_unit_label(const char *name, AxisUnit unit) {
    return *unit.name ? text_format("%s (%s)", name, unit.name) : text_format("%s", name);
}
