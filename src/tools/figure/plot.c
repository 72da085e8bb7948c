// Quantities against time, or at one time against a varied setting, in a column of panels that
// share that axis.
#include "animation/series/shown_units.h"
#include "animation/series/time_series.h"
#include "core/base/escape.h"
#include "core/base/number_text.h"
#include "core/base/text_parse.h"
#include "tools/figure/chart_figure.h"
#include "tools/figure/figure.h"
#include "tools/figure/time_selection.h"

#include <ctype.h>

enum { MAX_RUNS_WITH_COMPONENTS = 2 };

// Whether the first run has been simulated, and its script recorded something called "energy".
static bool records_energy(const ParameterSweep *sweep) {
    const Run *run = &sweep->cases.items->run;
    TextList names = {0};
    Error ignored;
    bool is_recorded = false;
    if (run->tpk)
        time_series_find_record(run, "energy", &names, &is_recorded, &ignored);
    text_list_free(&names);
    return is_recorded;
}

static TextList list_quantities(const ParameterSweep *sweep) {
    const FigureRequest *request = sweep->request;
    TextList names = chart_figure_quantities(request);
    if (!names.count)
        text_list_add_unique(&names, "energy");
    for (size_t k = 0; k < sweep->cases.count; k++)
        for (size_t i = 0; i < names.count; i++)
            if (strcmp(names.items[i], "energy") == 0 &&
                !run_has_potential_energy(&sweep->cases.items[k].source.desc.scene)) {
                free(names.items[i]);
                names.items[i] = text_format("kinetic");
            }
    // Three lines for each of many runs would be unreadable.
    size_t run_count = sweep->cases.count /
                       (sweep->values && time_selection_is_explicit(request) ? sweep->values : 1);
    if (names.count == 1 && strcmp(*names.items, "energy") == 0 &&
        run_count > MAX_RUNS_WITH_COMPONENTS && !records_energy(sweep)) {
        text_list_free(&names);
        names = (TextList){0};
        text_parse_list("kinetic,potential,total", &names);
    }
    return names;
}

static bool check_sweep(const ParameterSweep *sweep, Error *error) {
    const FigureRequest *request = sweep->request;
    TextList times = {0};
    for (size_t i = 0; i < request->times.count; i++)
        text_parse_list(request->times.items[i], &times);
    bool ok = sweep->varied && times.count < 2 && !request->time.is_given;
    text_list_free(&times);
    for (size_t i = 0; ok && i < sweep->cases.count; i++) {
        char *end;
        ok = isfinite(strtod(sweep->cases.items[i].value, &end)) && !*end;
    }
    return ok ||
           FAIL(error, "a plot at a moment is drawn against a setting, so it needs one moment, and "
                       "numbers in the last --vary; to show part of a run, use --time A:B alone");
}

static bool check(ParameterSweep *sweep, Error *error) {
    if ((time_selection_is_explicit(sweep->request) && !check_sweep(sweep, error)) ||
        !time_selection_check(sweep, error))
        return false;
    TextList names = list_quantities(sweep);
    bool ok = chart_figure_check(sweep->request, names.count, error);
    for (size_t i = 0; ok && i < names.count * sweep->cases.count; i++) {
        ChartRequest request = chart_figure_request(sweep->request, &names, i % names.count);
        ok = time_series_check(&sweep->cases.items[i / names.count].source.desc, &request,
                               sweep->cases.count, error);
    }
    text_list_free(&names);
    return ok;
}

static int compare_points(const void *a, const void *b) {
    double first = ((const Point *)a)->x, second = ((const Point *)b)->x;
    return (first > second) - (first < second);
}

