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
} Sample;

// Snapshots from `begin` up to `end` that lack a body, and the two samples that stand in.
typedef struct {
    uint32_t begin, end;
    Sample from, to;
} Gap;

typedef ARRAY(Sample) Samples;
typedef ARRAY(Gap) Gaps;

static double time_of(const RawTrajectory *recording, size_t snapshot) {
    const Stretch *first = recording_moment(recording, snapshot);
    return number_or(first->time, first->step);
}

// Lists the samples, if `samples` is not NULL. `balances` gets, for each body, how many more of its
// intervals skip a snapshot than do not.
static bool list_samples(RawTrajectory *recording, Samples *samples, int *balances, bool *skips,
                         Error *error) {
    uint32_t *last_seen = recording->last_seen.items;
    memset(last_seen, 0, recording->last_seen.count * sizeof *last_seen);
    Rows rows = {0};
    bool ok = true;
    for (uint32_t k = 0; ok && k < recording_length(recording); k++) {
        ok = recording_load(recording, k, &rows, error);
        const double *row = rows.items;
        for (uint32_t s = recording->snapshots.items[k];
             ok && s < recording->snapshots.items[k + 1]; s++) {
            const Stretch *stretch = &recording->stretches.items[s];
            for (uint32_t i = 0; i < stretch->rows; i++, row += recording->store.width) {
                uint32_t body = (uint32_t)*row;
                bool skipped = last_seen[body] && last_seen[body] != k;
                *skips |= skipped;
                balances[body] += skipped ? 1 : -(last_seen[body] != 0);
                last_seen[body] = k + 1;
                if (samples)
                    ARRAY_PUSH(*samples, (Sample){body, k, stretch->first_row + i});
            }
        }
    }
    free(rows.items);
    return ok;
}

static int compare_samples(const void *first, const void *second) {
    const Sample *a = first, *b = second;
    return a->body != b->body ? (a->body > b->body) - (a->body < b->body)
                              : (a->snapshot > b->snapshot) - (a->snapshot < b->snapshot);
}

static int compare_gaps(const void *first, const void *second) {
    const Gap *a = first, *b = second;
    return a->begin != b->begin ? (a->begin > b->begin) - (a->begin < b->begin)
                                : compare_samples(&a->from, &b->from);
}

static double median_interval(const RawTrajectory *recording, const Sample *own, size_t count) {
    double *intervals = memory_new(count - 1, sizeof *intervals);
    for (size_t i = 1; i < count; i++)
        intervals[i - 1] =
            time_of(recording, own[i].snapshot) - time_of(recording, own[i - 1].snapshot);
    sort_numbers(intervals, count - 1);
    double median = intervals[(count - 2) / 2];
    free(intervals);
    return median;
}

// Where hardly any two rows share a time, a snapshot says nothing of the bodies that it lacks.
static bool has_staggered_rows(const RawTrajectory *recording) {
    return 10 * recording->store.rows <= 11 * recording_length(recording);
}

// The usual case needs no sorting: on an even clock, a body that is in most snapshots is overdue
// whenever it skips one.
static bool has_only_dropouts(const RawTrajectory *recording, const int *balances) {
    double first = time_of(recording, 1) - time_of(recording, 0);
    for (size_t k = 2; k < recording_length(recording); k++)
        if (fabs(time_of(recording, k) - time_of(recording, k - 1) - first) > 0.1 * first)
            return false;
    for (size_t body = 0; body < recording->tracks.count; body++)
        if (balances[body] > 0)
            return false;
    return !has_staggered_rows(recording);
}

// For one body's samples, of which there are two or more.
static void find_gaps(const RawTrajectory *recording, const Sample *own, size_t count, Gaps *gaps) {
    size_t length = recording_length(recording), known = gaps->count;
    bool is_staggered = has_staggered_rows(recording);
    if (count < 3 && !is_staggered)
        return;
    double interval = median_interval(recording, own, count);
    for (size_t i = 1; i < count; i++) {
        double gap = time_of(recording, own[i].snapshot) - time_of(recording, own[i - 1].snapshot);
        if (own[i].snapshot > own[i - 1].snapshot + 1 && (is_staggered || gap < OVERDUE * interval))
            ARRAY_PUSH(*gaps, (Gap){own[i - 1].snapshot + 1, own[i].snapshot, own[i - 1], own[i]});
    }
    if (gaps->count == known && !is_staggered)
        return;
    // At either end it is extrapolated, for less than an interval.
    uint32_t first = own->snapshot, last = own[count - 1].snapshot, begin = first, end = last + 1;
    while (begin && time_of(recording, first) - time_of(recording, begin - 1) < 0.999 * interval)
        begin--;
    while (end < length && time_of(recording, end) - time_of(recording, last) < 0.999 * interval)
        end++;
    if (begin < first)
        ARRAY_PUSH(*gaps, (Gap){begin, first, own[0], own[1]});
    if (end > last + 1)
        ARRAY_PUSH(*gaps, (Gap){last + 1, end, own[count - 2], own[count - 1]});
}

