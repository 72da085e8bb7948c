// What a pair of pictures must meet, and the measures' names.
#pragma once

#include "tools/compare/metrics.h"

typedef struct {
    const char *key;   // in JSON
    const char *label; // for people
    const char *unit;
    int decimals;
    bool higher_is_better;
} MeasureInfo;

extern const MeasureInfo MEASURE_INFO[MEASURES];

typedef enum { TOLERANCE_NONE, TOLERANCE_NOISE } Tolerance;

// Indexed by Tolerance, and ended by NULL.
extern const char *const TOLERANCE_NAMES[];

typedef struct {
    bool given[MEASURES];
    double limits[MEASURES];
    bool pixels_in_percent;
} Thresholds;

// Those given, and the tolerance's for the other measures. With none, no pixel may differ.
Thresholds thresholds_complete(Thresholds given, Tolerance tolerance);

// In the measure's own terms.
double thresholds_limit(const Thresholds *thresholds, Measure measure, const Metrics *metrics);

// Bit k is set if measure k is beyond its limit.
unsigned thresholds_broken(const Thresholds *thresholds, const Metrics *metrics);