// Replaces the first run's series by each run's value at the selected time, against the varied
// setting.
static bool collapse_sweep(ParameterSweep *sweep, TimeSeries *per_run, size_t first,
                           const SelectedTime *times, Error *error) {
    TimeSeries *collapsed = &per_run[first];
    for (size_t k = first; k < first + sweep->values; k++)
        if (per_run[k].series.count != collapsed->series.count)
            return FAIL(error, "the runs have different bodies; choose some with --body");
    collapsed->label = sweep->cases.items[first].series;
    collapsed->is_reference = false;
    for (size_t k = first; k < first + sweep->values; k++)
        reported_unit_intersect(&collapsed->unit, &per_run[k].unit);
    for (size_t i = 0; i < collapsed->series.count; i++)
        for (int component = 0; component < collapsed->quantity.components; component++) {
            Points points = {0};
            for (size_t k = first; k < first + sweep->values; k++)
                ARRAY_PUSH(points, (Point){strtod(sweep->cases.items[k].value, NULL),
                                           points_value_at(
                                               &per_run[k].series.items[i].components[component],
                                               time_series_clock(&per_run[k], times[k].time))});
            if (points.count)
                qsort(points.items, points.count, sizeof(Point), compare_points);
            free(collapsed->series.items[i].components[component].items);
            collapsed->series.items[i].components[component] = points;
        }
    return true;
}

static bool find_sweep_times(ParameterSweep *sweep, SelectedTime *each, Error *error) {
    TimeSelection times = {0};
    bool ok = true;
    for (size_t k = 0; ok && k < sweep->cases.count; k++) {
        ok = time_selection_resolve(sweep, &sweep->cases.items[k].run, &times, error);
        each[k] = times.items[0];
    }
    free(times.items);
    return ok;
}

static void label_sweep_chart(ParameterSweep *sweep, const SelectedTime *times,
                              const ChartStyle *style, Chart *chart) {
    bool at_one_time = true;
    RunUnits units = run_units(&sweep->cases.items->run.desc.model);
    // The first run's reading of the time labels the chart only if it holds for every run.
    for (size_t k = 0; k < sweep->cases.count; k++) {
        RunUnits other = run_units(&sweep->cases.items[k].run.desc.model);
        at_one_time &=
            run_units_clock(&other, times[k].time) == run_units_clock(&units, times->time) &&
            strcmp(run_units_time_prefix(&other), run_units_time_prefix(&units)) == 0 &&
            strcmp(other.time ? other.time : "", units.time ? units.time : "") == 0;
    }
    const FigureRequest *request = sweep->request;
    const char *when =
        at_one_time
            ? sweep_format(sweep, "%s%s", shown_time_prefix(&sweep->cases.items->run.desc),
                           time_selection_format(sweep, &sweep->cases.items->run, times->time, 2))
        : request->times.count ? request->times.items[0]
                               : sweep_format(sweep, "frame %ld", request->frames.first);
    if (!style->x_label)
        chart->x_name =
            sweep_format(sweep, "%c%s", toupper((unsigned char)*sweep->varied), sweep->varied + 1);
    if (!style->y_label)
        chart->y_name = sweep_format(sweep, "%s\nat %s", chart->y_name, when);
    for (size_t i = 0; i < chart->lines.count; i++)
        chart->lines.items[i].stroke.dot = 0.3;
}

// Leaves a time series for each run, or for each sweep of the last varied setting. `times` has room
// for each run's moment. Free the list even on failure.
static bool measure(ParameterSweep *sweep, const ChartRequest *request, SelectedTime *times,
                    TimeSeriesList *list, Error *error) {
    bool is_sweep = time_selection_is_explicit(sweep->request);
    size_t count = sweep->cases.count;
    const Run **runs = (const Run **)arena_new(&sweep->texts, count, sizeof(const Run *));
    const char **labels = (const char **)arena_new(&sweep->texts, count, sizeof *labels);
    for (size_t k = 0; k < count; k++) {
        runs[k] = &sweep->cases.items[k].run;
        labels[k] = sweep->cases.items[k].label;
    }
    bool ok =
        (!is_sweep || find_sweep_times(sweep, times, error)) &&
        time_series_measure(list, (ChartRuns){runs, labels, count}, request, sweep->exec, error);
    for (size_t k = 0; ok && is_sweep && k < count; k += sweep->values)
        ok = collapse_sweep(sweep, list->items, k, times, error);
    if (!ok || !is_sweep)
        return ok;
    list->count = 0;
    for (size_t k = 0; k < count; k++)
        if (k % sweep->values)
            time_series_free(&list->items[k]);
        else
            list->items[list->count++] = list->items[k];
    return true;
}

