// Turns a histogram into a chart: the bars' heights and colours, the axes' limits and titles.
#include "animation/series/histogram.h"

#include "core/base/sort.h"

// A film's axis reaches at most so many times the tallest bar of three quarters of its keyframes.
// Bodies that all start alike would otherwise flatten every later frame.
#define MAX_PEAK_RATIO 2.0

static double row_total(const Histogram *histogram, const double *row) {
    double total = 0;
    for (size_t bin = 0; bin + 1 < histogram->edges.count; bin++)
        total += row[bin];
    return total;
}

void histogram_densities(const Histogram *histogram, const double *row, double *densities) {
    const double *edges = histogram->edges.items;
    double total = row_total(histogram, row);
    for (size_t bin = 0; bin + 1 < histogram->edges.count; bin++)
        densities[bin] = total > 0 ? row[bin] / total / (edges[bin + 1] - edges[bin]) : 0;
}

static void add_bars(Chart *chart, const Histogram *histogram, size_t index,
                     const ChartRequest *request) {
    const Distribution *distribution = &histogram->distributions.items[index];
    size_t bins = histogram->edges.count - 1;
    // Translucent bars would be dim on a dark card.
    Vec3 color =
        vec3_lerp(pen_series_color(index), vec3_splat(1), request->background.y < 0.5 ? 0.35 : 0);
    ChartBars bars = {{color, (Dash)(index / SERIES_COLORS % DASH_COUNT), LINE_WIDTH}};
    ARRAY_COPY(bars.times, distribution->times);
    ARRAY_COPY(bars.heights, distribution->counts);
    bars.times.count = histogram->is_live ? bars.times.count : 1;
    for (size_t row = 0; request->style.density && row < bars.heights.count; row += bins)
        histogram_densities(histogram, distribution->counts.items + row, bars.heights.items + row);
    ARRAY_PUSH(chart->bars, bars);
    if (histogram->distributions.count > 1)
        ARRAY_PUSH(chart->legend,
                   (LegendEntry){chart_format(chart, "%s", distribution->label), bars.stroke});
}

static Limits height_limits(const Chart *chart) {
    size_t bins = chart->edges.count - 1;
    double lowest = INFINITY, top = 0;
    Numbers peaks = {0};
    for (size_t i = 0; i < chart->bars.count; i++) {
        const Numbers *heights = &chart->bars.items[i].heights;
        ARRAY_RESIZE(peaks, chart->bars.items[i].times.count);
        memset(peaks.items, 0, peaks.count * sizeof *peaks.items);
        for (size_t k = 0; k < heights->count; k++) {
            peaks.items[k / bins] = scalar_max(peaks.items[k / bins], heights->items[k]);
            lowest = heights->items[k] > 0 ? scalar_min(lowest, heights->items[k]) : lowest;
        }
        sort_doubles(peaks.items, peaks.count);
        double usual = peaks.items[3 * peaks.count / 4], peak = peaks.items[peaks.count - 1];
        bool is_capped = chart->y_scale != SCALE_LOG && usual > 0 && peak > MAX_PEAK_RATIO * usual;
        top = scalar_max(top, is_capped ? 1.3 * usual : peak);
    }
    free(peaks.items);
    if (top == 0)
        return (Limits){true, chart->y_scale == SCALE_LOG ? 0.5 : 0, 1};
    return chart->y_scale == SCALE_LOG ? (Limits){true, 0.6 * lowest, 1.5 * top}
                                       : (Limits){true, 0, 1.06 * top};
}

// Bins one wide, between whole numbers.
static bool counts_whole_numbers(const Numbers *edges) {
    return edges->items[0] - floor(edges->items[0]) == 0.5 &&
           edges->items[1] - edges->items[0] == 1;
}

static void place_bins(Chart *chart, const Histogram *histogram, const ChartStyle *style) {
    const Distribution *first = histogram->distributions.items;
    const Numbers *edges = &histogram->edges;
    double low = edges->items[0], high = edges->items[edges->count - 1];
    // A density is per unit of the axis, so that has no prefix.
    AxisUnit unit =
        reported_unit_for_axis(&first->unit, scalar_max(fabs(low), fabs(high)),
                               style->x_label || style->density || chart->x_scale != SCALE_LINEAR);
    for (size_t i = 0; i < edges->count; i++)
        ARRAY_PUSH(chart->edges, edges->items[i] / unit.size);
    for (size_t i = 0; i < histogram->categories.count; i++)
        ARRAY_PUSH(chart->categories,
                   chart_format(chart, "%s", histogram->categories.items[i].name));
    chart->x = (Limits){true, low / unit.size, high / unit.size};
    char *label = quantity_label(&first->quantity), *title = axis_unit_label(label, unit);
    chart->x_name = chart_format(chart, "%s", style->x_label ? style->x_label : title);
    free(label);
    free(title);
}

void histogram_chart(const Histogram *histogram, const ChartRequest *request, Chart *chart) {
    const ChartStyle *style = &request->style;
    bool is_mean = !histogram->is_live && histogram->distributions.items->times.count > 1;
    *chart = (Chart){.x_scale = style->log & LOG_X                        ? SCALE_LOG
                                : counts_whole_numbers(&histogram->edges) ? SCALE_WHOLE
                                                                          : SCALE_LINEAR,
                     .y_scale = style->log & LOG_Y          ? SCALE_LOG
                                : style->density || is_mean ? SCALE_LINEAR
                                                            : SCALE_WHOLE};
    place_bins(chart, histogram, style);
    for (size_t i = 0; i < histogram->distributions.count; i++)
        add_bars(chart, histogram, i, request);
    chart->y = height_limits(chart);
    chart->y_name = style->y_label    ? style->y_label
                    : !style->density ? is_mean ? "Mean number of bodies" : "Number of bodies"
                    : histogram->categories.count ? "Fraction of bodies"
                                                  : "Probability density";
    TextList warnings = histogram_warnings(histogram);
    for (size_t i = 0; i < warnings.count; i++)
        ARRAY_PUSH(chart->warnings, chart_format(chart, "%s", warnings.items[i]));
    text_list_free(&warnings);
}

TextList histogram_warnings(const Histogram *histogram) {
    const struct {
        size_t count;
        const char *reason;
    } omitted[] = {{histogram->missing, "missing or not finite"},
                   {histogram->nonpositive, "zero or negative, and its axis is logarithmic"},
                   {histogram->outside, "outside its range"}};
    TextList warnings = {0};
    for (size_t i = 0; i < COUNT_OF(omitted); i++)
        if (omitted[i].count)
            ARRAY_PUSH(
                warnings,
                text_format(
                    "the histogram of \"%s\" leaves out %zu of the %zu values, as they are %s",
                    histogram->distributions.items->quantity.name, omitted[i].count,
                    histogram->total, omitted[i].reason));
    return warnings;
}
