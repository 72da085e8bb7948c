#include "core/math/scalar.h"
#include "tools/compare/escape.h"
#include "tools/compare/messages.h"
#include "tools/compare/page.h"

// In the chart's own units, which are about a CSS pixel.
enum { WIDTH = 1150, HEIGHT = 150, LEFT = 56, TOP = 26, BOTTOM = 126, MAX_BARS = 500 };

typedef struct {
    const Comparison *comparison;
    Measure measure;
    size_t exhibits_shown, bars;
    double top; // the value at the top of the axis
} Plot;

static double height_of(const Plot *plot, double value) {
    return (BOTTOM - TOP) * scalar_min(value / plot->top, 1);
}

// The next of 1, 2, 4, 6, 8, 10, 20... so that its half is a round number too.
static double round_up(double value) {
    double power = pow(10, floor(log10(value))), digit = ceil(value / power);
    return power * (digit > 2 ? 2 * ceil(digit / 2) : digit);
}

static double find_top(const Comparison *comparison, Measure measure) {
    const Thresholds *thresholds = &comparison->thresholds;
    double most = 0;
    for (size_t i = 0; i < comparison->pairs.count; i++) {
        const Metrics *metrics = &comparison->pairs.items[i].metrics;
        most = scalar_max(most, metrics->values[measure]);
    }
    most = scalar_max(most, thresholds->given[measure] ? thresholds->limits[measure] : 0);
    return most > 0 ? round_up(most) : 1;
}

// Of the frames that share a bar: one that was not measured, or else failed, or else the highest.
static const Pair *speaker_for(const Plot *plot, size_t bar) {
    size_t count = plot->comparison->pairs.count;
    const Pair *pairs = plot->comparison->pairs.items, *chosen = pairs + bar * count / plot->bars;
    for (const Pair *pair = chosen; pair < pairs + (bar + 1) * count / plot->bars; pair++) {
        if (pair->kind != PAIR_MEASURED)
            return pair;
        if (pair_passes(pair) != pair_passes(chosen)
                ? pair_passes(chosen)
                : pair->metrics.values[plot->measure] > chosen->metrics.values[plot->measure])
            chosen = pair;
    }
    return chosen;
}

static void put_bar(Bytes *out, const Plot *plot, size_t bar, Bytes *text) {
    const Comparison *comparison = plot->comparison;
    const Pair *pair = speaker_for(plot, bar);
    const Exhibit *exhibit = exhibit_of(comparison, pair);
    size_t link = exhibit ? (size_t)(exhibit - comparison->exhibits) : MAX_EXHIBITS;
    bool is_measured = pair->kind == PAIR_MEASURED;
    double value = pair->metrics.values[plot->measure];
    double pitch = (double)(WIDTH - LEFT) / (double)plot->bars, width = scalar_min(0.8 * pitch, 48);
    double height = is_measured ? scalar_max(height_of(plot, value), 2) : BOTTOM - TOP;
    if (link < plot->exhibits_shown)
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
        word_value(text, plot->measure, value);
    else
        word_pair(text, comparison, pair);
    page_put(out, text);
    text_append(out, "</title></rect>%s\n", link < plot->exhibits_shown ? "</a>" : "");
}

static void put_rule(Bytes *out, const Plot *plot, double value, const char *style) {
    double y = BOTTOM - height_of(plot, value);
    text_append(out, "<line class=\"%s\" x1=\"%d\" x2=\"%d\" y1=\"%.1f\" y2=\"%.1f\"/>", style,
                LEFT, WIDTH, y, y);
}

static void put_name(Bytes *out, int x, const char *anchor, const Pair *pair) {
    text_append(out, "<text x=\"%d\" y=\"%d\" text-anchor=\"%s\">", x, BOTTOM + 17, anchor);
    escape_markup(out, pair->name);
    text_append(out, "</text>");
}

void page_plot(Bytes *out, const Comparison *comparison, Measure measure, size_t exhibits_shown) {
    size_t count = comparison->pairs.count;
    Plot plot = {comparison, measure, exhibits_shown, count < MAX_BARS ? count : MAX_BARS,
                 find_top(comparison, measure)};
    text_append(out, "<svg viewBox=\"0 0 %d %d\" role=\"img\"><text x=\"%d\" y=\"14\">%s", WIDTH,
                HEIGHT, LEFT, MEASURE_INFO[measure].label);
    if (comparison->thresholds.given[measure])
        text_append(out, " (the dashed limit is %g)", comparison->thresholds.limits[measure]);
    text_append(out, "</text>\n");
    for (int half = 0; half <= 2; half++) {
        double value = plot.top * half / 2;
        put_rule(out, &plot, value, "grid");
        text_append(out, "<text x=\"%d\" y=\"%.1f\" text-anchor=\"end\">%.4g</text>\n", LEFT - 8,
                    BOTTOM - height_of(&plot, value) + 4, value);
    }
    Bytes text = {0};
    for (size_t bar = 0; bar < plot.bars; bar++)
        put_bar(out, &plot, bar, &text);
    free(text.items);
    if (comparison->thresholds.given[measure])
        put_rule(out, &plot, comparison->thresholds.limits[measure], "limit");
    put_name(out, LEFT, "start", &comparison->pairs.items[0]);
    if (count > 1)
        put_name(out, WIDTH, "end", &comparison->pairs.items[count - 1]);
    text_append(out, "</svg>\n");
}
