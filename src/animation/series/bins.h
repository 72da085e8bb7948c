// A histogram's bins: choosing them for some values, and finding a value's.
#pragma once

#include "core/model/chart_style.h"
#include "draw/chart.h"

// What the choice needs to know of the values. Begin with it zeroed, and free `sample.items`.
typedef struct {
    size_t count;
    double min, max;
    bool has_fractions;
    Numbers sample; // every 2^sample_shift-th value
    int sample_shift;
} ValueSummary;

void value_summary_add(ValueSummary *summary, double value);

// `edges` rise, and are evenly spaced, or have even ratios if the style's x axis is logarithmic.
// Without the style's number of bins, there are at most about `max_bins`, for a histogram of
// `typical_count` values. The style's range is in the values' unit.
void bins_choose(ValueSummary *summary, const ChartStyle *style, size_t typical_count, int max_bins,
                 Numbers *edges);

// Adds one to the count of each value's bin, and skips values that have none. A bin has its lower
// edge, and the last one its upper edge too.
void bins_count(const Numbers *edges, bool is_log, const double *values, size_t count,
                double *counts);
