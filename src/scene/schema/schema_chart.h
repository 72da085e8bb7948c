// The keys of overlay.chart and of units.
#pragma once

#include "scene/fields/fields.h"

extern const FieldTable CHART_TABLE, UNITS_TABLE;

// Indexed by LogAxes, and ended by NULL.
extern const char *const LOG_AXES_NAMES[];

// For an Overlay: its keys for insets and for bodies do not clash.
bool check_overlay(const void *value, const JsonLocation *location, Error *error);
