// Pass/fail thresholds on the metrics, and the metrics' names.
#pragma once

#include "tools/compare/metrics/metrics.h"

typedef struct {
    const char *key;   // in JSON
    const char *label; // for people
    const char *unit;
    int decimals;
    bool higher_is_better;
} MetricInfo;

extern const MetricInfo METRIC_INFO[METRIC_COUNT];

typedef enum { TOLERANCE_NONE, TOLERANCE_NOISE } Tolerance;

// Indexed by Tolerance, and ended by NULL.
extern const char *const TOLERANCE_NAMES[];

typedef struct {
    bool given[METRIC_COUNT];
    double limits[METRIC_COUNT];
    bool pixels_in_percent;
} Thresholds;

// Fills in the tolerance preset's thresholds where none was given. With none at all, no pixel may
// differ.
Thresholds thresholds_complete(Thresholds given, Tolerance tolerance);

// In the metric's own units: a percentage of pixels becomes a count.
double thresholds_limit(const Thresholds *thresholds, Metric metric, const Metrics *metrics);

// Bit k is set if metric k is beyond its threshold.
unsigned thresholds_broken(const Thresholds *thresholds, const Metrics *metrics);
