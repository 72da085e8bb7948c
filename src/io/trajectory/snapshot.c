// Loads a snapshot and sorts its rows by body.
#include "io/trajectory/snapshot.h"

static int compare_refs(const void *a, const void *b) {
    return (((const RowRef *)a)->rank > ((const RowRef *)b)->rank) -
           (((const RowRef *)a)->rank < ((const RowRef *)b)->rank);
}

// Where most ranks in the range are taken, a counting sort is quicker than qsort.
static void sort_refs(Snapshot *snapshot, uint32_t min, uint32_t max) {
    RowRef *refs = snapshot->refs.items;
    size_t range = max - min + 1;
    if (range > 16 * snapshot->refs.count) {
        qsort(refs, snapshot->refs.count, sizeof *refs, compare_refs);
        return;
    }
    snapshot->spare.count = 0;
    ARRAY_EXTEND(snapshot->spare, range);
    for (uint32_t row = 0; row < snapshot->refs.count; row++)
        snapshot->spare.items[refs[row].rank - min] = row + 1;
    for (uint32_t i = 0; i < range; i++)
        if (snapshot->spare.items[i])
            *refs++ = (RowRef){min + i, snapshot->spare.items[i] - 1};
}

static void sort_rows(Snapshot *snapshot) {
    enum { AHEAD = 16 };
    RawRows from = snapshot->rows;
    snapshot->rows = snapshot->unsorted;
    snapshot->unsorted = from;
    ARRAY_RESIZE(snapshot->rows, from.count);
    const RowRef *refs = snapshot->refs.items;
    size_t width = snapshot->width, count = snapshot->refs.count;
    for (size_t place = 0; place < count; place++) {
        const double *soon =
            from.items + refs[place + AHEAD < count ? place + AHEAD : place].row * width;
        prefetch_range(soon, soon + width);
        memcpy(snapshot->rows.items + place * width, from.items + refs[place].row * width,
               width * sizeof(double));
    }
}

static double safe_move_squared(const Cell *cell) {
    double min = INFINITY;
    for (int edge = 0; edge < 3; edge++)
        if (cell->wraps >> edge & 1)
            min = scalar_min(min, 0.49 / vec3_length(cell_reciprocal(cell, edge)));
    return min * min;
}

static void set_image_limits(Snapshot *snapshot, const Import *import) {
    const ImageColumns *columns = &import->image_columns;
    for (int axis = 0; axis < 3; axis++) {
        size_t counted = columns->flags[axis] ? columns->flags[axis] : columns->scaled[axis];
        snapshot->image_slots[axis] = counted ? counted : columns->unwrapped[axis];
        snapshot->image_limits[axis] =
            counted ? 0.5 : sqrt(snapshot->safe_move_squared / 3) / import->raw.length_scale;
    }
}

Vec3 snapshot_images(const Import *import, const Snapshot *from, const double *start,
                     const Snapshot *to, const double *end) {
    PeriodicStep step = {
        {start, end}, {from->cell, to->cell}, import->clock.is_real ? to->time - from->time : NAN};
    return periodic_images(&import->raw, &import->image_columns, step,
                           cell_minimum_image(to->cell, row_position(start), row_position(end)));
}

static bool load_and_sort(Snapshot *snapshot, const Import *import, size_t index, Error *error) {
    if (!raw_load_snapshot(&import->raw, index, &snapshot->rows, error))
        return false;
    uint32_t min = UINT32_MAX, max = 0;
    bool is_sorted = true;
    for (uint32_t row = 0; row < snapshot->refs.count; row++) {
        uint32_t rank = import->ranks.items[(size_t)snapshot->rows.items[row * snapshot->width]];
        snapshot->refs.items[row] = (RowRef){rank, row};
        is_sorted &= rank >= max;
        min = rank < min ? rank : min;
        max = rank > max ? rank : max;
    }
    if (!is_sorted) {
        sort_refs(snapshot, min, max);
        sort_rows(snapshot);
    }
    return true;
}

