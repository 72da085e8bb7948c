// One snapshot of an import, with its bodies in the run's order, and how they move from the last.
#pragma once

#include "io/trajectory/import.h"

typedef struct {
    uint32_t rank, row;
} RowRef;

// A zeroed Snapshot is empty.
typedef struct {
    double time, frequency; // the latter is 1 over the time since the snapshot before
    const Cell *cell;
    double safe_move_squared; // the square of a distance that is too short to be a wrap
    RawRows rows, unsorted;   // in the order of the refs, and of the file
    ARRAY(RowRef) refs;       // by rising rank
    Indices spare;
    size_t index, width, cursor;
    // For each axis, a column that shows crossings, or 0, and a change in it that is too small to.
    size_t image_slots[3];
    double image_limits[3];
} Snapshot;

// Beyond either end of the run, it is empty. One that it holds already is not read again.
bool snapshot_load(Snapshot *snapshot, const Import *import, size_t index, Error *error);
void snapshot_free(Snapshot *snapshot);

static inline const double *snapshot_row(const Snapshot *snapshot, size_t index) {
    return snapshot->rows.items + index * snapshot->width;
}

// The body's row, or NULL. Ask for rising ranks, and set `cursor` to 0 to start again.
static inline const double *snapshot_find(Snapshot *snapshot, uint32_t rank) {
    if (rank < snapshot->refs.count && snapshot->refs.items[rank].rank == rank) // none is absent
        return snapshot_row(snapshot, rank);
    while (snapshot->cursor < snapshot->refs.count &&
           snapshot->refs.items[snapshot->cursor].rank < rank)
        snapshot->cursor++;
    return snapshot->cursor < snapshot->refs.count &&
                   snapshot->refs.items[snapshot->cursor].rank == rank
               ? snapshot_row(snapshot, snapshot->cursor)
               : NULL;
}

// A quick test that spares most bodies periodic_images: if it is false, they crossed no boundary.
static inline bool snapshot_may_cross(const Import *import, const Snapshot *from,
                                      const double *start, const Snapshot *to, const double *end) {
    Vec3 move = vec3_sub(row_position(end), row_position(start));
    double square = vec3_dot(move, move);
    bool crosses = square > to->safe_move_squared;
    if (crosses || !to->cell->wraps)
        return crosses;
    if (import->image_columns.has_images) {
        UNROLLED for (int axis = 0; axis < 3; axis++) crosses |=
            fabs(end[to->image_slots[axis]] - start[to->image_slots[axis]]) >
            to->image_limits[axis];
        return crosses;
    }
    if (!import->image_columns.has_velocities)
        return false;
    const size_t *slots = &import->raw.slot[ROLE_VX];
    double speed = 0, change = 0, interval = to->time - from->time;
    UNROLLED for (int axis = 0; axis < 3; axis++) {
        double velocity = slots[axis] ? end[slots[axis]] : 0,
               step = end[slots[axis]] - start[slots[axis]];
        speed += velocity * velocity;
        change += step * step;
        crosses |= velocity * vec3_at(move, axis) < 0;
    }
    crosses = import->clock.is_real ? 2 * speed * interval * interval > to->safe_move_squared
                                    : crosses & (1000 * square > to->safe_move_squared);
    return crosses & (2 * change < speed);
}

// How many of each edge to add to a body's later position, as far as the file tells.
Vec3 snapshot_images(const Import *import, const Snapshot *from, const double *start,
                     const Snapshot *to, const double *end);

// The mean velocity of a body from one snapshot to the next.
static inline Vec3 snapshot_mean_velocity(const Import *import, const Snapshot *from,
                                          const double *start, const Snapshot *to,
                                          const double *end) {
    Vec3 move = vec3_sub(row_position(end), row_position(start));
    if (__builtin_expect(snapshot_may_cross(import, from, start, to, end), false))
        move = vec3_add(move,
                        cell_translation(to->cell, snapshot_images(import, from, start, to, end)));
    return vec3_scale(move, to->frequency);
}

// The axis-angle form (logarithm) of a rotation, the short way, in radians.
Vec3 rotation_vector(Quat rotation);

// A step of import_defaults_infer. The snapshot is scratch.
bool import_guess_radius(Import *import, Snapshot *snapshot, Error *error);
