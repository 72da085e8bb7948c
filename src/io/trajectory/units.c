#include "io/trajectory/units.h"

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

static double seconds_or_zero(StringView unit) {
    for (size_t i = 0; i < COUNT_OF(TIME_UNITS); i++)
        if (word_rank(unit, TIME_UNITS[i].names) >= 0)
            return TIME_UNITS[i].seconds;
    return 0;
}

bool unit_is_time(StringView unit) { return seconds_or_zero(unit) > 0; }

double unit_seconds(StringView unit) { return unit_is_time(unit) ? seconds_or_zero(unit) : 1; }

bool unit_is_length(StringView unit) {
    return word_rank(unit, "m|km|cm|mm|um|\u00b5m|\u03bcm|nm|px|au|ft") >= 0;
}

StringView unit_split_bracketed(StringView name, StringView *unit) {
    name = word_trim(name);
    *unit = (StringView){name.at, 0};
    char last = (char)(name.length ? name.at[name.length - 1] : ' ');
    char *open =
        last == ')' || last == ']' ? memchr(name.at, last == ')' ? '(' : '[', name.length) : NULL;
    StringView inside = {open ? open + 1 : name.at,
                         open ? name.length - (size_t)(open - name.at) - 2 : 0};
    if (!open || open == name.at || decimal_is_number(inside))
        return name;
    *unit = word_is(inside, "t") ? *unit : word_trim(inside);
    return word_trim((StringView){name.at, (size_t)(open - name.at)});
}

StringView unit_split_suffixed(StringView name, bool (*is_unit)(StringView), StringView *unit) {
    size_t start = name.length;
    while (start && !strchr("_/ ", name.at[start - 1]))
        start--;
    bool has_unit = start > 1 && is_unit(word_after(name, start));
    *unit = word_after(name, has_unit ? start : name.length);
    return has_unit ? (StringView){name.at, start - 1} : name;
}
