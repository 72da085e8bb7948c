// Which colour and dashes each line gets, and what the legend says.
#include "animation/time_series.h"
#include "draw/units.h"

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
static LineStyle part_stroke(const Quantity *quantity, int part, bool is_alone) {
    static const Dash energy_dashes[] = {DASH_LONG, DASH_DOTS, DASH_NONE};
    bool is_energy = quantity->gauge == GAUGE_ENERGY, is_total = is_energy && part == 2;
    if (!is_alone)
        return (LineStyle){MUTED_COLOR, is_energy ? energy_dashes[part] : (Dash)part, LINE_WIDTH};
    return (LineStyle){is_total ? vec3_splat(0.45) : pen_series_color((size_t)part),
                       is_energy ? (part == 1 ? DASH_LONG : DASH_NONE) : (Dash)part,
                       is_total ? 1.9 * LINE_WIDTH : LINE_WIDTH};
}

static void add_parts(Chart *chart, const Quantity *quantity, Strand *strand) {
    // The total goes underneath.
    for (int i = 0; i < quantity->parts; i++) {
        int part = quantity->gauge == GAUGE_ENERGY ? (i + 2) % 3 : i;
        add_line(chart, &strand->parts[part], part_stroke(quantity, part, true));
    }
}

static void add_source(Chart *chart, const Quantity *quantity, Strand *strand, size_t index,
                       size_t sources, const char *label) {
    size_t dash = quantity->parts > 1 ? 0 : sources <= DASH_COUNT ? index : index / SERIES_COLORS;
    LineStyle stroke = {pen_series_color(index), (Dash)(dash % DASH_COUNT), LINE_WIDTH};
    if (sources > 1)
        ARRAY_PUSH(chart->legend, (LegendEntry){label, stroke});
    for (int part = 0; part < quantity->parts; part++) {
        if (quantity->parts > 1)
            stroke.dash = part_stroke(quantity, part, false).dash;
        add_line(chart, &strand->parts[part], stroke);
    }
}

static bool lines_coincide(const Points *a, const Points *b, double tolerance) {
    enum { TRIALS = 50 };
    int matches = 0;
    for (size_t i = 0; a->count && i < TRIALS; i++) {
        Point point = a->items[a->count * i / TRIALS];
        matches += fabs(points_value_at(b, point.x) - point.y) <= tolerance;
    }
    return matches > 0.8 * TRIALS;
}

static double greatest_value(const Chart *chart) {
    double greatest = chart->min_span;
    for (size_t i = 0; i < chart->lines.count; i++)
        for (size_t j = 0; j < chart->lines.items[i].points.count; j++)
            greatest = fmax(greatest, fabs(chart->lines.items[i].points.items[j].y));
    return greatest;
}

// A line that a later one would hide is drawn wider, so that runs which agree are both seen.
static void reveal_lines(Chart *chart) {
    double tolerance = 0.002 * greatest_value(chart);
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

// The label that all the strands share, or NULL.
static const char *common_label(const TimeSeries *histories, size_t count) {
    const char *label = histories->strands.items->label;
    for (size_t run = 0; run < count; run++)
        for (size_t i = 0; i < histories[run].strands.count; i++)
            if (strcmp(label, histories[run].strands.items[i].label) != 0)
                return NULL;
    return label;
}

static Unit rescale(Chart *chart, const char *own) {
    Limits *y = &chart->y;
    Unit unit =
        unit_choose(own, y->is_given ? fmax(fabs(y->low), fabs(y->high)) : greatest_value(chart));
    chart->min_span /= unit.size;
    for (size_t i = 0; i < chart->lines.count; i++)
        for (size_t j = 0; j < chart->lines.items[i].points.count; j++)
            chart->lines.items[i].points.items[j].y /= unit.size;
    *y = (Limits){y->is_given, y->low / unit.size, y->high / unit.size};
    return unit;
}

static char *axis_name(const Quantity *quantity, const char *subject, Unit unit) {
    char *label = quantity_label(quantity);
    bool has_subject = subject && *subject;
    const char *joint = !has_subject                                    ? ""
                        : strstr(subject, " of ") || strchr(label, ',') ? ", "
                                                                        : " of ";
    char *words = text_format("%s%s%s", label, joint, has_subject ? subject : "");
    char *name = unit_label(words, unit);
    free(label);
    free(words);
    return name;
}

static char *time_axis_name(const TimeSeries *series, size_t count) {
    const RunUnits *units = &series->quantity.units;
    for (size_t run = 1; run < count; run++)
        if (strcmp(run_units_time_prefix(units),
                   run_units_time_prefix(&series[run].quantity.units)) != 0)
            return text_format("Time or step, as each run has it");
    return units->counter ? text_format("%c%s", toupper(*units->counter), units->counter + 1)
           : units->time  ? text_format("Time (%s)", units->time)
                          : text_format("Time");
}

Chart time_series_chart(TimeSeries *histories, const char *const *labels, size_t count) {
    const Quantity *quantity = &histories->quantity;
    const char *common = common_label(histories, count);
    Chart chart = {.y = histories->range};
    chart.x_name = keep_text(&chart, time_axis_name(histories, count));
    size_t sources = 0, index = 0;
    for (size_t run = 0; run < count; run++) {
        sources += histories[run].strands.count;
        chart.min_span = scalar_max(chart.min_span, histories[run].min_span);
    }
    for (size_t run = 0; run < count; run++)
        for (size_t i = 0; i < histories[run].strands.count; i++) {
            Strand *strand = &histories[run].strands.items[i];
            bool names_strand = !common || count == 1;
            const char *label =
                keep_text(&chart, text_format("%s%s%s", count > 1 ? labels[run] : "",
                                              count > 1 && names_strand ? ": " : "",
                                              names_strand ? strand->label : ""));
            if (sources == 1 && quantity->parts > 1)
                add_parts(&chart, quantity, strand);
            else
                add_source(&chart, quantity, strand, index++, sources, label);
        }
    for (int part = 0; quantity->parts > 1 && part < quantity->parts; part++)
        ARRAY_PUSH(chart.legend, (LegendEntry){quantity_part_name(quantity, part),
                                               part_stroke(quantity, part, sources == 1), !part});
    reveal_lines(&chart);
    chart.y_name =
        keep_text(&chart, axis_name(quantity, common, rescale(&chart, quantity_unit(quantity))));
    return chart;
}
