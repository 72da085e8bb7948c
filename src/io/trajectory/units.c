// Tables of units of time and length.
#include "io/trajectory/units.h"

#include "core/math/scalar.h"
#include "io/trajectory/decimal.h"

static const struct {
    const char *names;
    double seconds;
} TIME_UNITS[] = {
    {"fs", 1e-15},
    {"ps", 1e-12},
    {"ns|nsec|nanoseconds", 1e-9},
    {"us|\u00b5s|\u03bcs|usec|microseconds", 1e-6},
    {"ms|msec|millis|milliseconds", 1e-3},
    {"s|sec|secs|second|seconds", 1},
    {"min|mins|minutes", 60},
    {"h|hr|hrs|hours", 3600},
    {"d|day|days", 86400},
    {"yr|year|years", 365.25 * 86400},
};

// Pixels have no size.
static const struct {
    const char *symbol, *names;
    double metres;
} LENGTH_UNITS[] = {
    {"m", "m|metre|metres|meter|meters", 1},
    {"km", "km", 1e3},
    {"cm", "cm", 1e-2},
    {"mm", "mm", 1e-3},
    {"\u00b5m", "um|\u00b5m|\u03bcm|micron|microns", 1e-6},
    {"nm", "nm", 1e-9},
    {"\u00c5", "\u00c5|\u212b|ang|angstrom|angstroms", 1e-10},
    {"bohr", "bohr|atomic_unit", 5.29177210903e-11},
    {"ft", "ft|feet", 0.3048},
    {"in", "inch|inches", 0.0254},
    {"px", "px|pixel|pixels", 0},
    {"au", "au", 0}, // astronomical or atomic
};

double unit_seconds(StringView unit) {
    for (size_t i = 0; i < COUNT_OF(TIME_UNITS); i++)
        if (sv_index_in(unit, TIME_UNITS[i].names) >= 0)
            return TIME_UNITS[i].seconds;
    return 0;
}

bool unit_is_time(StringView unit) { return unit_seconds(unit) > 0; }

static int find_length(StringView unit) {
    for (size_t i = 0; i < COUNT_OF(LENGTH_UNITS); i++)
        if (sv_index_in(unit, LENGTH_UNITS[i].names) >= 0)
            return (int)i;
    return -1;
}

bool unit_is_length(StringView unit) { return find_length(unit) >= 0; }

double unit_metres(StringView unit) {
    int found = find_length(unit);
    return found < 0 ? 0 : LENGTH_UNITS[found].metres;
}

const char *unit_length_symbol(StringView unit) {
    int found = find_length(unit);
    return found < 0 ? NULL : LENGTH_UNITS[found].symbol;
}

// Splits "mm/s", "mm s^-1" or "mm.s-1". Returns the seconds in its unit of time, or 0.
static double split_rate(StringView unit, StringView *amount) {
    *amount = (StringView){unit.at, 0};
    while (amount->length < unit.length && !strchr("/ .*", unit.at[amount->length]))
        amount->length++;
    StringView rest = sv_trim(sv_skip(unit, amount->length));
    if (rest.length && *rest.at == '/')
        return unit_seconds(sv_trim(sv_skip(rest, 1)));
    rest = sv_skip(rest, rest.length && strchr(".*", *rest.at));
    for (StringView time = {rest.at, 0}; time.length < rest.length; time.length++)
        if (sv_index_in(sv_skip(rest, time.length), "^-1|-1|\u207b\u00b9") >= 0)
            return unit_seconds(time);
    return 0;
}

double unit_speed_factor(StringView unit, StringView length) {
    StringView amount;
    double seconds = split_rate(unit, &amount);
    bool is_same =
        amount.length == length.length && strncasecmp(amount.at, length.at, length.length) == 0;
    if (seconds == 0 || is_same)
        return seconds == 0 ? 0 : 1 / seconds;
    return unit_metres(length) > 0 ? unit_metres(amount) / unit_metres(length) / seconds : 0;
}

double unit_spin_factor(StringView unit) {
    StringView angle;
    double seconds = split_rate(unit, &angle);
    double radians = sv_index_in(angle, "rad|radians|1") >= 0        ? 1
                     : sv_index_in(angle, "deg|degrees|\u00b0") >= 0 ? PI / 180
                     : sv_equals(angle, "rev")                       ? 2 * PI
                                                                     : 0;
    return sv_equals(unit, "rpm") ? PI / 30 : seconds > 0 ? radians / seconds : 0;
}

StringView unit_split_bracketed(StringView name, StringView *unit) {
    name = sv_trim(name);
    *unit = (StringView){name.at, 0};
    char last = (char)(name.length ? name.at[name.length - 1] : ' ');
    char *open =
        last == ')' || last == ']' ? memchr(name.at, last == ')' ? '(' : '[', name.length) : NULL;
    StringView inside = {open ? open + 1 : name.at,
                         open ? name.length - (size_t)(open - name.at) - 2 : 0};
    if (!open || open == name.at || decimal_is_number(inside))
        return name;
    *unit = sv_equals(inside, "t") ? *unit : sv_trim(inside);
    return sv_trim((StringView){name.at, (size_t)(open - name.at)});
}

StringView unit_split_suffixed(StringView name, bool (*is_unit)(StringView), StringView *unit) {
    size_t start = name.length;
    while (start && !strchr("_/ ", name.at[start - 1]))
        start--;
    bool has_unit = start > 1 && is_unit(sv_skip(name, start));
    *unit = sv_skip(name, has_unit ? start : name.length);
    return has_unit ? (StringView){name.at, start - 1} : name;
}

double unix_time_unit(double timestamp) {
    static const double units[] = {1, 1e-3, 1e-6, 1e-9};
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (timestamp * units[i] > 1e9 && timestamp * units[i] < 4e9)
            return units[i];
    return 0;
}
