// Resampling of a table whose bodies were each logged at their own times, as by separate sensors.
#pragma once

#include "io/trajectory/raw_trajectory.h"

// A body that a snapshot lacks is absent only if one of its own samples was due by then. Otherwise
// this adds a row for it, interpolated linearly. Other formats are left as they are.
bool resample_table(RawTrajectory *raw, Error *error);
