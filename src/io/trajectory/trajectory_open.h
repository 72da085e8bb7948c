// Reads a trajectory of any format: directly, or through the converter; and joins its topology.
#pragma once

#include "io/trajectory/other_formats.h"
#include "io/trajectory/raw_trajectory.h"

// An open file whose start has been looked at, since a pipe can be read only once.
typedef struct {
    const OtherFormat *format; // NULL for one of topple's own, and then the reader is ready
    LineReader reader;
} SniffedFile;

// Close the reader even on failure.
bool sniffed_file_open(SniffedFile *file, const char *path, const Progress *progress, Error *error);

typedef struct {
    const char *const *paths; // each may be a pattern with a *
    size_t path_count;
    SniffedFile *first;   // the only path, if it is open already
    const char *topology; // a path, or NULL
    const Trajectory *options;
    int threads;
} TrajectoryRequest;

// The raw trajectory starts zeroed. Free it even on failure.
bool trajectory_open(RawTrajectory *raw, const TrajectoryRequest *request, const Progress *progress,
                     Error *error);
