#include "tools/compare/comparison.h"

#include "core/base/path.h"
#include "core/base/pipeline.h"
#include "io/image/png_file.h"

#define MAX_FILE_BYTES ((size_t)1 << 32)

char *comparison_path(const Comparison *comparison, const Pair *pair, PairSide side) {
    const char *path = comparison->paths[side];
    return comparison->of_folders ? path_join(path, pair->name) : text_format("%s", path);
}

static bool files_are_equal(const Bytes files[SIDES]) {
    return files[0].count && files[0].count == files[1].count &&
           memcmp(files[0].items, files[1].items, files[0].count) == 0;
}

static bool have_one_size(const Image pictures[SIDES]) {
    return pictures[0].width == pictures[1].width && pictures[0].height == pictures[1].height;
}

bool comparison_load(const Comparison *comparison, const Pair *pair, bool wants_both,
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
              png_decode_any_shape(&buffers->files[side], &buffers->pictures[side], error) ||
              FAIL_WITHIN(error, "%s: ", path));
        free(path);
    }
    bool was_measured = pair->kind == PAIR_MEASURED && pair->metrics.counted;
    return ok && (!was_measured || have_one_size(buffers->pictures) ||
                  FAIL(error, "%s: the picture changed while it was being compared", pair->name));
}

void pair_buffers_free(PairBuffers *buffers) {
    for (PairSide side = 0; side < SIDES; side++) {
        free(buffers->files[side].items);
        free(buffers->pictures[side].pixels.items);
    }
    *buffers = (PairBuffers){0};
}

typedef struct {
    Comparison *comparison;
    Cpu cpu;
    const Progress *progress;
    PairBuffers *slots;
} Work;

static bool judge_pair(const Work *work, Pair *pair, PairBuffers *buffers, Error *error) {
    const Comparison *comparison = work->comparison;
    if (!comparison_load(comparison, pair, false, buffers, error))
        return false;
    bool are_equal = files_are_equal(buffers->files);
    for (PairSide side = 0; side < SIDES; side++) {
        const Image *picture = &buffers->pictures[are_equal ? SIDE_REFERENCE : side];
        pair->widths[side] = pair_has(pair, side) ? picture->width : 0;
        pair->heights[side] = pair_has(pair, side) ? picture->height : 0;
    }
    if (pair->kind != PAIR_MEASURED)
        return true;
    if (!are_equal && !have_one_size(buffers->pictures)) {
        pair->kind = PAIR_RESIZED;
        return true;
    }
    pair->metrics = are_equal
                        ? metrics_of_equals(pair->widths[0], pair->heights[0], &comparison->ignored)
                        : metrics_measure(buffers->pictures, &comparison->ignored, work->cpu, NULL);
    pair->broken = thresholds_broken(&comparison->thresholds, &pair->metrics);
    return pair->metrics.counted ||
           FAIL(error, "%s: nothing to compare: --ignore covers the whole picture", pair->name);
}

static bool measure_pair(void *context, size_t slot, size_t index, Error *error) {
    const Work *work = context;
    Pair *pair = &work->comparison->pairs.items[index];
    if (!judge_pair(work, pair, &work->slots[slot], error)) {
        pair->kind = PAIR_UNREADABLE;
        pair->problem = text_format("%s", error->message);
    }
    return true;
}

// A measured failure comes first, since it has a place to show.
static int gravity_of(const Pair *pair) {
    return pair->kind == PAIR_RESIZED ? 1 : pair->broken ? 2 : 0;
}

static bool is_worse(const Pair *a, const Pair *b) {
    if (gravity_of(a) != gravity_of(b))
        return gravity_of(a) > gravity_of(b);
    const double *these = a->metrics.values, *those = b->metrics.values;
    Measure measure =
        these[MEASURE_REGION] != those[MEASURE_REGION] ? MEASURE_REGION : MEASURE_FLIP;
    return these[measure] > those[measure];
}

static void offer_exhibit(Comparison *comparison, const Pair *pair) {
    size_t place = comparison->exhibit_count;
    comparison->exhibit_count += place < MAX_EXHIBITS;
    for (; place > 0 && is_worse(pair, comparison->exhibits[place - 1].pair); place--)
        if (place < MAX_EXHIBITS)
            comparison->exhibits[place] = comparison->exhibits[place - 1];
    if (place < MAX_EXHIBITS)
        comparison->exhibits[place] = (Exhibit){pair};
}

static bool tally_pair(void *context, size_t slot, size_t index, Error *error) {
    (void)slot;
    const Work *work = context;
    Comparison *comparison = work->comparison;
    const Pair *pair = &comparison->pairs.items[index];
    comparison->counts[pair->kind]++;
    comparison->failures += !pair_passes(pair);
    if (pair->kind == PAIR_RESIZED || metrics_differ(&pair->metrics))
        offer_exhibit(comparison, pair);
    return progress_update(work->progress, "comparing", (long)index + 1,
                           (long)comparison->pairs.count, error);
}

// Decoding is serial, so every thread gets a pair of its own, unless the pictures are huge. The
// first one stands for them all.
size_t comparison_slots(const Comparison *comparison, Pool *pool) {
    enum { BYTES_A_PIXEL = 12, BUDGET = 2000 << 20 };
    size_t threads = (size_t)pool_threads(pool), pairs = comparison->pairs.count;
    const Pair *first = comparison->pairs.items;
    char *path = comparison_path(comparison, first, pair_has(first, SIDE_NEW));
    Image size = {0};
    Error unused; // it is found again when the pair is read
    if (pairs > 1 && !path_is_stream(path))
        png_file_peek(path, &size, NULL, &unused);
    free(path);
    size_t slots = 1 + BUDGET / (1 + BYTES_A_PIXEL * (size_t)size.width * (size_t)size.height);
    slots = threads < slots ? threads : slots;
    return pairs < slots ? pairs : slots;
}

bool comparison_measure(Comparison *comparison, Cpu cpu, const Progress *progress, Error *error) {
    size_t slots = comparison_slots(comparison, cpu.pool);
    Work work = {comparison, cpu, progress, memory_new(slots, sizeof(PairBuffers))};
    Pipeline pipeline = {comparison->pairs.count, slots, measure_pair, tally_pair, &work};
    bool ok = pipeline_run(&pipeline, cpu.pool, error);
    for (size_t slot = 0; slot < slots; slot++)
        pair_buffers_free(&work.slots[slot]);
    free(work.slots);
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
