// Turns time series into a chart: line colours, dash patterns, legend and axis labels.
#include "animation/series/time_series.h"
#include "draw/line_colors.h"

#include <ctype.h>

static void add_line(Chart *chart, Points *points, LineStyle stroke) {
    ARRAY_PUSH(chart->lines, (ChartLine){stroke, *points});
    *points = (Points){0};
}

// Dashes let a line show through another that it matches, and survive a grey print.
static LineStyle component_stroke(const Quantity *quantity, int component, bool is_alone) {
    static const Dash energy_dashes[] = {DASH_LONG, DASH_DOTS, DASH_NONE, DASH_MIXED};
    bool is_energy = quantity->kind == QUANTITY_ENERGY, is_total = is_energy && component == 2;
    bool is_work = component == COMPONENT_WORK;
    if (!is_alone)
        return (LineStyle){MUTED_COLOR, is_energy ? energy_dashes[component] : (Dash)component,
                           LINE_WIDTH};
    return (LineStyle){
        is_total ? vec3_splat(0.45) : pen_series_color(is_work ? 2 : (size_t)component),
        is_energy && !is_work ? (component == 1 ? DASH_LONG : DASH_NONE) : (Dash)component,
        is_total ? 1.9 * LINE_WIDTH : LINE_WIDTH};
}

static void add_components(Chart *chart, const Quantity *quantity, Series *series) {
    // The total goes underneath.
    for (int i = 0; i < quantity->components; i++) {
        int component = quantity->kind == QUANTITY_ENERGY && i < 3 ? (i + 2) % 3 : i;
        add_line(chart, &series->components[component],
                 component_stroke(quantity, component, true));
    }
}

static void add_series(Chart *chart, const Quantity *quantity, Series *series, size_t index,
                       size_t series_count, const char *label, Vec3 color) {
    size_t dash = quantity->components > 1     ? 0
                  : series_count <= DASH_COUNT ? index
                                               : index / SERIES_COLORS;
    LineStyle stroke = {color, (Dash)(dash % DASH_COUNT), LINE_WIDTH};
    if (series_count > 1)
        ARRAY_PUSH(chart->legend, (LegendEntry){label, stroke});
    for (int component = 0; component < quantity->components; component++) {
        if (quantity->components > 1)
            stroke.dash = component_stroke(quantity, component, false).dash;
        add_line(chart, &series->components[component], stroke);
    }
}

static bool lines_coincide(const Points *a, const Points *b, double tolerance, bool is_log) {
    enum { SAMPLES = 50 };
    int matches = 0;
    for (size_t i = 0; a->count && i < SAMPLES; i++) {
        Point point = a->items[a->count * i / SAMPLES];
        matches +=
            fabs(points_value_at(b, point.x) - point.y) <= (is_log ? 0.01 * point.y : tolerance);
    }
    return matches > 0.8 * SAMPLES;
}

static double max_magnitude(const Chart *chart) {
    double max = chart->min_span;
    for (size_t i = 0; i < chart->lines.count; i++)
        for (size_t j = 0; j < chart->lines.items[i].points.count; j++)
            max = fmax(max, fabs(chart->lines.items[i].points.items[j].y));
    return max;
}

// A line that a later one would hide is drawn wider, so that runs which agree are both seen.
static void widen_hidden_lines(Chart *chart) {
    double tolerance = 0.002 * max_magnitude(chart);
    for (size_t i = chart->lines.count; i-- > 0;) {
        ChartLine *under = &chart->lines.items[i];
        for (const ChartLine *over = under + 1; over < chart->lines.items + chart->lines.count;
             over++)
            if (over->stroke.dash == under->stroke.dash &&
                lines_coincide(&under->points, &over->points, tolerance,
                               chart->y_scale == SCALE_LOG))
                under->stroke.width = scalar_clamp(over->stroke.width + LINE_WIDTH,
                                                   under->stroke.width, 3 * LINE_WIDTH);
    }
}

// The runs that are drawn.
typedef struct {
    TimeSeries *first, *end;
} RunRange;

// The label that all the series share, or NULL.
static const char *common_label(RunRange runs) {
    const char *label = runs.first->series.items->label;
    for (const TimeSeries *run = runs.first; run < runs.end; run++)
        for (size_t i = 0; i < run->series.count; i++)
            if (strcmp(label, run->series.items[i].label) != 0)
                return NULL;
    return label;
}

static AxisUnit rescale(Chart *chart, RunRange runs, const ChartStyle *style) {
    ReportedUnit reported = runs.first->unit;
    Limits *y = &chart->y;
    *y = (Limits){!isnan(style->min), style->min / reported.base.size,
                  style->max / reported.base.size};
    for (const TimeSeries *run = runs.first; run < runs.end; run++)
        reported_unit_intersect(&reported, &run->unit);
    AxisUnit unit = reported_unit_for_axis(
        &reported, y->is_given ? fmax(fabs(y->low), fabs(y->high)) : max_magnitude(chart),
        style->y_label || chart->y_scale != SCALE_LINEAR);
    chart->min_span /= unit.size;
    for (size_t i = 0; i < chart->lines.count; i++)
        for (size_t j = 0; j < chart->lines.items[i].points.count; j++)
            chart->lines.items[i].points.items[j].y /= unit.size;
    *y = (Limits){y->is_given, y->low / unit.size, y->high / unit.size};
    return unit;
}

