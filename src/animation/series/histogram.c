// Reads the bodies' values twice: to choose the bins, and to count them.
#include "animation/series/histogram.h"

#include "animation/series/bins.h"
#include "animation/series/shown_units.h"
#include "run/frame_stream.h"
#include "run/interpolator.h"

// Up to so many values are kept from the first reading, which saves the second.
enum { MAX_KEPT_VALUES = 1 << 23 };

enum { MAX_FIGURE_BINS = 80, MAX_LIVE_BINS = 40 };

// A film's bins span all its frames, so even a few bodies get as many as these would.
enum { MIN_LIVE_COUNT = 100 };

typedef struct {
    Histogram *histogram;
    const ChartRequest *request;
    Subjects subjects;
    Interpolator interpolator;
    FrameStream stream;
    FrameGroup group;
    Numbers values;       // of the frames that are kept, and then of the latest
    ARRAY(size_t) ends;   // in `values`, of each frame that is kept
    ValueSummary summary; // of those that a bin may have
    size_t max_count;     // of them in one set of bars
} HistogramReader;

static bool find_quantity(const RunDesc *desc, const ChartRequest *request, Quantity *quantity,
                          Error *error) {
    const ChartStyle *style = &request->style;
    const char *text = request->quantity;
    if (!quantity_find_scalar(text, desc, quantity, error))
        return FAIL_PREFIXED(error, "%s: ", desc->name);
    quantity->is_categorical |=
        expression_traits(quantity->expression).type == EXPRESSION_CONDITION;
    if (!quantity_is_per_body(quantity))
        return FAIL(error,
                    "%s: \"%s\" is one number for the whole frame, and a histogram needs one for "
                    "each body",
                    desc->name, text);
    return !quantity->is_categorical ||
           !(style->bins || style->log & LOG_X || !isnan(style->min)) ||
           FAIL(error,
                "%s: \"%s\" has a bar for each category, so it takes no bins, range or logarithmic "
                "x axis",
                desc->name, text);
}

bool histogram_check(const RunDesc *desc, const ChartRequest *request, Error *error) {
    Quantity quantity = {0};
    Subjects subjects = {0};
    bool ok = shown_units_check(desc, error) && find_quantity(desc, request, &quantity, error) &&
              subjects_find(&subjects, desc, request->bodies, error);
    quantity_free(&quantity);
    free(subjects.items);
    return ok;
}

static Category *find_category(const Histogram *histogram, double value) {
    for (size_t i = 0; i < histogram->categories.count; i++)
        if (histogram->categories.items[i].value == value)
            return &histogram->categories.items[i];
    return NULL;
}

// Appends the values of the frame's bodies that count, and lists any new categories.
static bool add_values(HistogramReader *reader, const Distribution *distribution,
                       const Frame *frame, Error *error) {
    Histogram *histogram = reader->histogram;
    const Quantity *quantity = &distribution->quantity;
    const Body *bodies = distribution->run->desc.model.bodies.items;
    ARRAY_RESERVE(reader->values, reader->values.count + frame->states.count);
    double *values = reader->values.items + reader->values.count;
    if (!expression_evaluate(quantity->expression, frame, frame->states.items, frame->states.count,
                             values, error))
        return false;
    for (size_t i = 0; i < frame->states.count; i++) {
        const BodyState *state = &frame->states.items[i];
        if (reader->subjects.count ? !subjects_have(&reader->subjects, state->id)
                                   : bodies[state->id].fixed)
            continue;
        double value = values[i] / distribution->unit.base.size;
        reader->values.items[reader->values.count++] = value;
        if (!quantity->is_categorical || isnan(value) || find_category(histogram, value))
            continue;
        if (histogram->categories.count == MAX_BINS)
            return FAIL(error, "%s: \"%s\" has over %d categories", distribution->run->desc.name,
                        reader->request->quantity, MAX_BINS);
        ARRAY_PUSH(histogram->categories,
                   (Category){value, expression_text(quantity->expression, frame, state)});
    }
    return true;
}

static bool read_values(HistogramReader *reader, const Distribution *distribution, double time,
                        Error *error) {
    const Run *run = distribution->run;
    if (!frame_stream_suits(run) ||
        expression_traits(distribution->quantity.expression).needs_whole_frame)
        return interpolator_read_time(&reader->interpolator, run, time, error) &&
               add_values(reader, distribution, &reader->interpolator.frame, error);
    bool ok = frame_stream_open(&reader->stream, run, time, error);
    for (size_t group = 0; ok && group < reader->stream.group_count; group++)
        ok = frame_stream_read(&reader->stream, group, &reader->group, error) &&
             add_values(reader, distribution, &reader->group.frame, error);
    return ok;
}

static void summarize(HistogramReader *reader, const double *values, size_t count) {
    Histogram *histogram = reader->histogram;
    const ChartStyle *style = &reader->request->style;
    double size = histogram->distributions.items->unit.base.size;
    double min = style->min / size, max = style->max / size;
    histogram->total += count;
    for (size_t i = 0; i < count; i++)
        if (!(fabs(values[i]) < 1e300))
            histogram->missing++;
        else if (style->log & LOG_X && values[i] <= 0)
            histogram->nonpositive++;
        else if (values[i] < min || values[i] > max)
            histogram->outside++;
        else
            value_summary_add(&reader->summary, values[i]);
}

