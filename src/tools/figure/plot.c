// Quantities against time, or at one time against a varied setting, in a column of panels that
// share that axis.
#include "animation/series/time_series.h"
#include "core/base/text_parse.h"
#include "tools/figure/figure.h"
#include "tools/figure/time_selection.h"

#include <ctype.h>

enum { MAX_PANELS = 8, MAX_RUNS_WITH_COMPONENTS = 2 };

typedef ARRAY(Chart) Charts;

static TextList list_quantities(const ParameterSweep *sweep) {
    const FigureRequest *request = sweep->request;
    TextList names = {0};
    for (size_t i = 0; i < request->quantities.count; i++)
        text_parse_list(request->quantities.items[i], &names);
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
        run_count > MAX_RUNS_WITH_COMPONENTS) {
        text_list_free(&names);
        names = (TextList){0};
        text_parse_list("kinetic,potential,total", &names);
    }
    return names;
}

static bool plan_time_series(const ParameterSweep *sweep, size_t index, const char *quantity,
                             TimeSeries *time_series, Error *error) {
    const StringList *bodies = &sweep->request->bodies;
    return time_series_plan(time_series, &sweep->cases.items[index].source.desc, quantity,
                            (Names){bodies->items, bodies->count}, error);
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
    bool ok =
        names.count <= MAX_PANELS || FAIL(error, "a plot shows at most %d quantities", MAX_PANELS);
    for (size_t i = 0; ok && i < names.count * sweep->cases.count; i++) {
        TimeSeries time_series;
        ok = plan_time_series(sweep, i / names.count, names.items[i % names.count], &time_series,
                              error);
        time_series_free(&time_series);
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
    for (size_t i = 0; i < collapsed->series.count; i++)
        for (int component = 0; component < collapsed->quantity.components; component++) {
            Points points = {0};
            for (size_t k = first; k < first + sweep->values; k++)
                ARRAY_PUSH(points, (Point){strtod(sweep->cases.items[k].value, NULL),
                                           points_value_at(
                                               &per_run[k].series.items[i].components[component],
                                               run_units_clock(&per_run[k].quantity.units,
                                                               times[k].time))});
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

static void label_sweep_chart(ParameterSweep *sweep, const SelectedTime *times, Chart *chart) {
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
            ? sweep_format(sweep, "%s%s", run_units_time_prefix(&units),
                           time_selection_format(sweep, &sweep->cases.items->run, times->time, 2))
        : request->times.count ? request->times.items[0]
                               : sweep_format(sweep, "frame %ld", request->frames.first);
    chart->x_name =
        sweep_format(sweep, "%c%s", toupper((unsigned char)*sweep->varied), sweep->varied + 1);
    chart->y_name = sweep_format(sweep, "%s\nat %s", chart->y_name, when);
    for (size_t i = 0; i < chart->lines.count; i++)
        chart->lines.items[i].stroke.dot = 0.3;
}

static bool make_chart(ParameterSweep *sweep, const char *quantity, Chart *chart, Error *error) {
    bool is_sweep = time_selection_is_explicit(sweep->request);
    size_t run_count = sweep->cases.count, stride = is_sweep ? sweep->values : 1;
    TimeSeries *per_run = memory_new(run_count, sizeof *per_run),
               *shown = memory_new(run_count, sizeof *shown);
    const char **labels = (const char **)memory_new(run_count, sizeof *labels);
    SelectedTime *times = memory_new(run_count, sizeof *times);
    bool ok = !is_sweep || find_sweep_times(sweep, times, error);
    for (size_t k = 0; ok && k < run_count; k++) {
        ok = plan_time_series(sweep, k, quantity, &per_run[k], error);
        run_units_intersect(&per_run->quantity.units, &per_run[k].quantity.units);
    }
    for (size_t k = 0; ok && k < run_count; k++) {
        // Beside a run whose units are not known, the others' cannot be claimed for the axes.
        run_units_intersect(&per_run[k].quantity.units, &per_run->quantity.units);
        per_run[k].range = sweep->request->range;
        ok = time_series_read(&per_run[k], &sweep->cases.items[k].run, sweep->exec, error);
    }
    for (size_t k = 0; ok && k < run_count; k += stride) {
        ok = !is_sweep || collapse_sweep(sweep, per_run, k, times, error);
        shown[k / stride] = per_run[k];
        labels[k / stride] = is_sweep ? sweep->cases.items[k].series : sweep->cases.items[k].label;
    }
    if (ok) {
        *chart = time_series_chart(shown, labels, run_count / stride);
        chart->x = sweep->request->time;
        chart->x.low = run_units_clock(&per_run->quantity.units, chart->x.low);
        chart->x.high = run_units_clock(&per_run->quantity.units, chart->x.high);
    }
    if (ok && is_sweep)
        label_sweep_chart(sweep, times, chart);
    for (size_t k = 0; k < run_count; k++)
        time_series_free(&per_run[k]);
    free(per_run);
    free(shown);
    free(times);
    free((void *)labels);
    return ok;
}

static bool same_legend(const Legend *a, const Legend *b) {
    for (size_t i = 0; a->count == b->count && i < a->count; i++)
        if (strcmp(a->items[i].label, b->items[i].label) != 0 ||
            a->items[i].stroke.dash != b->items[i].stroke.dash)
            return false;
    return a->count == b->count;
}

static ChartStyle panel_style(const PageLayout *layout, const Charts *charts, size_t index,
                              Margins sides) {
    ChartStyle style = chart_style(layout->em);
    style.hides_x = index + 1 < charts->count;
    style.hides_legend =
        index > 0 && same_legend(&charts->items[index].legend, &charts->items[index - 1].legend);
    style.min_margins = sides;
    return style;
}

// The panels' frames get the same height and line up, whatever their legends and numbers take.
static bool draw_column(PageLayout *layout, const Charts *charts, Error *error) {
    Rect content = layout->content;
    double panels = (double)charts->count, gap = 0.4 * layout->em, margin_height = 0;
    double frame_height = content.width * (charts->count == 1 ? 0.52 : 0.3);
    Margins margins[MAX_PANELS] = {0}, sides = {0};
    for (int pass = 0; pass < 4; pass++) {
        margin_height = gap * (panels - 1);
        // The first pass only guesses at the heights, so its sides may be too wide.
        sides = pass == 1 ? (Margins){0} : sides;
        for (size_t i = 0; i < charts->count; i++) {
            Rect rect = {0, 0, content.width, frame_height + margins[i].top + margins[i].bottom};
            margins[i] =
                chart_margins(&charts->items[i], rect, panel_style(layout, charts, i, sides));
            sides.left = scalar_max(sides.left, margins[i].left);
            sides.right = scalar_max(sides.right, margins[i].right);
            margin_height += margins[i].top + margins[i].bottom;
        }
        if (content.height > 0)
            frame_height = scalar_max((content.height - margin_height) / panels, 1);
    }
    if (!page_layout_check_size(
            layout, (Rect){0, 0, content.width - sides.left - sides.right, frame_height}, 3,
            error) ||
        !page_layout_open(layout, margin_height + panels * frame_height, false, error))
        return false;
    for (size_t i = 0; i < charts->count; i++) {
        content.height = frame_height + margins[i].top + margins[i].bottom;
        chart_draw(layout->page.cr, &charts->items[i], content,
                   panel_style(layout, charts, i, sides));
        content.y += content.height + gap;
    }
    return true;
}

static bool draw(PageLayout *layout, Error *error) {
    ParameterSweep *sweep = layout->sweep;
    TextList names = list_quantities(sweep);
    Charts charts = {0};
    ARRAY_EXTEND(charts, names.count);
    bool ok = true;
    for (size_t i = 0; ok && i < names.count; i++)
        ok = make_chart(sweep, names.items[i], &charts.items[i], error);
    ok = ok && draw_column(layout, &charts, error);
    page_layout_add_metadata(layout, "quantities", (const char *const *)names.items, names.count);
    for (size_t i = 0; i < charts.count; i++)
        chart_free(&charts.items[i]);
    free(charts.items);
    text_list_free(&names);
    return ok;
}

const FigureType PLOT_FIGURE = {MEDIUM_WIDTH, false, check, draw};
