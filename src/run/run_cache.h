// The simulation cache: reuses a keyframe file whose motion fingerprint matches the source's.
#pragma once

#include "run/source.h"

// Loads the motion from that file if it is the source's, and says whether it did. It changes no
// file.
bool run_cache_try_load(Source *source, const char *path, const ExecContext *exec);

// Brings the keyframes at `path` up to date with a source that has no run yet. If only the look has
// changed, the file gets the new scene and keeps its motion.
bool run_cache_update(Source *source, const char *path, const ExecContext *exec, Error *error);

// Where a cache folder keeps this motion. The caller frees it.
char *run_cache_path(const char *folder, Hash motion);

// Loads the motion from the context's cache folder, and on a miss simulates it into there. Of
// several processes that want one run, one simulates and the others wait. `until` counts only for a
// source that cannot be cached.
bool run_cache_load_or_simulate(Source *source, double until, const ExecContext *exec,
                                Error *error);
