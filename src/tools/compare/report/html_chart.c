// The HTML report's SVG bar chart of a metric by frame.
#include "core/base/escape.h"
#include "core/math/scalar.h"
#include "tools/compare/report/html_parts.h"
#include "tools/compare/report/messages.h"

// In SVG user units, each about a CSS pixel.
enum { WIDTH = 1150, HEIGHT = 150, LEFT = 56, TOP = 26, BOTTOM = 126, MAX_BARS = 500 };

typedef struct {
    const Comparison *comparison;
    Metric metric;
    size_t worst_shown, bars;
    double y_max; // the value at the top of the axis
} BarChart;

static double height_of(const BarChart *chart, double value) {
    return (BOTTOM - TOP) * scalar_min(value / chart->y_max, 1);
}

// The next of 1, 2, 4, 6, 8, 10, 20... so that its half is a round number too.
static double round_up(double value) {
    double power = pow(10, floor(log10(value))), digit = ceil(value / power);
    return power * (digit > 2 ? 2 * ceil(digit / 2) : digit);
}

static double find_y_max(const Comparison *comparison, Metric metric) {
    const Thresholds *thresholds = &comparison->thresholds;
    double max_value = 0;
    for (size_t i = 0; i < comparison->pairs.count; i++) {
        const Metrics *metrics = &comparison->pairs.items[i].metrics;
        max_value = scalar_max(max_value, metrics->values[metric]);
    }
    max_value = scalar_max(max_value, thresholds->given[metric] ? thresholds->limits[metric] : 0);
    return max_value > 0 ? round_up(max_value) : 1;
}

// The pair that a bar of several frames shows: an unmeasured one, or else a failure, or else the
// highest.
static const ImagePair *pair_for_bar(const BarChart *chart, size_t bar) {
    size_t count = chart->comparison->pairs.count;
    const ImagePair *pairs = chart->comparison->pairs.items,
                    *chosen = pairs + bar * count / chart->bars;
    for (const ImagePair *pair = chosen; pair < pairs + (bar + 1) * count / chart->bars; pair++) {
        if (pair->kind != PAIR_MEASURED)
            return pair;
        if (pair_passes(pair) != pair_passes(chosen)
                ? pair_passes(chosen)
                : pair->metrics.values[chart->metric] > chosen->metrics.values[chart->metric])
            chosen = pair;
    }
    return chosen;
}

static void put_bar(Bytes *out, const BarChart *chart, size_t bar, Bytes *text) {
    const Comparison *comparison = chart->comparison;
    const ImagePair *pair = pair_for_bar(chart, bar);
    const WorstPair *worst_pair = comparison_find_worst(comparison, pair);
    size_t link = worst_pair ? (size_t)(worst_pair - comparison->worst_pairs) : MAX_WORST_PAIRS;
    bool is_measured = pair->kind == PAIR_MEASURED;
    double value = pair->metrics.values[chart->metric];
    double pitch = (double)(WIDTH - LEFT) / (double)chart->bars,
           width = scalar_min(0.8 * pitch, 48);
    double height = is_measured ? scalar_max(height_of(chart, value), 2) : BOTTOM - TOP;
    if (link < chart->worst_shown)
        text_append(out, "<a href=\"#worst%zu\">", link);
    text_append(out,
                "<rect class=\"%s\" x=\"%.2f\" y=\"%.1f\" width=\"%.2f\" height=\"%.1f\"><title>",
                !is_measured   ? "gap"
                : pair->broken ? "fail"
                               : "pass",
                LEFT + pitch * ((double)bar + 0.5) - width / 2, BOTTOM - height, width, height);
    escape_plain(text, pair->name);
    text_append(text, ": ");
    if (is_measured)
        message_value(text, chart->metric, value);
    else
        message_pair(text, comparison, pair);
    html_put_text(out, text);
    text_append(out, "</title></rect>%s\n", link < chart->worst_shown ? "</a>" : "");
}

static void put_line(Bytes *out, const BarChart *chart, double value, const char *style) {
    double y = BOTTOM - height_of(chart, value);
    text_append(out, "<line class=\"%s\" x1=\"%d\" x2=\"%d\" y1=\"%.1f\" y2=\"%.1f\"/>", style,
                LEFT, WIDTH, y, y);
}

static void put_name(Bytes *out, int x, const char *anchor, const ImagePair *pair) {
    text_append(out, "<text x=\"%d\" y=\"%d\" text-anchor=\"%s\">", x, BOTTOM + 17, anchor);
    escape_markup(out, pair->name);
    text_append(out, "</text>");
}

void html_chart(Bytes *out, const Comparison *comparison, Metric metric, size_t worst_shown) {
    size_t count = comparison->pairs.count;
    BarChart chart = {comparison, metric, worst_shown, count < MAX_BARS ? count : MAX_BARS,
                      find_y_max(comparison, metric)};
    text_append(out, "<svg viewBox=\"0 0 %d %d\" role=\"img\"><text x=\"%d\" y=\"14\">%s", WIDTH,
                HEIGHT, LEFT, METRIC_INFO[metric].label);
    if (comparison->thresholds.given[metric])
        text_append(out, " (the dashed limit is %g)", comparison->thresholds.limits[metric]);
    text_append(out, "</text>\n");
    for (int half = 0; half <= 2; half++) {
        double value = chart.y_max * half / 2;
        put_line(out, &chart, value, "grid");
        text_append(out, "<text x=\"%d\" y=\"%.1f\" text-anchor=\"end\">%.4g</text>\n", LEFT - 8,
                    BOTTOM - height_of(&chart, value) + 4, value);
    }
    Bytes text = {0};
    for (size_t bar = 0; bar < chart.bars; bar++)
        put_bar(out, &chart, bar, &text);
    free(text.items);
    if (comparison->thresholds.given[metric])
        put_line(out, &chart, comparison->thresholds.limits[metric], "limit");
    put_name(out, LEFT, "start", &comparison->pairs.items[0]);
    if (count > 1)
        put_name(out, WIDTH, "end", &comparison->pairs.items[count - 1]);
    text_append(out, "</svg>\n");
}
