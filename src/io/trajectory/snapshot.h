// One snapshot of an import, with its bodies in the run's order, and how they move from the last.
#pragma once

#include "io/trajectory/import.h"

typedef struct {
    uint32_t rank, row;
} Seat;

// A zeroed Snapshot is empty.
typedef struct {
    double time;
    const Cell *cell;
    double sure_move;    // the square of a distance that is too short to be a wrap
    Rows rows, unsorted; // in the order of the seats, and of the file
    ARRAY(Seat) seats;   // by rising rank
    Indices spare;
    size_t width, cursor;
} Snapshot;

// Beyond either end of the run, it is empty.
bool snapshot_load(Snapshot *snapshot, const Import *import, size_t index, Error *error);
void snapshot_free(Snapshot *snapshot);

static inline const double *snapshot_row(const Snapshot *snapshot, size_t seat) {
    return snapshot->rows.items + seat * snapshot->width;
}

// The body's row, or NULL. Ask for rising ranks, and set `cursor` to 0 to start again.
static inline const double *snapshot_seek(Snapshot *snapshot, uint32_t rank) {
    while (snapshot->cursor < snapshot->seats.count &&
           snapshot->seats.items[snapshot->cursor].rank < rank)
        snapshot->cursor++;
    return snapshot->cursor < snapshot->seats.count &&
                   snapshot->seats.items[snapshot->cursor].rank == rank
               ? snapshot_row(snapshot, snapshot->cursor)
               : NULL;
}

// The minimum image of a body's later position.
static inline Vec3 snapshot_nearest_images(const double *start, const Snapshot *to,
                                           const double *end) {
    Vec3 move = vec3_sub(row_position(end), row_position(start));
    return vec3_dot(move, move) > to->sure_move
               ? cell_minimum_image(to->cell, row_position(start), row_position(end))
               : vec3_all(0);
}

// The image that it did move to, as far as the file tells.
static inline Vec3 snapshot_images(const Import *import, const Snapshot *from, const double *start,
                                   const Snapshot *to, const double *end) {
    Vec3 nearest = snapshot_nearest_images(start, to, end);
    if (!to->cell->wraps ||
        !(import->image_columns.has_images || import->image_columns.has_velocities))
        return nearest;
    PeriodicStep step = {
        {start, end}, {from->cell, to->cell}, import->clock.is_real ? to->time - from->time : NAN};
    return periodic_images(&import->recording, &import->image_columns, step, nearest);
}

// The mean velocity of a body from one snapshot to the next.
static inline Vec3 snapshot_drift(const Import *import, const Snapshot *from, const double *start,
                                  const Snapshot *to, const double *end) {
    Vec3 move = vec3_sub(row_position(end), row_position(start));
    Vec3 images = snapshot_images(import, from, start, to, end);
    if (!vec3_is_zero(images))
        move = vec3_add(move, cell_translation(to->cell, images));
    return vec3_scale(move, 1 / (to->time - from->time));
}

// The axis of a turn, the short way, times its angle in radians.
Vec3 rotation_vector(Quat turn);
