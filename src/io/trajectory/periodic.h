// Periodic boundaries in a trajectory: where the cell lies, and which image a body moved to.
#pragma once

#include "io/trajectory/raw_trajectory.h"

// Extended XYZ often has a Lattice but no Origin. That means zero, unless the positions were
// plainly wrapped into a cell that lies elsewhere, as LAMMPS's are. Then this moves the cells.
bool periodic_infer_origin(RawTrajectory *raw, Error *error);

// The columns that tell how a body crossed the boundaries. A slot is 0 if there is none.
typedef struct {
    size_t flags[3];     // LAMMPS's image flags, ix
    size_t unwrapped[3]; // xu
    size_t scaled[3];    // xsu
    bool has_images;     // any of those
    bool has_velocities;
    bool is_drifting; // most bodies have steady velocities; the caller sets it
} ImageColumns;

ImageColumns periodic_image_columns(const RawTrajectory *raw);

// Whether a body's velocity hardly changes between two of its rows.
bool periodic_is_steady(const RawTrajectory *raw, const double *from, const double *to);

// A body's rows in two consecutive snapshots.
typedef struct {
    const double *rows[2];
    const Cell *cells[2];
    double interval; // in the velocities' unit of time, or NaN if that is not known
} PeriodicStep;

// How many of each edge to add to the later position to continue the path. It goes by image flags
// or unwrapped positions, or else by steady velocities, or else is `nearest`, the minimum image.
Vec3 periodic_images(const RawTrajectory *raw, const ImageColumns *columns, PeriodicStep step,
                     Vec3 nearest);