// `rows` has space for two, and gets the result in the first. Only the motion is interpolated.
static bool interpolate_row(const RawTrajectory *recording, const Gap *gap, uint32_t snapshot,
                            double *rows, Error *error) {
    size_t width = recording->store.width;
    double *row = rows, *next = rows + width;
    if (!row_store_read(&recording->store, gap->from.row, 1, row, error) ||
        !row_store_read(&recording->store, gap->to.row, 1, next, error))
        return false;
    double start = time_of(recording, gap->from.snapshot);
    double fraction =
        (time_of(recording, snapshot) - start) / (time_of(recording, gap->to.snapshot) - start);
    const Cell *cell = &recording->cells.items[recording_moment(recording, snapshot)->cell];
    Vec3 images = cell_minimum_image(cell, row_position(row), row_position(next));
    Vec3 target = vec3_add(row_position(next), cell_translation(cell, images));
    Vec3 position = cell_wrap(
        cell, images,
        vec3_add_scaled(row_position(row), vec3_sub(target, row_position(row)), fraction));
    Quat rotation =
        quat_blend(row_orientation(recording, row), row_orientation(recording, next), fraction);
    for (Role role = ROLE_VX; role <= ROLE_WZ; role++)
        if (recording->slot[role])
            row[recording->slot[role]] +=
                fraction * (next[recording->slot[role]] - row[recording->slot[role]]);
    if (recording->slot[ROLE_QW])
        memcpy(row + recording->slot[ROLE_QW], &rotation, sizeof rotation);
    memcpy(row + recording->slot[ROLE_X], &position, sizeof position);
    return true;
}

// Appends a snapshot's own rows and those for the open gaps, and closes the gaps that end with it.
static bool copy_snapshot(RawTrajectory *recording, uint32_t snapshot, Gaps *open, Rows *rows,
                          RowStore *store, Error *error) {
    bool ok = recording_load(recording, snapshot, rows, error);
    for (size_t i = 0; ok && i < rows->count; i += store->width)
        ok = row_store_add(store, rows->items + i, error);
    ARRAY_RESERVE(*rows, 2 * store->width);
    size_t kept = 0;
    for (size_t i = 0; ok && i < open->count; i++) {
        Gap gap = open->items[i];
        ok = interpolate_row(recording, &gap, snapshot, rows->items, error) &&
             row_store_add(store, rows->items, error);
        recording->tracks.items[gap.from.body].rows++;
        if (gap.end > snapshot + 1)
            open->items[kept++] = gap;
    }
    open->count = kept;
    return ok;
}

// Rewrites the store, with one stretch for each snapshot.
static bool fill_gaps(RawTrajectory *recording, Gaps *gaps, Error *error) {
    qsort(gaps->items, gaps->count, sizeof *gaps->items, compare_gaps);
    size_t length = recording_length(recording), next = 0;
    Stretch *stretches = memory_new(length, sizeof *stretches);
    RowStore store = {0};
    row_store_set_width(&store, recording->store.width);
    Gaps open = {0};
    Rows rows = {0};
    bool ok = true;
    for (uint32_t k = 0; ok && k < length; k++) {
        while (next < gaps->count && gaps->items[next].begin == k)
            ARRAY_PUSH(open, gaps->items[next++]);
        stretches[k] = *recording_moment(recording, k);
        stretches[k].first_row = store.rows;
        ok = copy_snapshot(recording, k, &open, &rows, &store, error);
        stretches[k].rows = (uint32_t)(store.rows - stretches[k].first_row);
    }
    row_store_free(&recording->store);
    recording->store = store;
    memcpy(recording->stretches.items, stretches, length * sizeof *stretches);
    recording->stretches.count = length;
    for (uint32_t k = 0; k <= length; k++)
        recording->snapshots.items[k] = k;
    free(stretches);
    free(open.items);
    free(rows.items);
    return ok && row_store_seal(&recording->store, error);
}

bool resample_table(RawTrajectory *recording, Error *error) {
    const Columns *columns = &recording->columns;
    if (recording->format != FORMAT_CSV || !columns_have(columns, ROLE_ID) ||
        !columns_have(columns, ROLE_TIME) ||
        recording->store.rows >= recording->tracks.count * recording_length(recording))
        return true;
    Samples samples = {0};
    Gaps gaps = {0};
    bool skips = false;
    int *balances = memory_new(recording->tracks.count, sizeof *balances);
    bool ok = list_samples(recording, NULL, balances, &skips, error) &&
              (!skips || has_only_dropouts(recording, balances) ||
               list_samples(recording, &samples, balances, &skips, error));
    free(balances);
    if (samples.count)
        qsort(samples.items, samples.count, sizeof *samples.items, compare_samples);
    for (size_t first = 0, end = 0; ok && first < samples.count; first = end) {
        while (end < samples.count && samples.items[end].body == samples.items[first].body)
            end++;
        if (end - first > 1)
            find_gaps(recording, samples.items + first, end - first, &gaps);
    }
    for (size_t i = 0; i < gaps.count; i++)
        recording->resampled_rows += gaps.items[i].end - gaps.items[i].begin;
    ok = ok &&
         (recording->resampled_rows <= MAX_ADDED_ROWS ||
          FAIL(error,
               "%s: its bodies each have their own times, and putting them on one clock would add "
               "%" PRIu64 " rows, beyond the limit of %d; round the times to a common step",
               recording->name, recording->resampled_rows, MAX_ADDED_ROWS)) &&
         (!gaps.count || fill_gaps(recording, &gaps, error));
    free(samples.items);
    free(gaps.items);
    return ok;
}
