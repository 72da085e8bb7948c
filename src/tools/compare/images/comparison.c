// Loads and measures the pairs in a parallel pipeline, and ranks the worst.
#include "tools/compare/images/comparison.h"

#include "core/base/path.h"
#include "core/base/pipeline.h"
#include "io/image/png_file.h"

#define MAX_FILE_BYTES ((size_t)1 << 32)

char *comparison_path(const Comparison *comparison, const ImagePair *pair, PairSide side) {
    const char *path = comparison->paths[side];
    return comparison->of_folders ? path_join(path, pair->name) : text_format("%s", path);
}

const WorstPair *comparison_find_worst(const Comparison *comparison, const ImagePair *pair) {
    for (size_t i = 0; i < comparison->worst_pair_count; i++)
        if (comparison->worst_pairs[i].pair == pair)
            return &comparison->worst_pairs[i];
    return NULL;
}

static bool files_are_equal(const Bytes files[SIDES]) {
    return files[0].count && files[0].count == files[1].count &&
           memcmp(files[0].items, files[1].items, files[0].count) == 0;
}

static bool have_same_size(const Image images[SIDES]) {
    return images[0].width == images[1].width && images[0].height == images[1].height;
}

bool comparison_load(const Comparison *comparison, const ImagePair *pair, bool wants_both,
                     PairBuffers *buffers, Error *error) {
    buffers->files[SIDE_REFERENCE].count = buffers->files[SIDE_NEW].count = 0;
    bool ok = true;
    for (PairSide side = 0; ok && side < SIDES; side++) {
        if (!pair_has(pair, side))
            continue;
        char *path = comparison_path(comparison, pair, side);
        ok = (!comparison->of_folders || !path_is_stream(path) ||
              FAIL(error, "%s: not a file, but a pipe or a device", path)) &&
             path_read_file(path, MAX_FILE_BYTES, &buffers->files[side], error) &&
             ((!wants_both && files_are_equal(buffers->files)) ||
              png_decode_any_shape(&buffers->files[side], &buffers->images[side], error) ||
              FAIL_PREFIXED(error, "%s: ", path));
        free(path);
    }
    bool was_measured = pair->kind == PAIR_MEASURED && pair->metrics.counted;
    return ok && (!was_measured || have_same_size(buffers->images) ||
                  FAIL(error, "%s: the picture changed while it was being compared", pair->name));
}

void pair_buffers_free(PairBuffers *buffers) {
    for (PairSide side = 0; side < SIDES; side++) {
        free(buffers->files[side].items);
        free(buffers->images[side].pixels.items);
    }
    *buffers = (PairBuffers){0};
}

typedef struct {
    Comparison *comparison;
    Cpu cpu;
    const Progress *progress;
    PairBuffers *slots;
} ComparisonJob;

static bool measure_pair(const ComparisonJob *job, ImagePair *pair, PairBuffers *buffers,
                         Error *error) {
    const Comparison *comparison = job->comparison;
    if (!comparison_load(comparison, pair, false, buffers, error))
        return false;
    bool are_equal = files_are_equal(buffers->files);
    for (PairSide side = 0; side < SIDES; side++) {
        const Image *image = &buffers->images[are_equal ? SIDE_REFERENCE : side];
        pair->widths[side] = pair_has(pair, side) ? image->width : 0;
        pair->heights[side] = pair_has(pair, side) ? image->height : 0;
    }
    if (pair->kind != PAIR_MEASURED)
        return true;
    if (!are_equal && !have_same_size(buffers->images)) {
        pair->kind = PAIR_RESIZED;
        return true;
    }
    pair->metrics = are_equal
                        ? metrics_of_equals(pair->widths[0], pair->heights[0], &comparison->ignored)
                        : metrics_measure(buffers->images, &comparison->ignored, job->cpu, NULL);
    pair->broken = thresholds_broken(&comparison->thresholds, &pair->metrics);
    return pair->metrics.counted ||
           FAIL(error, "%s: nothing to compare: --ignore covers the whole picture", pair->name);
}

