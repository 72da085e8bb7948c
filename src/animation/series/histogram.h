// The distribution of a quantity over a run's bodies, and the chart of it.
#pragma once

#include "animation/series/chart_request.h"
#include "animation/series/reported_unit.h"
#include "draw/chart.h"
#include "run/context.h"

// One set of bars. The caller sets the first three.
typedef struct {
    const Run *run;
    const char *label;
    Numbers times; // increasing, and at least one
    Quantity quantity;
    ReportedUnit unit;
    // A row of bins for each time if the histogram is live. Otherwise one row, of their mean.
    Numbers counts;
} Distribution;

typedef struct {
    double value; // that the expression gives for it
    char *name;
} Category;

// Distributions on shared bins. The caller sets the first two in a zeroed one.
typedef struct {
    ARRAY(Distribution) distributions;
    bool is_live;
    Numbers edges;              // in the reported unit
    ARRAY(Category) categories; // if there are any, they name the bins
    // How many values there were in all, and how many of them no bin has.
    size_t total, missing, nonpositive, outside;
} Histogram;

// Checks the names, which needs no simulation.
bool histogram_check(const RunDesc *desc, const ChartRequest *request, Error *error);

// Counts the bodies that the request names, or else all that move.
bool histogram_measure(Histogram *histogram, const ChartRequest *request, const ExecContext *exec,
                       Error *error);

// Divides each of a row's counts by their total and by its bin's width, which for a category is 1.
void histogram_densities(const Histogram *histogram, const double *row, double *densities);

void histogram_chart(const Histogram *histogram, const ChartRequest *request, Chart *chart);

// Says which values no bin has. The caller frees the list.
TextList histogram_warnings(const Histogram *histogram);

void histogram_free(Histogram *histogram);
