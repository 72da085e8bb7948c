// Parsing and conversion of the units in column names.
#pragma once

#include "io/trajectory/string_view.h"

// Splits "x (mm)" or "x [mm]". "c_q[1]" and "x(t)" have no unit.
StringView unit_split_bracketed(StringView name, StringView *unit);

// Splits "time_ms" or "x/m", if the end is a unit that `is_unit` knows. Otherwise `unit` is empty.
StringView unit_split_suffixed(StringView name, bool (*is_unit)(StringView), StringView *unit);

// Splits "yaw_deg" or "yawdeg" likewise.
StringView unit_split_angle(StringView name, StringView *unit);

bool unit_is_time(StringView unit);
bool unit_is_length(StringView unit);

// 0 if the unit is not known.
double unit_seconds(StringView unit);
double unit_metres(StringView unit);
double unit_radians(StringView unit);

// The usual spelling of a unit of length, or NULL if it is not known.
const char *unit_length_symbol(StringView unit);

// The usual spelling of a unit of time, or NULL if it is not known.
const char *unit_time_symbol(StringView unit);

// Whether two units are spelt alike, in any letter case but for the prefixes mega and milli.
bool unit_equals(StringView a, StringView b);

typedef struct {
    StringView amount, time; // `time` is empty if the unit is no rate
} UnitRate;

// Splits such as "mm/s", "mm s^-1", "ms-1" or "mph".
UnitRate unit_split_rate(StringView unit);

// The factor from a unit such as "deg/s" or "rpm" to radians a second, or 0 if it is not known.
double unit_spin_factor(StringView unit);

// If a number is a Unix time from 2001 to 2096 in s, ms, us or ns, the seconds in that unit; or 0.
double unix_time_unit(double timestamp);
