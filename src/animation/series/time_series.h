// A quantity against time, read from one run or several, and the chart of it.
#pragma once

#include "animation/series/chart_request.h"
#include "animation/series/quantity_text.h"
#include "animation/series/reported_unit.h"
#include "draw/chart.h"
#include "run/context.h"

// One body, a generated group, or all that moves.
typedef struct {
    char *label; // "" for a value of the whole run
    Target subject;
    size_t count; // the most bodies that it had in a frame
    Vec3 color;   // that its bodies share; NaN if none
    Points components[MAX_COMPONENTS];
} Series;

typedef enum {
    SERIES_OF_BODIES,
    SERIES_OF_STATISTICS, // a formula in them, such as max(y) - min(y)
    SERIES_OF_FRAME,      // an expression with one value for a frame, such as distance(a, b)
    SERIES_RECORDED,      // by the script
    SERIES_SEPARATION     // from the same bodies in the first run
} SeriesSource;

// One run's. Once it is measured, its points are in the reported units.
typedef struct {
    const char *label; // the run's, or ""
    SeriesSource source;
    Statistic statistic;
    char *argument; // the quantity's text, inside any statistic
    char *title;    // of a distance between two named bodies, or NULL
    Quantity quantity;
    ARRAY(Series) series;
    struct TypeStyler *styler; // NULL unless bodies are restyled; only while it is read
    const Model *drawn;        // likewise, the model that gives their colours
    ReportedUnit unit, time_unit;
    bool is_reference; // the run that separations are from, which a chart leaves out
    double min_span;   // see Chart
} TimeSeries;

typedef ARRAY(TimeSeries) TimeSeriesList;

// Checks the names, which needs no simulation, for one of so many runs.
bool time_series_check(const RunDesc *desc, const ChartRequest *request, size_t run_count,
                       Error *error);

// Reads every keyframe of each run. With no bodies named it takes a total over the run, or else
// each moving body, or their mean if they are many or selected. Free the list even on failure.
bool time_series_measure(TimeSeriesList *list, ChartRuns runs, const ChartRequest *request,
                         const ExecContext *exec, Error *error);

// Says whether the run's script recorded `name`. If not, `names` has those that it did.
bool time_series_find_record(const Run *run, const char *name, TextList *names, bool *is_recorded,
                             Error *error);

void time_series_free(TimeSeries *time_series);
void time_series_list_free(TimeSeriesList *list);

// A time of the run, as the x of its points.
static inline double time_series_clock(const TimeSeries *time_series, double time) {
    return run_units_clock(&time_series->quantity.units, time) / time_series->time_unit.base.size;
}

// "time", "step" or "frame".
static inline const char *time_series_clock_name(const TimeSeries *time_series) {
    const char *counter = time_series->quantity.units.counter;
    return counter && !time_series->time_unit.is_given ? counter : "time";
}

// Overlays the runs, and takes their points.
void time_series_chart(TimeSeriesList *list, const ChartRequest *request, Chart *chart);
