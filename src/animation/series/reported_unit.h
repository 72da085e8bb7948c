// The unit that a chart or its table reports values in: the user's, or else the run's.
#pragma once

#include "animation/series/quantity.h"
#include "draw/axis_unit.h"
#include "run/run.h"

// A simulated run's penetration is in millimetres.
#define MILLIMETRES_PER_METRE 1000

typedef struct {
    AxisUnit base; // its size is in the run's own unit; its name is "" if it is not known
    bool is_given; // by the user, so it takes no prefix
} ReportedUnit;

ReportedUnit reported_unit(const RunDesc *desc, const Quantity *quantity);

// The clock's unit has no name if it counts steps or frames.
ReportedUnit reported_time_unit(const RunDesc *desc);

// Beside a run in another unit, neither can be claimed for the axis.
void reported_unit_intersect(ReportedUnit *unit, const ReportedUnit *other);

// The unit of an axis's ticks, with its size in the reported one. It has a prefix or a power of
// ten only if the axis is linear and its title is ours to write.
AxisUnit reported_unit_for_axis(const ReportedUnit *unit, double max_magnitude, bool is_plain);