static Limits x_limits(const ParameterSweep *sweep, const TimeSeries *time_series) {
    Limits time = sweep->request->time;
    return (Limits){time.is_given, time_series_clock(time_series, time.low),
                    time_series_clock(time_series, time.high)};
}

static bool make_chart(ParameterSweep *sweep, const ChartRequest *request, Chart *chart,
                       Error *error) {
    SelectedTime *times = memory_new(sweep->cases.count, sizeof *times);
    TimeSeriesList list = {0};
    bool ok = measure(sweep, request, times, &list, error);
    if (ok) {
        time_series_chart(&list, request, chart);
        chart->x = x_limits(sweep, list.items);
        if (time_selection_is_explicit(sweep->request))
            label_sweep_chart(sweep, times, &request->style, chart);
        else if (list.items->is_reference && !request->style.y_label)
            chart->y_name = chart_format(chart, "%s\nfrom %s", chart->y_name, list.items->label);
    }
    time_series_list_free(&list);
    free(times);
    return ok && chart_drop_nonpositive(chart, error);
}

static bool draw(PageLayout *layout, Error *error) {
    ParameterSweep *sweep = layout->sweep;
    TextList names = list_quantities(sweep);
    Charts charts = {0};
    ARRAY_EXTEND(charts, names.count);
    bool ok = true;
    for (size_t i = 0; ok && i < names.count; i++) {
        ChartRequest request = chart_figure_request(sweep->request, &names, i);
        ok = make_chart(sweep, &request, &charts.items[i], error);
    }
    ok = ok && chart_figure_draw(layout, &charts, true, error);
    page_layout_add_metadata(layout, "quantities", (const char *const *)names.items, names.count);
    charts_free(&charts);
    text_list_free(&names);
    return ok;
}

static void add_rows(Bytes *table, const char *name, const TimeSeries *time_series,
                     const Series *series, Limits x) {
    for (int component = 0; component < time_series->quantity.components; component++)
        for (size_t i = 0; i < series->components[component].count; i++) {
            Point point = series->components[component].items[i];
            if (x.is_given && (point.x < x.low || point.x > x.high))
                continue;
            chart_figure_begin_row(table, name, time_series->label);
            escape_csv_cell(table, series->label);
            escape_csv_cell(table, quantity_component_name(&time_series->quantity, component));
            text_append_cell(table, ',', point.x);
            if (isnan(point.y))
                ARRAY_PUSH(*table, ',');
            else
                text_append_cell(table, ',', point.y);
            escape_csv_cell(table, time_series->unit.base.name);
            ARRAY_PUSH(*table, '\n');
        }
}

static bool tabulate(ParameterSweep *sweep, Bytes *table, Error *error) {
    TextList names = list_quantities(sweep);
    SelectedTime *times = memory_new(sweep->cases.count, sizeof *times);
    bool ok = true;
    for (size_t i = 0; ok && i < names.count; i++) {
        ChartRequest request = chart_figure_request(sweep->request, &names, i);
        TimeSeriesList list = {0};
        ok = measure(sweep, &request, times, &list, error);
        if (ok && !i) {
            text_append(table, TABLE_START "series,component");
            escape_csv_cell(table, time_selection_is_explicit(sweep->request)
                                       ? sweep->varied
                                       : time_series_clock_name(list.items));
            text_append(table, ",value,unit\n");
        }
        for (const TimeSeries *run = list.items; ok && run < list.items + list.count; run++)
            for (size_t k = 0; !run->is_reference && k < run->series.count; k++)
                add_rows(table, request.quantity, run, &run->series.items[k],
                         x_limits(sweep, list.items));
        time_series_list_free(&list);
    }
    free(times);
    text_list_free(&names);
    return ok;
}

const FigureType PLOT_FIGURE = {MEDIUM_WIDTH, false, check, draw, tabulate};
