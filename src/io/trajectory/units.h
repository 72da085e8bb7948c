// The units that a column's name may carry.
#pragma once

#include "io/trajectory/string_view.h"

// Splits "x (mm)" or "x [mm]". "c_q[1]" and "x(t)" have no unit.
StringView unit_split_bracketed(StringView name, StringView *unit);

// Splits "time_ms" or "x/m", if the end is a unit that `is_unit` knows. Otherwise `unit` is empty.
StringView unit_split_suffixed(StringView name, bool (*is_unit)(StringView), StringView *unit);

bool unit_is_time(StringView unit);
bool unit_is_length(StringView unit);

// One that is not known counts as a second.
double unit_seconds(StringView unit);
