// Tables of units of time and length.
#include "io/trajectory/units.h"

#include "core/math/scalar.h"
#include "io/trajectory/decimal.h"

static const struct {
    const char *symbol, *names;
    double seconds;
} TIME_UNITS[] = {
    {"fs", "fs|femtosecond|femtoseconds", 1e-15},
    {"ps", "ps|picosecond|picoseconds", 1e-12},
    {"ns", "ns|nsec|nanosecond|nanoseconds", 1e-9},
    {"\u00b5s", "us|\u00b5s|\u03bcs|usec|microsecond|microseconds", 1e-6},
    {"ms", "ms|msec|millis|millisecond|milliseconds", 1e-3},
    {"s", "s|sec|secs|second|seconds", 1},
    {"min", "min|mins|minute|minutes", 60},
    {"h", "h|hr|hrs|hour|hours", 3600},
    {"d", "d|day|days", 86400},
    {"yr", "yr|year|years", 365.25 * 86400},
};

// Pixels have no size.
static const struct {
    const char *symbol, *names;
    double metres;
} LENGTH_UNITS[] = {
    {"m", "m|metre|metres|meter|meters", 1},
    {"km", "km|kilometres|kilometers", 1e3},
    {"cm", "cm|centimetres|centimeters", 1e-2},
    {"mm", "mm|millimetres|millimeters", 1e-3},
    {"Mm", "megametres|megameters", 1e6},
    {"\u00b5m", "um|\u00b5m|\u03bcm|micron|microns|micrometres|micrometers", 1e-6},
    {"nm", "nm|nanometres|nanometers", 1e-9},
    {"\u00c5", "\u00c5|\u212b|ang|angstrom|angstroms", 1e-10},
    {"bohr", "bohr|atomic_unit", 5.29177210903e-11},
    {"mi", "mi|miles", 1609.344},
    {"ft", "ft|feet", 0.3048},
    {"in", "inch|inches", 0.0254},
    {"px", "px|pixel|pixels", 0},
    {"au", "au", 0}, // astronomical or atomic
};

static int find_time(StringView unit) {
    for (size_t i = 0; i < COUNT_OF(TIME_UNITS); i++)
        if (sv_index_in(unit, TIME_UNITS[i].names) >= 0)
            return (int)i;
    return -1;
}

bool unit_is_time(StringView unit) { return find_time(unit) >= 0; }

double unit_seconds(StringView unit) {
    int found = find_time(unit);
    return found < 0 ? 0 : TIME_UNITS[found].seconds;
}

const char *unit_time_symbol(StringView unit) {
    int found = find_time(unit);
    return found < 0 ? NULL : TIME_UNITS[found].symbol;
}

// A symbol in its exact case goes first, which tells Mm from mm.
static int find_length(StringView unit) {
    for (size_t i = 0; i < COUNT_OF(LENGTH_UNITS); i++)
        if (sv_equals(unit, LENGTH_UNITS[i].symbol) &&
            memcmp(unit.at, LENGTH_UNITS[i].symbol, unit.length) == 0)
            return (int)i;
    for (size_t i = 0; i < COUNT_OF(LENGTH_UNITS); i++)
        if (sv_index_in(unit, LENGTH_UNITS[i].names) >= 0)
            return (int)i;
    return -1;
}

// In such as "x_in", that is more likely a word.
bool unit_is_length(StringView unit) { return find_length(unit) >= 0 && !sv_equals(unit, "in"); }

double unit_metres(StringView unit) {
    int found = find_length(unit);
    return found < 0 ? 0 : LENGTH_UNITS[found].metres;
}

const char *unit_length_symbol(StringView unit) {
    int found = find_length(unit);
    return found < 0 ? NULL : LENGTH_UNITS[found].symbol;
}

bool unit_equals(StringView a, StringView b) {
    return a.length == b.length && strncasecmp(a.at, b.at, a.length) == 0 &&
           unit_metres(a) == unit_metres(b);
}

UnitRate unit_split_rate(StringView unit) {
    static char names[][3] = {"m", "s", "km", "h", "mi", "h"};
    int whole = sv_index_in(unit, "mps|kph|mph");
    if (whole >= 0)
        return (UnitRate){sv_from(names[2 * (size_t)whole]), sv_from(names[2 * whole + 1])};
    StringView amount = {unit.at, 0};
    while (amount.length < unit.length && !strchr("/ .*", unit.at[amount.length]))
        amount.length++;
    StringView rest = sv_trim(sv_skip(unit, amount.length));
    if (rest.length && *rest.at == '/')
        return (UnitRate){amount, sv_trim(sv_skip(rest, 1))};
    bool is_joined = !rest.length; // as in "ms-1"
    rest = is_joined ? unit : sv_skip(rest, strchr(".*", *rest.at) != NULL);
    for (StringView time = {rest.at, 1}; time.length < rest.length; time.length++) {
        if (sv_index_in(sv_skip(rest, time.length), "^-1|-1|\u207b\u00b9") < 0)
            continue;
        amount.length = is_joined ? time.length - 1 : amount.length;
        return (UnitRate){amount, sv_skip(time, is_joined ? amount.length : 0)};
    }
    return (UnitRate){amount, {unit.at, 0}};
}

double unit_radians(StringView unit) {
    return sv_index_in(unit, "rad|radian|radians|1") >= 0                    ? 1
           : sv_index_in(unit, "deg|degs|degree|degrees|\u00b0|\u00ba") >= 0 ? PI / 180
           : sv_equals(unit, "rev")                                          ? 2 * PI
                                                                             : 0;
}

StringView unit_split_angle(StringView name, StringView *unit) {
    size_t start = name.length ? 1 : 0;
    while (start < name.length &&
           (is_digit(name.at[start]) || unit_radians(sv_skip(name, start)) == 0))
        start++;
    *unit = sv_skip(name, start);
    return (StringView){name.at, start};
}

double unit_spin_factor(StringView unit) {
    UnitRate rate = unit_split_rate(unit);
    StringView angle = rate.amount;
    double seconds = unit_seconds(rate.time);
    double radians = angle.length ? unit_radians(angle) : 1;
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
