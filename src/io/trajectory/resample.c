// Fills the gaps between a body's samples by linear interpolation.
#include "io/trajectory/resample.h"

#include "core/base/sort.h"
#include "io/trajectory/row_check.h"

#include <inttypes.h>

enum { MAX_ADDED_ROWS = 50000000 };

// A sample is overdue after so many of its body's median intervals.
#define OVERDUE 1.5

typedef struct {
    uint32_t body, snapshot;
    uint64_t row;
} RowSample;

// Snapshots from `begin` up to `end` that lack a body, and the two samples that stand in.
typedef struct {
    uint32_t begin, end;
    RowSample from, to;
} SampleGap;

typedef ARRAY(RowSample) RowSamples;
typedef ARRAY(SampleGap) SampleGaps;

static double time_of(const RawTrajectory *raw, size_t snapshot) {
    const RowBlock *first = raw_first_block(raw, snapshot);
    return number_or(first->time, first->step);
}

// Of the intervals between a body's samples, some skip a snapshot and the others are direct.
typedef struct {
    int *balances; // for each body, how many more skip than do not
    bool has_skip, has_direct;
} IntervalStats;

// Lists the samples, if `samples` is not NULL.
static bool list_samples(RawTrajectory *raw, RowSamples *samples, IntervalStats *stats,
                         Error *error) {
    uint32_t *last_seen = raw->last_seen.items;
    memset(last_seen, 0, raw->last_seen.count * sizeof *last_seen);
    RawRows rows = {0};
    bool ok = true;
    for (uint32_t k = 0; ok && k < raw_snapshot_count(raw); k++) {
        ok = raw_load_snapshot(raw, k, &rows, error);
        const double *row = rows.items;
        for (uint32_t s = raw->snapshots.items[k]; ok && s < raw->snapshots.items[k + 1]; s++) {
            const RowBlock *block = &raw->blocks.items[s];
            for (uint32_t i = 0; i < block->rows; i++, row += raw->store.width) {
                uint32_t body = (uint32_t)*row;
                bool skipped = last_seen[body] && last_seen[body] != k;
                stats->has_skip |= skipped;
                stats->has_direct |= last_seen[body] && !skipped;
                stats->balances[body] += skipped ? 1 : -(last_seen[body] != 0);
                last_seen[body] = k + 1;
                if (samples)
                    ARRAY_PUSH(*samples, (RowSample){body, k, block->first_row + i});
            }
        }
    }
    free(rows.items);
    return ok;
}

static int compare_samples(const void *first, const void *second) {
    const RowSample *a = first, *b = second;
    return a->body != b->body ? (a->body > b->body) - (a->body < b->body)
                              : (a->snapshot > b->snapshot) - (a->snapshot < b->snapshot);
}

static int compare_gaps(const void *first, const void *second) {
    const SampleGap *a = first, *b = second;
    return a->begin != b->begin ? (a->begin > b->begin) - (a->begin < b->begin)
                                : compare_samples(&a->from, &b->from);
}

// They are regular if two thirds lie within a fifth of the median.
static double median_interval(const RawTrajectory *raw, const RowSample *own, size_t count,
                              bool *is_regular) {
    double *intervals = memory_new(count - 1, sizeof *intervals);
    for (size_t i = 1; i < count; i++)
        intervals[i - 1] = time_of(raw, own[i].snapshot) - time_of(raw, own[i - 1].snapshot);
    sort_doubles(intervals, count - 1);
    double median = intervals[(count - 2) / 2];
    size_t near = 0;
    for (size_t i = 0; i + 1 < count; i++)
        near += fabs(intervals[i] - median) < 0.2 * median;
    *is_regular = 3 * near >= 2 * (count - 1);
    free(intervals);
    return median;
}

// Where hardly any two rows share a time, or no body is in two snapshots running, a snapshot says
// nothing of the bodies that it lacks.
static bool has_staggered_rows(const RawTrajectory *raw, const IntervalStats *stats) {
    return !stats->has_direct || 10 * raw->store.rows <= 11 * raw_snapshot_count(raw);
}

