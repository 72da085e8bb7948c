// The distribution of each quantity over the bodies, with moments and runs overlaid.
#include "animation/series/histogram.h"

#include "animation/series/shown_units.h"
#include "core/base/escape.h"
#include "core/base/number_text.h"
#include "tools/figure/chart_figure.h"
#include "tools/figure/figure.h"
#include "tools/figure/time_selection.h"

static TextList list_quantities(const FigureRequest *request) {
    TextList names = chart_figure_quantities(request);
    if (!names.count)
        text_list_add_unique(&names, "speed");
    return names;
}

static bool check(ParameterSweep *sweep, Error *error) {
    const FigureRequest *figure = sweep->request;
    if (figure->time.is_given && time_selection_is_explicit(figure))
        return FAIL(error,
                    "a histogram is of the moments in --at, or a mean over --time, not both");
    TextList names = list_quantities(figure);
    bool ok = time_selection_check(sweep, error) && chart_figure_check(figure, names.count, error);
    for (size_t i = 0; ok && i < names.count * sweep->cases.count; i++) {
        ChartRequest request = chart_figure_request(figure, &names, i % names.count);
        ok = histogram_check(&sweep->cases.items[i / names.count].source.desc, &request, error);
    }
    text_list_free(&names);
    return ok;
}

// Such as "t = 0.50 s", or "step 100 to 900" for a mean.
static const char *describe_times(ParameterSweep *sweep, const Run *run, double first, double last,
                                  int decimals) {
    const char *from = sweep_format(sweep, "%s%s", shown_time_prefix(&run->desc),
                                    time_selection_format(sweep, run, first, decimals));
    return last == first ? from
                         : sweep_format(sweep, "%s to %s", from,
                                        time_selection_format(sweep, run, last, decimals));
}

static bool list_keyframes(const Run *run, Limits span, TimeSelection *times, Error *error) {
    double tolerance = 1e-9 * (run->desc.end_time - run->desc.start_time);
    for (size_t k = 0; k < run->tpk->keyframes.count; k++) {
        double time = run->tpk->keyframes.items[k].time;
        if (time >= span.low - tolerance && time <= span.high + tolerance)
            ARRAY_PUSH(*times, (SelectedTime){time});
    }
    return times->count ||
           FAIL(error, "%s: --time %g:%g holds no keyframe", run->desc.name, span.low, span.high);
}

// Adds a distribution for each of the case's moments, labelled by its time.
static bool add_case(ParameterSweep *sweep, const SweepCase *sweep_case, Histogram *histogram,
                     Error *error) {
    const FigureRequest *request = sweep->request;
    const Run *run = &sweep_case->run;
    TimeSelection times = {0};
    bool is_mean = request->time.is_given;
    bool ok = is_mean ? list_keyframes(run, request->time, &times, error)
                      : time_selection_resolve(sweep, run, &times, error);
    if (!times.count)
        ARRAY_PUSH(times, (SelectedTime){run->desc.end_time});
    int decimals = is_mean ? 2 : time_selection_decimals(&times);
    for (size_t i = 0; ok && i < (is_mean ? 1 : times.count); i++) {
        Distribution distribution = {run};
        size_t last = is_mean ? times.count - 1 : i;
        for (size_t k = i; k <= last; k++)
            ARRAY_PUSH(distribution.times, times.items[k].time);
        distribution.label =
            describe_times(sweep, run, times.items[i].time, times.items[last].time, decimals);
        ARRAY_PUSH(histogram->distributions, distribution);
    }
    free(times.items);
    return ok;
}

static bool measure(ParameterSweep *sweep, const ChartRequest *request, Histogram *histogram,
                    Error *error) {
    for (size_t i = 0; i < sweep->cases.count; i++)
        if (!add_case(sweep, &sweep->cases.items[i], histogram, error))
            return false;
    return histogram_measure(histogram, request, sweep->exec, error);
}

static const char *run_label(const ParameterSweep *sweep, const Histogram *histogram,
                             size_t index) {
    return sweep->cases.items[index * sweep->cases.count / histogram->distributions.count].label;
}

