#include "draw/units.h"

#include "core/base/memory.h"
#include "core/base/text.h"
#include "draw/ticks.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

// Each is a thousand times the one before.
static const char *const PREFIXES[] = {"f", "p", "n", "µ", "m", "", "k", "M", "G", "T", "P"};
enum { NO_PREFIX = 5 };

static bool take_prefix(const char *own, int exponent, Unit *unit) {
    bool is_milli = strcmp(own, "mm") == 0;
    if (!is_milli && strcmp(own, "J") != 0 && strcmp(own, "m") != 0 && strcmp(own, "m/s") != 0)
        return false;
    int thousands = exponent >= -2 && exponent < 4 ? 0 : (int)floor(exponent / 3.0);
    int index = NO_PREFIX - is_milli + thousands;
    if (index < 0 || index >= (int)COUNT_OF(PREFIXES))
        return false;
    unit->size = ticks_power_of_ten(3 * thousands);
    snprintf(unit->name, sizeof unit->name, "%s%s", PREFIXES[index], own + is_milli);
    return true;
}

Unit unit_choose(const char *own, double greatest) {
    Unit unit = {1};
    int exponent = isnormal(greatest) ? ticks_exponent(greatest) : 0;
    if (own && take_prefix(own, exponent, &unit))
        return unit;
    char power[TICK_TEXT_BYTES] = "";
    if (ticks_need_power(exponent)) {
        unit.size = ticks_power_of_ten(exponent);
        ticks_append_power(exponent, power);
    }
    snprintf(unit.name, sizeof unit.name, "%.20s%s%s", power, *power && own ? " " : "",
             own ? own : "");
    return unit;
}

char *unit_label(const char *words, Unit unit) {
    return *unit.name ? text_format("%s (%s)", words, unit.name) : text_format("%s", words);
}