// Rows come in any order, so their places are fetched ahead.
static void scatter_rows(Snapshot *snapshot, const Import *import, size_t count) {
    enum { AHEAD = 16 };
    const double *from = snapshot->unsorted.items;
    size_t width = snapshot->width;
    uint32_t *ranks = ARRAY_RESERVE(snapshot->spare, count);
    for (size_t row = 0; row < count; row++)
        ranks[row] = import->ranks.items[(uint32_t)from[row * width]];
    for (size_t row = 0; row < count; row++) {
        const double *soon =
            snapshot->rows.items + ranks[row + AHEAD < count ? row + AHEAD : row] * width;
        prefetch_range(soon, soon + width);
        memcpy(snapshot->rows.items + ranks[row] * width, from + row * width, width * sizeof *from);
    }
}

static bool are_in_place(const Snapshot *snapshot, const Import *import, size_t first,
                         size_t count) {
    for (size_t place = first; place < first + count; place++)
        if (import->ranks.items[(uint32_t)*snapshot_row(snapshot, place)] != place)
            return false;
    return true;
}

// If every body is there, a row's place is its rank, and no unsorted copy is needed.
static bool load_every_body(Snapshot *snapshot, const Import *import, size_t index, Error *error) {
    enum { NUMBERS_AT_ONCE = 1 << 14 };
    const RawTrajectory *raw = &import->raw;
    size_t step = NUMBERS_AT_ONCE / snapshot->width, done = 0;
    bool is_sorted = true; // so far; such rows are read straight into their places
    ARRAY_RESIZE(snapshot->rows, snapshot->refs.count * snapshot->width);
    ARRAY_RESERVE(snapshot->unsorted, NUMBERS_AT_ONCE);
    for (uint32_t rank = 0; rank < snapshot->refs.count; rank++)
        snapshot->refs.items[rank] = (RowRef){rank, rank};
    for (uint32_t s = raw->snapshots.items[index]; s < raw->snapshots.items[index + 1]; s++) {
        const RowBlock *block = &raw->blocks.items[s];
        for (size_t first = 0; first < block->rows; first += step) {
            size_t count = block->rows - first < step ? block->rows - first : step;
            double *rows = is_sorted ? snapshot->rows.items + done * snapshot->width
                                     : snapshot->unsorted.items;
            if (!raw_load_rows(raw, block, first, count, rows, error))
                return false;
            if (is_sorted && !are_in_place(snapshot, import, done, count)) {
                is_sorted = false;
                memcpy(snapshot->unsorted.items, rows, count * snapshot->width * sizeof *rows);
            }
            if (!is_sorted)
                scatter_rows(snapshot, import, count);
            done += count;
        }
    }
    return true;
}

bool snapshot_load(Snapshot *snapshot, const Import *import, size_t index, Error *error) {
    const RawTrajectory *raw = &import->raw;
    snapshot->cursor = 0;
    if (snapshot->refs.count && snapshot->index == index)
        return true;
    snapshot->refs.count = 0;
    if (index >= raw_snapshot_count(raw))
        return true;
    snapshot->index = index;
    snapshot->time = import->clock.times.items[index];
    snapshot->frequency = index ? 1 / (snapshot->time - import->clock.times.items[index - 1]) : 0;
    snapshot->cell = &raw->cells.items[raw_first_block(raw, index)->cell];
    snapshot->safe_move_squared = safe_move_squared(snapshot->cell);
    set_image_limits(snapshot, import);
    snapshot->width = raw->store.width;
    size_t count = raw_row_count(raw, index);
    ARRAY_RESIZE(snapshot->refs, count);
    return (count == import->order.count ? load_every_body : load_and_sort)(snapshot, import, index,
                                                                            error);
}

void snapshot_free(Snapshot *snapshot) {
    free(snapshot->rows.items);
    free(snapshot->unsorted.items);
    free(snapshot->refs.items);
    free(snapshot->spare.items);
    *snapshot = (Snapshot){0};
}

// The C library's atan2 differs between machines. Each round here triples the good digits.
Vec3 rotation_vector(Quat rotation) {
    Vec3 axis = vec3_scale(quat_vector_part(rotation), rotation.w < 0 ? -1 : 1);
    double sine = vec3_length(axis), half = sine;
    for (int round = 0; round < 3 && sine > 0; round++) {
        SinCos guess = scalar_sin_cos_turns(half / (2 * PI));
        half += sine * guess.cos - fabs(rotation.w) * guess.sin;
    }
    return vec3_scale(vec3_normalize(axis), 2 * half);
}
