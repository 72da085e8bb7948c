// The simulation loop: steps a scene, or converts a trajectory, and writes the keyframes.
#pragma once

#include "run/source.h"

// Writes to `path`, or to a scratch file if that is NULL, as far as the first keyframe at or after
// `until`, s. It looks in no cache. The source then has its run, unless `path` is a pipe or device.
// Even a failure frees the source's initial data, so it can be called only once.
bool simulate_source(Source *source, const char *path, double until, const ExecContext *exec,
                     Error *error);

// Gives the warnings about a scene's first frame, such as of overlaps, without taking a step.
void simulate_warn_of_start(Source *source, const ExecContext *exec);
