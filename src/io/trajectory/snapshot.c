#include "io/trajectory/snapshot.h"

static int compare_seats(const void *a, const void *b) {
    return (((const Seat *)a)->rank > ((const Seat *)b)->rank) -
           (((const Seat *)a)->rank < ((const Seat *)b)->rank);
}

// Where most ranks in the range are taken, dealing the rows out is quicker than comparing them.
static void sort_seats(Snapshot *snapshot, uint32_t least, uint32_t greatest) {
    Seat *seats = snapshot->seats.items;
    size_t range = greatest - least + 1;
    if (range > 16 * snapshot->seats.count) {
        qsort(seats, snapshot->seats.count, sizeof *seats, compare_seats);
        return;
    }
    snapshot->spare.count = 0;
    ARRAY_EXTEND(snapshot->spare, range);
    for (uint32_t row = 0; row < snapshot->seats.count; row++)
        snapshot->spare.items[seats[row].rank - least] = row + 1;
    for (uint32_t i = 0; i < range; i++)
        if (snapshot->spare.items[i])
            *seats++ = (Seat){least + i, snapshot->spare.items[i] - 1};
}

static void sort_rows(Snapshot *snapshot) {
    enum { AHEAD = 16 };
    Rows from = snapshot->rows;
    snapshot->rows = snapshot->unsorted;
    snapshot->unsorted = from;
    ARRAY_RESIZE(snapshot->rows, from.count);
    const Seat *seats = snapshot->seats.items;
    size_t width = snapshot->width, count = snapshot->seats.count;
    for (size_t seat = 0; seat < count; seat++) {
        const double *soon =
            from.items + seats[seat + AHEAD < count ? seat + AHEAD : seat].row * width;
        prefetch_range(soon, soon + width);
        memcpy(snapshot->rows.items + seat * width, from.items + seats[seat].row * width,
               width * sizeof(double));
    }
}

static double sure_move(const Cell *cell) {
    double least = INFINITY;
    for (int edge = 0; edge < 3; edge++)
        if (cell->wraps >> edge & 1)
            least = scalar_min(least, 0.49 / vec3_length(cell_reciprocal(cell, edge)));
    return least * least;
}

static void set_image_limits(Snapshot *snapshot, const Import *import) {
    const ImageColumns *columns = &import->image_columns;
    for (int axis = 0; axis < 3; axis++) {
        size_t counted = columns->flags[axis] ? columns->flags[axis] : columns->scaled[axis];
        snapshot->image_slots[axis] = counted ? counted : columns->unwrapped[axis];
        snapshot->image_limits[axis] =
            counted ? 0.5 : sqrt(snapshot->sure_move / 3) / import->recording.length_scale;
    }
}

Vec3 snapshot_images(const Import *import, const Snapshot *from, const double *start,
                     const Snapshot *to, const double *end) {
    PeriodicStep step = {
        {start, end}, {from->cell, to->cell}, import->clock.is_real ? to->time - from->time : NAN};
    return periodic_images(&import->recording, &import->image_columns, step,
                           cell_minimum_image(to->cell, row_position(start), row_position(end)));
}

bool snapshot_load(Snapshot *snapshot, const Import *import, size_t index, Error *error) {
    const RawTrajectory *recording = &import->recording;
    snapshot->seats.count = snapshot->cursor = 0;
    if (index >= recording_length(recording))
        return true;
    if (!recording_load(recording, index, &snapshot->rows, error))
        return false;
    snapshot->time = import->clock.times.items[index];
    snapshot->frequency = index ? 1 / (snapshot->time - import->clock.times.items[index - 1]) : 0;
    snapshot->cell = &recording->cells.items[recording_moment(recording, index)->cell];
    snapshot->sure_move = sure_move(snapshot->cell);
    set_image_limits(snapshot, import);
    snapshot->width = recording->store.width;
    ARRAY_RESIZE(snapshot->seats, snapshot->rows.count / snapshot->width);
    uint32_t least = UINT32_MAX, greatest = 0;
    bool is_sorted = true;
    for (uint32_t row = 0; row < snapshot->seats.count; row++) {
        uint32_t rank = import->ranks.items[(size_t)snapshot->rows.items[row * snapshot->width]];
        snapshot->seats.items[row] = (Seat){rank, row};
        is_sorted &= rank >= greatest;
        least = rank < least ? rank : least;
        greatest = rank > greatest ? rank : greatest;
    }
    if (!is_sorted) {
        sort_seats(snapshot, least, greatest);
        sort_rows(snapshot);
    }
    return true;
}

void snapshot_free(Snapshot *snapshot) {
    free(snapshot->rows.items);
    free(snapshot->unsorted.items);
    free(snapshot->seats.items);
    free(snapshot->spare.items);
    *snapshot = (Snapshot){0};
}

// The C library's atan2 differs between machines. Each round here triples the good digits.
Vec3 rotation_vector(Quat turn) {
    Vec3 axis = vec3_scale(quat_vector_part(turn), turn.w < 0 ? -1 : 1);
    double sine = vec3_length(axis), half = sine;
    for (int round = 0; round < 3 && sine > 0; round++) {
        SinCos guess = scalar_sin_cos_turns(half / (2 * PI));
        half += sine * guess.cos - fabs(turn.w) * guess.sin;
    }
    return vec3_scale(vec3_unit(axis), 2 * half);
}
