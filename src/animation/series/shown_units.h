// The scene's `units`, in which axes, bars and time stamps are labelled. A unit converts the
// numbers if it has a size, or if it and the run's own are both known ones; otherwise it only names
// the run's.
#pragma once

#include "draw/axis_unit.h"
#include "run/run.h"

bool shown_units_check(const RunDesc *desc, Error *error);

// For a run that passed the check.
ShownUnits shown_units(const RunDesc *desc);

// The user's unit for a quantity whose SI unit is this, which may be NULL. Its size is 0 if the
// run's own still holds.
AxisUnit shown_units_find(const ShownUnits *shown, const char *si_unit);

// What goes before the number in a label: "t = ", "step " or "frame ".
const char *shown_time_prefix(const RunDesc *desc);
