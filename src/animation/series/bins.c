#include "animation/series/bins.h"

#include "core/base/sort.h"

enum { MAX_SAMPLE = 8192, BINS_AROUND_CONSTANT = 7 };

void value_summary_add(ValueSummary *summary, double value) {
    summary->min = summary->count ? scalar_min(summary->min, value) : value;
    summary->max = summary->count ? scalar_max(summary->max, value) : value;
    summary->has_fractions = summary->has_fractions || value != floor(value);
    if (summary->count++ & (((size_t)1 << summary->sample_shift) - 1))
        return;
    Numbers *sample = &summary->sample;
    if (sample->count == MAX_SAMPLE) {
        sample->count /= 2;
        for (size_t i = 0; i < sample->count; i++)
            sample->items[i] = sample->items[2 * i];
        summary->sample_shift++;
    }
    ARRAY_PUSH(*sample, value);
}

static double distance_between(double low, double high, bool is_log) {
    return is_log ? log(high) - log(low) : high - low;
}

// The greater of the Freedman-Diaconis rule's and Sturges's.
static double natural_bin_count(ValueSummary *summary, Limits range, bool is_log, double count) {
    Numbers *sample = &summary->sample;
    double spread = 0;
    if (sample->count) {
        sort_doubles(sample->items, sample->count);
        spread = distance_between(sample->items[sample->count / 4],
                                  sample->items[3 * sample->count / 4], is_log);
    }
    double span = distance_between(range.low, range.high, is_log);
    // Few values leave most of many bins empty, and the rule has no answer if most are equal.
    double by_spread = spread > 0 ? span * cbrt(count) / (2 * spread) : INFINITY;
    return scalar_max(log2(count) + 1, scalar_min(by_spread, 2 * sqrt(count)));
}

// So that an edge is 0.3, which 3 times 0.1 is not.
static double tidy(double number) {
    char text[32];
    snprintf(text, sizeof text, "%.15g", number);
    return strtod(text, NULL);
}

static void add_even_edges(Numbers *edges, Limits range, int bins, bool is_log) {
    double step = distance_between(range.low, range.high, is_log) / bins;
    for (int i = 0; i < bins; i++)
        ARRAY_PUSH(*edges, is_log ? range.low * exp(i * step) : range.low + i * step);
    ARRAY_PUSH(*edges, range.high);
}

// The nearest of 1, 2, 2.5 and 5 times a power of ten that is at least `min`.
static double round_width(double wanted, double min) {
    static const double digits[] = {1, 2, 2.5, 5, 10};
    double decade = ticks_decade(wanted);
    size_t i = 0;
    while (i + 1 < COUNT_OF(digits) &&
           (digits[i] * decade < min || sqrt(digits[i] * digits[i + 1]) * decade < wanted))
        i++;
    return digits[i] * decade;
}

// Whether rounding errors would split a common value, such as a starting speed, between two bins.
static bool splits_a_value(const Numbers *sample, double width) {
    size_t near = 0;
    for (size_t i = 0; i < sample->count; i++) {
        double value = sample->items[i], edge = width * round(value / width);
        near += value < edge && edge - value < 1e-6 * fabs(edge) && edge - value < 1e-3 * width;
    }
    return 50 * near > sample->count;
}

// The edges are multiples of the width, or else the bins' middles are.
static void add_round_edges(Numbers *edges, const Numbers *sample, Limits range, double width) {
    double offset = splits_a_value(sample, width) ? 0.5 : 0;
    double first = floor(range.low / width - offset) + offset;
    first -= tidy(first * width) > range.low;
    do
        ARRAY_PUSH(*edges, tidy((first + (double)edges->count) * width));
    while (edges->count < 2 || edges->items[edges->count - 1] < range.high);
}

// Each has the same number of whole values, and no value is on an edge.
static void add_whole_edges(Numbers *edges, Limits range, double width) {
    do
        ARRAY_PUSH(*edges, ceil(range.low) - 0.5 + width * (double)edges->count);
    while (edges->count < 2 || edges->items[edges->count - 1] < floor(range.high));
}

void bins_choose(ValueSummary *summary, const ChartStyle *style, size_t typical_count, int max_bins,
                 Numbers *edges) {
    bool is_log = style->log & LOG_X;
    Limits range = isnan(style->min) ? (Limits){false, summary->min, summary->max}
                                     : (Limits){true, style->min, style->max};
    double size = scalar_max(fabs(range.low), fabs(range.high));
    bool is_whole = !summary->has_fractions && summary->count && !is_log && size < 1e15;
    // Keyframes keep about seven digits, so values that are nearer than this are equal.
    if (!range.is_given && range.high - range.low <= (is_whole ? 0 : 1e-6 * size + 1e-290)) {
        double half = is_whole || size < 1e-280 ? BINS_AROUND_CONSTANT / 2.0 : size / 20;
        add_even_edges(edges, (Limits){true, range.low - half, range.high + half},
                       style->bins ? style->bins : BINS_AROUND_CONSTANT, is_log);
        return;
    }
    double span = range.high - range.low;
    double bins = scalar_min(
        natural_bin_count(summary, range, is_log, scalar_max((double)typical_count, 1)), max_bins);
    if (style->bins)
        add_even_edges(edges, range, style->bins, is_log);
    else if (is_whole && !range.is_given)
        add_whole_edges(edges, range, span < max_bins / 2.0 ? 1 : ceil(span / bins));
    else if (is_log)
        add_even_edges(edges, range, (int)ceil(bins), true);
    else if (range.is_given)
        add_even_edges(edges, range,
                       (int)ceil(span / round_width(span / bins, span / max_bins) - 1e-6), false);
    else
        add_round_edges(edges, &summary->sample, range, round_width(span / bins, span / max_bins));
}

// The arithmetic gives a guess, and the edges themselves decide.
void bins_count(const Numbers *edges, bool is_log, const double *values, size_t count,
                double *counts) {
    const double *at = edges->items;
    size_t last = edges->count - 2;
    double scale = (double)(last + 1) / distance_between(at[0], at[last + 1], is_log);
    for (size_t i = 0; i < count; i++) {
        double value = values[i];
        if (!(value >= at[0] && value <= at[last + 1]))
            continue;
        double guess = (is_log ? log(value / at[0]) : value - at[0]) * scale;
        size_t bin = guess < (double)last ? (size_t)guess : last;
        while (value < at[bin])
            bin--;
        while (bin < last && value >= at[bin + 1])
            bin++;
        counts[bin]++;
    }
}