static void count_values(const HistogramReader *reader, const double *values, size_t count,
                         double *row) {
    const Histogram *histogram = reader->histogram;
    if (!histogram->categories.count)
        bins_count(&histogram->edges, reader->request->style.log & LOG_X, values, count, row);
    for (size_t i = 0; histogram->categories.count && i < count; i++)
        if (!isnan(values[i]))
            row[find_category(histogram, values[i]) - histogram->categories.items]++;
}

// `frames` counts the pass's times, over all the distributions.
static bool scan(HistogramReader *reader, Distribution *distribution, bool is_counting,
                 size_t *frames, const ExecContext *exec, Error *error) {
    const Histogram *histogram = reader->histogram;
    size_t bins = histogram->edges.count - 1, times = distribution->times.count,
           before = reader->summary.count;
    if (is_counting)
        ARRAY_EXTEND(distribution->counts, bins * (histogram->is_live ? times : 1));
    if (!subjects_find(&reader->subjects, &distribution->run->desc, reader->request->bodies, error))
        return false;
    for (size_t k = 0; k < times; k++) {
        size_t frame = (*frames)++, kept = reader->ends.count;
        size_t earlier = frame < kept ? frame : kept,
               start = earlier ? reader->ends.items[earlier - 1] : 0;
        if (frame >= kept) {
            reader->values.count = start;
            if (!read_values(reader, distribution, distribution->times.items[k], error))
                return false;
        }
        size_t end = frame < kept ? reader->ends.items[frame] : reader->values.count;
        ARRAY_RESERVE(reader->values, end);
        if (is_counting)
            count_values(reader, reader->values.items + start, end - start,
                         distribution->counts.items + (histogram->is_live ? k * bins : 0));
        else
            summarize(reader, reader->values.items + start, end - start);
        if (!is_counting && frame == kept && end <= MAX_KEPT_VALUES)
            ARRAY_PUSH(reader->ends, end);
        if (!progress_update(exec->progress, "measuring", (long)k + 1, (long)times, error))
            return false;
    }
    size_t count = (reader->summary.count - before) / (histogram->is_live && times ? times : 1);
    reader->max_count = count > reader->max_count ? count : reader->max_count;
    for (size_t bin = 0; is_counting && !histogram->is_live && bin < bins; bin++)
        distribution->counts.items[bin] /= (double)times;
    return true;
}

static int compare_categories(const void *a, const void *b) {
    return strverscmp(((const Category *)a)->name, ((const Category *)b)->name);
}

static bool choose_bins(HistogramReader *reader, Error *error) {
    Histogram *histogram = reader->histogram;
    const Distribution *first = histogram->distributions.items;
    if (!reader->summary.count && !histogram->outside)
        return FAIL(
            error, "%s: %s", first->run->desc.name,
            histogram->nonpositive ? "no value is positive, so a logarithmic axis cannot show any"
            : histogram->missing   ? "no body has a value to count"
            : scene_selection(&first->run->desc.scene) ? "no moving body is selected then"
                                                       : "there is no moving body to count");
    if (histogram->categories.count) {
        qsort(histogram->categories.items, histogram->categories.count, sizeof(Category),
              compare_categories);
        for (size_t i = 0; i <= histogram->categories.count; i++)
            ARRAY_PUSH(histogram->edges, (double)i);
        return true;
    }
    ChartStyle style = reader->request->style;
    style.min /= first->unit.base.size;
    style.max /= first->unit.base.size;
    if (histogram->is_live && reader->max_count < MIN_LIVE_COUNT)
        reader->max_count = MIN_LIVE_COUNT;
    bins_choose(&reader->summary, &style, reader->max_count,
                histogram->is_live ? MAX_LIVE_BINS : MAX_FIGURE_BINS, &histogram->edges);
    return true;
}

bool histogram_measure(Histogram *histogram, const ChartRequest *request, const ExecContext *exec,
                       Error *error) {
    Distribution *first = histogram->distributions.items,
                 *end = first + histogram->distributions.count;
    for (Distribution *each = first; each < end; each++) {
        const RunDesc *desc = &each->run->desc;
        if (!find_quantity(desc, request, &each->quantity, error))
            return false;
        if (each->quantity.is_categorical != first->quantity.is_categorical)
            return FAIL(error, "%s: \"%s\" is a number in one run and a category in another",
                        desc->name, request->quantity);
        each->unit = reported_unit(desc, &each->quantity);
        reported_unit_intersect(&first->unit, &each->unit);
    }
    HistogramReader reader = {histogram, request};
    bool ok = true;
    for (int is_counting = 0; ok && is_counting < 2; is_counting++) {
        size_t frames = 0;
        for (Distribution *each = first; ok && each < end; each++)
            ok = scan(&reader, each, is_counting, &frames, exec, error);
        ok = ok && (is_counting || choose_bins(&reader, error));
    }
    free(reader.subjects.items);
    interpolator_free(&reader.interpolator);
    frame_stream_free(&reader.stream);
    frame_group_free(&reader.group);
    free(reader.values.items);
    free(reader.ends.items);
    free(reader.summary.sample.items);
    return ok;
}

void histogram_free(Histogram *histogram) {
    for (size_t i = 0; i < histogram->distributions.count; i++) {
        Distribution *distribution = &histogram->distributions.items[i];
        free(distribution->times.items);
        free(distribution->counts.items);
        quantity_free(&distribution->quantity);
    }
    for (size_t i = 0; i < histogram->categories.count; i++)
        free(histogram->categories.items[i].name);
    free(histogram->distributions.items);
    free(histogram->edges.items);
    free(histogram->categories.items);
}
