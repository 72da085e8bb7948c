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

// A stored row has its position right after its body's index.
static inline Vec3 row_position(const double *row) { return (Vec3){row[1], row[2], row[3]}; }

// The mean velocity of a body from one snapshot to a later one.
static inline Vec3 snapshot_drift(const Snapshot *from, const double *start, const Snapshot *to,
                                  const double *end) {
    Vec3 move = vec3_sub(row_position(end), row_position(start));
    if (vec3_dot(move, move) > to->sure_move)
        move = vec3_add(move,
                        cell_translation(to->cell, cell_minimum_image(to->cell, row_position(start),
                                                                      row_position(end))));
    return vec3_scale(move, 1 / (to->time - from->time));
}

// The axis of a turn, the short way, times its angle in radians.
Vec3 rotation_vector(Quat turn);