// A time that they all share goes in the axis's title, and otherwise in the legend.
static void make_chart(ParameterSweep *sweep, Histogram *histogram, const ChartRequest *request,
                       Chart *chart) {
    Distribution *all = histogram->distributions.items;
    const char *when = all->label;
    bool at_one_time = true;
    for (size_t i = 0; i < histogram->distributions.count; i++)
        at_one_time &= strcmp(all[i].label, when) == 0;
    for (size_t i = 0; i < histogram->distributions.count; i++) {
        const char *run = run_label(sweep, histogram, i);
        if (*run)
            all[i].label = at_one_time ? run : sweep_format(sweep, "%s, %s", run, all[i].label);
    }
    histogram_chart(histogram, request, chart);
    if (at_one_time && !request->style.x_label)
        chart->x_name =
            chart_format(chart, "%s%s %s", chart->x_name, all->times.count > 1 ? "," : " at", when);
}

static bool draw(PageLayout *layout, Error *error) {
    ParameterSweep *sweep = layout->sweep;
    TextList names = list_quantities(sweep->request);
    Charts charts = {0};
    ARRAY_EXTEND(charts, names.count);
    bool ok = true;
    for (size_t i = 0; ok && i < names.count; i++) {
        ChartRequest request = chart_figure_request(sweep->request, &names, i);
        Histogram histogram = {0};
        ok = measure(sweep, &request, &histogram, error);
        if (ok)
            make_chart(sweep, &histogram, &request, &charts.items[i]);
        histogram_free(&histogram);
    }
    ok = ok && chart_figure_draw(layout, &charts, false, error);
    page_layout_add_metadata(layout, "quantities", (const char *const *)names.items, names.count);
    charts_free(&charts);
    text_list_free(&names);
    return ok;
}

static void add_rows(Bytes *table, const ParameterSweep *sweep, const Histogram *histogram,
                     size_t index) {
    const Distribution *distribution = &histogram->distributions.items[index];
    const RunDesc *desc = &distribution->run->desc;
    RunUnits units = run_units(&desc->model);
    double time =
        run_units_clock(&units, *distribution->times.items) / reported_time_unit(desc).base.size;
    size_t bins = histogram->edges.count - 1;
    double *densities = memory_new(bins, sizeof *densities);
    histogram_densities(histogram, distribution->counts.items, densities);
    for (size_t bin = 0; bin < bins; bin++) {
        chart_figure_begin_row(table, distribution->quantity.name,
                               run_label(sweep, histogram, index));
        text_append_cell(table, ',', time);
        escape_csv_cell(table,
                        histogram->categories.count ? histogram->categories.items[bin].name : "");
        for (size_t side = 0; side < 2; side++) {
            char edge[NUMBER_TEXT_BYTES];
            number_to_text(histogram->edges.items[bin + side], edge);
            text_append(table, ",%s", histogram->categories.count ? "" : edge);
        }
        escape_csv_cell(table, histogram->distributions.items->unit.base.name);
        text_append_cell(table, ',', distribution->counts.items[bin]);
        text_append_cell(table, ',', densities[bin]);
        ARRAY_PUSH(*table, '\n');
    }
    free(densities);
}

static bool tabulate(ParameterSweep *sweep, Bytes *table, Error *error) {
    TextList names = list_quantities(sweep->request);
    text_append(table, TABLE_START "time,category,low,high,unit,count,density\n");
    bool ok = true;
    for (size_t i = 0; ok && i < names.count; i++) {
        ChartRequest request = chart_figure_request(sweep->request, &names, i);
        Histogram histogram = {0};
        ok = measure(sweep, &request, &histogram, error);
        for (size_t k = 0; ok && k < histogram.distributions.count; k++)
            add_rows(table, sweep, &histogram, k);
        TextList warnings = histogram_warnings(&histogram);
        if (ok)
            chart_figure_warn(sweep, &warnings);
        text_list_free(&warnings);
        histogram_free(&histogram);
    }
    text_list_free(&names);
    return ok;
}

const FigureType HISTOGRAM_FIGURE = {MEDIUM_WIDTH, false, check, draw, tabulate};