static bool measure_task(void *context, size_t slot, size_t index, Error *error) {
    const ComparisonJob *job = context;
    ImagePair *pair = &job->comparison->pairs.items[index];
    if (!measure_pair(job, pair, &job->slots[slot], error)) {
        pair->kind = PAIR_UNREADABLE;
        pair->problem = text_format("%s", error->message);
    }
    return true;
}

// A measured failure ranks highest, since it has a region to show.
static int severity(const ImagePair *pair) {
    return pair->kind == PAIR_RESIZED ? 1 : pair->broken ? 2 : 0;
}

static bool is_worse(const ImagePair *a, const ImagePair *b) {
    if (severity(a) != severity(b))
        return severity(a) > severity(b);
    const double *a_values = a->metrics.values, *b_values = b->metrics.values;
    Metric metric =
        a_values[METRIC_REGION] != b_values[METRIC_REGION] ? METRIC_REGION : METRIC_FLIP;
    return a_values[metric] > b_values[metric];
}

static void insert_worst(Comparison *comparison, const ImagePair *pair) {
    size_t rank = comparison->worst_pair_count;
    comparison->worst_pair_count += rank < MAX_WORST_PAIRS;
    for (; rank > 0 && is_worse(pair, comparison->worst_pairs[rank - 1].pair); rank--)
        if (rank < MAX_WORST_PAIRS)
            comparison->worst_pairs[rank] = comparison->worst_pairs[rank - 1];
    if (rank < MAX_WORST_PAIRS)
        comparison->worst_pairs[rank] = (WorstPair){pair};
}

static bool collect_task(void *context, size_t slot, size_t index, Error *error) {
    (void)slot;
    const ComparisonJob *job = context;
    Comparison *comparison = job->comparison;
    const ImagePair *pair = &comparison->pairs.items[index];
    comparison->counts[pair->kind]++;
    comparison->failures += !pair_passes(pair);
    if (pair->kind == PAIR_RESIZED || metrics_differ(&pair->metrics))
        insert_worst(comparison, pair);
    return progress_update(job->progress, "comparing", (long)index + 1,
                           (long)comparison->pairs.count, error);
}

// PNG decoding is serial, so each thread gets its own pair, within a memory budget. The first
// image's size stands for all.
size_t comparison_slots(const Comparison *comparison, Pool *pool) {
    enum { BYTES_PER_PIXEL = 12, BUDGET_BYTES = 2000 << 20 };
    size_t threads = (size_t)pool_threads(pool), pairs = comparison->pairs.count;
    const ImagePair *first = comparison->pairs.items;
    char *path = comparison_path(comparison, first, pair_has(first, SIDE_NEW));
    Image size = {0};
    Error unused; // reported when the pair is read
    if (pairs > 1 && !path_is_stream(path))
        png_file_read_header(path, &size, NULL, &unused);
    free(path);
    size_t slots =
        1 + BUDGET_BYTES / (1 + BYTES_PER_PIXEL * (size_t)size.width * (size_t)size.height);
    slots = threads < slots ? threads : slots;
    return pairs < slots ? pairs : slots;
}

bool comparison_measure(Comparison *comparison, Cpu cpu, const Progress *progress, Error *error) {
    size_t slots = comparison_slots(comparison, cpu.pool);
    ComparisonJob job = {comparison, cpu, progress, memory_new(slots, sizeof(PairBuffers))};
    Pipeline pipeline = {comparison->pairs.count, slots, measure_task, collect_task, &job};
    bool ok = pipeline_run(&pipeline, cpu.pool, error);
    for (size_t slot = 0; slot < slots; slot++)
        pair_buffers_free(&job.slots[slot]);
    free(job.slots);
    return ok;
}

bool comparison_check_readable(const Comparison *comparison, Error *error) {
    size_t count = comparison->counts[PAIR_UNREADABLE];
    for (size_t i = 0; i < comparison->pairs.count; i++) {
        const char *problem = comparison->pairs.items[i].problem;
        if (problem)
            return count == 1 ? FAIL(error, "%s", problem)
                              : FAIL(error, "%s (the first of %zu such frames)", problem, count);
    }
    return true;
}

void comparison_free(Comparison *comparison) {
    for (size_t i = 0; i < comparison->pairs.count; i++)
        free(comparison->pairs.items[i].problem);
    free(comparison->pairs.items);
    arena_free(&comparison->names);
}