// The usual case needs no sorting: on an even clock, a body that is in most snapshots is overdue
// whenever it skips one.
static bool has_only_dropouts(const RawTrajectory *raw, const IntervalStats *stats) {
    double first = time_of(raw, 1) - time_of(raw, 0);
    for (size_t k = 2; k < raw_snapshot_count(raw); k++)
        if (fabs(time_of(raw, k) - time_of(raw, k - 1) - first) > 0.1 * first)
            return false;
    for (size_t body = 0; body < raw->bodies.count; body++)
        if (stats->balances[body] > 0)
            return false;
    return !has_staggered_rows(raw, stats);
}

// For one body's samples, of which there are two or more.
static void find_gaps(const RawTrajectory *raw, const RowSample *own, size_t count,
                      const IntervalStats *stats, SampleGaps *gaps) {
    size_t length = raw_snapshot_count(raw), known = gaps->count;
    bool is_staggered = has_staggered_rows(raw, stats), is_regular;
    if (count < 3 && !is_staggered)
        return;
    double interval = median_interval(raw, own, count, &is_regular);
    // With a clock of its own and no steady rate, no sample is ever due.
    is_staggered |= count > 3 && !is_regular && stats->balances[own->body] > 0;
    for (size_t i = 1; i < count; i++) {
        double gap = time_of(raw, own[i].snapshot) - time_of(raw, own[i - 1].snapshot);
        if (own[i].snapshot > own[i - 1].snapshot + 1 && (is_staggered || gap < OVERDUE * interval))
            ARRAY_PUSH(*gaps,
                       (SampleGap){own[i - 1].snapshot + 1, own[i].snapshot, own[i - 1], own[i]});
    }
    if (gaps->count == known && !is_staggered)
        return;
    // At either end it is extrapolated, for less than an interval.
    uint32_t first = own->snapshot, last = own[count - 1].snapshot, begin = first, end = last + 1;
    while (begin && time_of(raw, first) - time_of(raw, begin - 1) < 0.999 * interval)
        begin--;
    while (end < length && time_of(raw, end) - time_of(raw, last) < 0.999 * interval)
        end++;
    if (begin < first)
        ARRAY_PUSH(*gaps, (SampleGap){begin, first, own[0], own[1]});
    if (end > last + 1)
        ARRAY_PUSH(*gaps, (SampleGap){last + 1, end, own[count - 2], own[count - 1]});
}

// `rows` has space for two, and gets the result in the first. Only the motion is interpolated.
static bool interpolate_row(const RawTrajectory *raw, const SampleGap *gap, uint32_t snapshot,
                            double *rows, Error *error) {
    size_t width = raw->store.width;
    double *row = rows, *next = rows + width;
    if (!row_store_read(&raw->store, gap->from.row, 1, row, error) ||
        !row_store_read(&raw->store, gap->to.row, 1, next, error))
        return false;
    double start = time_of(raw, gap->from.snapshot);
    double fraction = (time_of(raw, snapshot) - start) / (time_of(raw, gap->to.snapshot) - start);
    const Cell *cell = &raw->cells.items[raw_first_block(raw, snapshot)->cell];
    Vec3 images = cell_minimum_image(cell, row_position(row), row_position(next));
    Vec3 target = vec3_add(row_position(next), cell_translation(cell, images));
    Vec3 position = cell_wrap(
        cell, images,
        vec3_add_scaled(row_position(row), vec3_sub(target, row_position(row)), fraction));
    Quat rotation = quat_nlerp(row_orientation(raw, row), row_orientation(raw, next), fraction);
    for (Role role = ROLE_VX; role <= ROLE_WZ; role++)
        if (raw->slot[role])
            row[raw->slot[role]] += fraction * (next[raw->slot[role]] - row[raw->slot[role]]);
    if (raw->slot[ROLE_QW])
        memcpy(row + raw->slot[ROLE_QW], &rotation, sizeof rotation);
    memcpy(row + raw->slot[ROLE_X], &position, sizeof position);
    return true;
}

