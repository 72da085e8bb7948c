// Lazy evaluation of a Source to its Run: from its own keyframes, from the run cache, or by
// simulating or importing it. That is done once; later calls give the same Run.
#pragma once

#include "run/modifiers/modifiers.h"
#include "run/source.h"

// A new simulation stops at the first keyframe at or after `until`, s, and is never extended.
bool source_run_until(Source *source, double until, const ExecContext *exec, Run *run,
                      Error *error);

static inline bool source_run(Source *source, const ExecContext *exec, Run *run, Error *error) {
    return source_run_until(source, INFINITY, exec, run, error);
}

// Makes the source's stored run, or a variant of it, the shown one. That lasts until the source is
// closed, or shown again.
bool source_show(Source *source, RunView view, const ExecContext *exec, Run *run, Error *error);

static inline bool source_shown_run(Source *source, RunView view, const ExecContext *exec, Run *run,
                                    Error *error) {
    return source_run(source, exec, run, error) && source_show(source, view, exec, run, error);
}