static const char *measure_name(Chart *chart, const TimeSeries *time_series) {
    static const char *const prefixes[] = {
        "", "Mean ", "Sum of ", "Minimum ", "Maximum ", "Standard deviation of ", "Bodies with "};
    const Quantity *quantity = &time_series->quantity;
    if (!*time_series->argument)
        return "Number of bodies";
    char *label = quantity_label(quantity);
    if (time_series->statistic && quantity->kind < QUANTITY_EXPRESSION)
        *label = (char)tolower((unsigned char)*label);
    const char *name = chart_format(chart, "%s%s", prefixes[time_series->statistic], label);
    free(label);
    return name;
}

static const char *y_title(Chart *chart, const TimeSeries *time_series, const char *subject,
                           AxisUnit unit) {
    const char *name = measure_name(chart, time_series);
    if (subject && *subject)
        name = chart_format(chart, "%s%s%s", name,
                            time_series->statistic == STATISTIC_COUNT      ? ", among "
                            : strstr(subject, " of ") || strchr(name, ',') ? ", "
                                                                           : " of ",
                            subject);
    return *unit.name ? chart_format(chart, "%s (%s)", name, unit.name) : name;
}

static const char *time_title(Chart *chart, RunRange runs) {
    ReportedUnit unit = runs.first->time_unit;
    const char *clock = time_series_clock_name(runs.first);
    for (const TimeSeries *run = runs.first; run < runs.end; run++) {
        if (strcmp(clock, time_series_clock_name(run)) != 0)
            return "Time or step, as each run has it";
        reported_unit_intersect(&unit, &run->time_unit);
    }
    return *unit.base.name ? chart_format(chart, "Time (%s)", unit.base.name)
                           : chart_format(chart, "%c%s", toupper(*clock), clock + 1);
}

static bool has_work(RunRange runs) {
    for (const TimeSeries *run = runs.first; run < runs.end; run++) {
        const Points *work = &run->series.items->components[COMPONENT_WORK];
        for (size_t i = 0; i < work->count; i++)
            if (work->items[i].y != 0)
                return true;
    }
    return false;
}

// Returns how many series there are.
static size_t add_all_series(Chart *chart, RunRange runs, const Quantity *quantity,
                             Vec3 background) {
    ARRAY(Vec3) colors = {0};
    ARRAY_RESERVE(colors, runs.first->series.count);
    for (const TimeSeries *run = runs.first; run < runs.end; run++)
        for (size_t i = 0; i < run->series.count; i++)
            ARRAY_PUSH(colors, run->series.items[i].color);
    line_colors_choose(colors.items, colors.count, background);
    bool names_run = runs.end - runs.first > 1, names_series = !names_run || !common_label(runs);
    size_t index = 0;
    for (const TimeSeries *run = runs.first; run < runs.end; run++)
        for (size_t i = 0; i < run->series.count; i++, index++) {
            Series *series = &run->series.items[i];
            const char *label = chart_format(chart, "%s%s%s", names_run ? run->label : "",
                                             names_run && names_series ? ": " : "",
                                             names_series ? series->label : "");
            if (colors.count == 1 && quantity->components > 1)
                add_components(chart, quantity, series);
            else
                add_series(chart, quantity, series, index, colors.count, label,
                           colors.items[index]);
        }
    free(colors.items);
    return index;
}

void time_series_chart(TimeSeriesList *list, const ChartRequest *request, Chart *chart) {
    RunRange runs = {list->items + list->items->is_reference, list->items + list->count};
    const TimeSeries *first = runs.first;
    const ChartStyle *style = &request->style;
    Quantity shown = first->quantity;
    shown.components -= shown.components > COMPONENT_WORK && !has_work(runs);
    *chart = (Chart){.x_scale = style->log & LOG_X ? SCALE_LOG : SCALE_LINEAR,
                     .y_scale = style->log & LOG_Y                    ? SCALE_LOG
                                : first->statistic == STATISTIC_COUNT ? SCALE_WHOLE
                                                                      : SCALE_LINEAR,
                     .x_origin = time_series_clock(list->items, 0),
                     .x_rate =
                         list->items->quantity.units.clock_rate / list->items->time_unit.base.size};
    for (const TimeSeries *run = first; run < runs.end; run++) {
        chart->min_span = scalar_max(chart->min_span, run->min_span);
        runs.first->quantity.units.has_masses &= run->quantity.units.has_masses;
    }
    size_t series_count = add_all_series(chart, runs, &shown, request->background);
    for (int component = 0; shown.components > 1 && component < shown.components; component++)
        ARRAY_PUSH(chart->legend,
                   (LegendEntry){quantity_component_name(&shown, component),
                                 component_stroke(&shown, component, series_count == 1),
                                 !component});
    widen_hidden_lines(chart);
    AxisUnit unit = rescale(chart, runs, style);
    chart->x_name = style->x_label ? style->x_label : time_title(chart, runs);
    chart->y_name =
        style->y_label ? style->y_label : y_title(chart, first, common_label(runs), unit);
}