// Appends a snapshot's own rows and those for the open gaps, and closes the gaps that end with it.
static bool copy_snapshot(RawTrajectory *raw, uint32_t snapshot, SampleGaps *open, RawRows *rows,
                          RowStore *store, Error *error) {
    bool ok = raw_load_snapshot(raw, snapshot, rows, error);
    for (size_t i = 0; ok && i < rows->count; i += store->width)
        ok = row_store_add(store, rows->items + i, error);
    ARRAY_RESERVE(*rows, 2 * store->width);
    size_t kept = 0;
    for (size_t i = 0; ok && i < open->count; i++) {
        SampleGap gap = open->items[i];
        ok = interpolate_row(raw, &gap, snapshot, rows->items, error) &&
             row_store_add(store, rows->items, error);
        raw->bodies.items[gap.from.body].rows++;
        if (gap.end > snapshot + 1)
            open->items[kept++] = gap;
    }
    open->count = kept;
    return ok;
}

// Rewrites the store, with one block for each snapshot.
static bool fill_gaps(RawTrajectory *raw, SampleGaps *gaps, Error *error) {
    qsort(gaps->items, gaps->count, sizeof *gaps->items, compare_gaps);
    size_t length = raw_snapshot_count(raw), next = 0;
    RowBlock *blocks = memory_new(length, sizeof *blocks);
    RowStore store = {0};
    row_store_set_width(&store, raw->store.width);
    SampleGaps open = {0};
    RawRows rows = {0};
    bool ok = true;
    for (uint32_t k = 0; ok && k < length; k++) {
        while (next < gaps->count && gaps->items[next].begin == k)
            ARRAY_PUSH(open, gaps->items[next++]);
        blocks[k] = *raw_first_block(raw, k);
        blocks[k].first_row = store.rows;
        ok = copy_snapshot(raw, k, &open, &rows, &store, error);
        blocks[k].rows = (uint32_t)(store.rows - blocks[k].first_row);
    }
    row_store_free(&raw->store);
    raw->store = store;
    memcpy(raw->blocks.items, blocks, length * sizeof *blocks);
    raw->blocks.count = length;
    for (uint32_t k = 0; k <= length; k++)
        raw->snapshots.items[k] = k;
    free(blocks);
    free(open.items);
    free(rows.items);
    return ok && row_store_finish(&raw->store, error);
}

bool resample_table(RawTrajectory *raw, Error *error) {
    const Columns *columns = &raw->columns;
    if ((raw->format != FORMAT_CSV && !raw->has_table_rows) || !columns_have(columns, ROLE_ID) ||
        !columns_have(columns, ROLE_TIME) ||
        raw->store.rows >= raw->bodies.count * raw_snapshot_count(raw))
        return true;
    RowSamples samples = {0};
    SampleGaps gaps = {0};
    IntervalStats stats = {memory_new(raw->bodies.count, sizeof(int))};
    bool ok = list_samples(raw, NULL, &stats, error) &&
              (!stats.has_skip || has_only_dropouts(raw, &stats) ||
               list_samples(raw, &samples, &stats, error));
    if (samples.count)
        qsort(samples.items, samples.count, sizeof *samples.items, compare_samples);
    for (size_t first = 0, end = 0; ok && first < samples.count; first = end) {
        while (end < samples.count && samples.items[end].body == samples.items[first].body)
            end++;
        if (end - first > 1)
            find_gaps(raw, samples.items + first, end - first, &stats, &gaps);
    }
    free(stats.balances);
    for (size_t i = 0; i < gaps.count; i++)
        raw->resampled_rows += gaps.items[i].end - gaps.items[i].begin;
    ok = ok &&
         (raw->resampled_rows <= MAX_ADDED_ROWS ||
          FAIL(error,
               "%s: its bodies each have their own times, and putting them on one clock would add "
               "%" PRIu64 " rows, beyond the limit of %d; round the times to a common step",
               raw->name, raw->resampled_rows, MAX_ADDED_ROWS)) &&
         (!gaps.count || fill_gaps(raw, &gaps, error));
    free(samples.items);
    free(gaps.items);
    return ok;
}
