// Turns time series into a chart: line colours, dash patterns, legend and axis labels.
#include "animation/series/time_series.h"
#include "draw/axis_unit.h"

#include <ctype.h>

static const char *keep_text(Chart *chart, char *text) {
    const char *kept = arena_copy_text(&chart->texts, text, strlen(text));
    free(text);
    return kept;
}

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
                       size_t series_count, const char *label) {
    size_t dash = quantity->components > 1     ? 0
                  : series_count <= DASH_COUNT ? index
                                               : index / SERIES_COLORS;
    LineStyle stroke = {pen_series_color(index), (Dash)(dash % DASH_COUNT), LINE_WIDTH};
    if (series_count > 1)
        ARRAY_PUSH(chart->legend, (LegendEntry){label, stroke});
    for (int component = 0; component < quantity->components; component++) {
        if (quantity->components > 1)
            stroke.dash = component_stroke(quantity, component, false).dash;
        add_line(chart, &series->components[component], stroke);
    }
}

static bool lines_coincide(const Points *a, const Points *b, double tolerance) {
    enum { SAMPLES = 50 };
    int matches = 0;
    for (size_t i = 0; a->count && i < SAMPLES; i++) {
        Point point = a->items[a->count * i / SAMPLES];
        matches += fabs(points_value_at(b, point.x) - point.y) <= tolerance;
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
                lines_coincide(&under->points, &over->points, tolerance))
                under->stroke.width = scalar_clamp(over->stroke.width + LINE_WIDTH,
                                                   under->stroke.width, 3 * LINE_WIDTH);
    }
}

// The label that all the series share, or NULL.
static const char *common_label(const TimeSeries *per_run, size_t count) {
    const char *label = per_run->series.items->label;
    for (size_t run_index = 0; run_index < count; run_index++)
        for (size_t i = 0; i < per_run[run_index].series.count; i++)
            if (strcmp(label, per_run[run_index].series.items[i].label) != 0)
                return NULL;
    return label;
}

static AxisUnit rescale(Chart *chart, const char *base_unit) {
    Limits *y = &chart->y;
    AxisUnit unit = axis_unit_choose(base_unit, y->is_given ? fmax(fabs(y->low), fabs(y->high))
                                                            : max_magnitude(chart));
    chart->min_span /= unit.size;
    for (size_t i = 0; i < chart->lines.count; i++)
        for (size_t j = 0; j < chart->lines.items[i].points.count; j++)
            chart->lines.items[i].points.items[j].y /= unit.size;
    *y = (Limits){y->is_given, y->low / unit.size, y->high / unit.size};
    return unit;
}

static char *axis_name(const Quantity *quantity, const char *subject, AxisUnit unit) {
    char *label = quantity_label(quantity);
    bool has_subject = subject && *subject;
    const char *separator = !has_subject                                    ? ""
                            : strstr(subject, " of ") || strchr(label, ',') ? ", "
                                                                            : " of ";
    char *words = text_format("%s%s%s", label, separator, has_subject ? subject : "");
    char *name = axis_unit_label(words, unit);
    free(label);
    free(words);
    return name;
}

static char *time_axis_name(const TimeSeries *per_run, size_t count) {
    const RunUnits *units = &per_run->quantity.units;
    for (size_t run_index = 1; run_index < count; run_index++)
        if (strcmp(run_units_time_prefix(units),
                   run_units_time_prefix(&per_run[run_index].quantity.units)) != 0)
            return text_format("Time or step, as each run has it");
    return units->counter ? text_format("%c%s", toupper(*units->counter), units->counter + 1)
           : units->time  ? text_format("Time (%s)", units->time)
                          : text_format("Time");
}

static bool has_work(const TimeSeries *per_run, size_t count) {
    for (const TimeSeries *run = per_run; run < per_run + count; run++) {
        const Points *work = &run->series.items->components[COMPONENT_WORK];
        for (size_t i = 0; i < work->count; i++)
            if (work->items[i].y != 0)
                return true;
    }
    return false;
}

Chart time_series_chart(TimeSeries *per_run, const char *const *labels, size_t count) {
    Quantity shown = per_run->quantity;
    shown.components -= shown.components > COMPONENT_WORK && !has_work(per_run, count);
    const Quantity *quantity = &shown;
    const char *common = common_label(per_run, count);
    Chart chart = {.y = per_run->range};
    chart.x_name = keep_text(&chart, time_axis_name(per_run, count));
    size_t series_count = 0, index = 0;
    for (size_t run_index = 0; run_index < count; run_index++) {
        series_count += per_run[run_index].series.count;
        chart.min_span = scalar_max(chart.min_span, per_run[run_index].min_span);
    }
    for (size_t run_index = 0; run_index < count; run_index++)
        for (size_t i = 0; i < per_run[run_index].series.count; i++) {
            Series *series = &per_run[run_index].series.items[i];
            bool names_series = !common || count == 1;
            const char *label =
                keep_text(&chart, text_format("%s%s%s", count > 1 ? labels[run_index] : "",
                                              count > 1 && names_series ? ": " : "",
                                              names_series ? series->label : ""));
            if (series_count == 1 && quantity->components > 1)
                add_components(&chart, quantity, series);
            else
                add_series(&chart, quantity, series, index++, series_count, label);
        }
    for (int component = 0; quantity->components > 1 && component < quantity->components;
         component++)
        ARRAY_PUSH(chart.legend,
                   (LegendEntry){quantity_component_name(quantity, component),
                                 component_stroke(quantity, component, series_count == 1),
                                 !component});
    widen_hidden_lines(&chart);
    chart.y_name =
        keep_text(&chart, axis_name(quantity, common, rescale(&chart, quantity_unit(quantity))));
    return chart;
}
