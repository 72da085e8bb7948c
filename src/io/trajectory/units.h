// The units that a column's name may carry.
#pragma once

#include "io/trajectory/string_view.h"

// Splits "x (mm)" or "x [mm]". "c_q[1]" and "x(t)" have no unit.
Word unit_split_bracketed(Word name, Word *unit);

// Splits "time_ms" or "x/m", if the end is a unit that `is_unit` knows. Otherwise `unit` is empty.
Word unit_split_suffixed(Word name, bool (*is_unit)(Word), Word *unit);

bool unit_is_time(Word unit);
bool unit_is_length(Word unit);

// One that is not known counts as a second.
double unit_seconds(Word unit);
