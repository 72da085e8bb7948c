// The figure cache. Not every format can hold a fingerprint, so it goes in a sidecar file in the
// run cache's folder.
#pragma once

#include "tools/figure/sweep.h"

// Of all that decides the figure: its flags, each run's film, and the fonts. It is zero if
// there is no run cache, or if it cannot be known before simulating.
bool figure_cache_fingerprint(const ParameterSweep *sweep, Hash *fingerprint, Error *error);

// Whether the file is still the one that was drawn with this fingerprint.
bool figure_cache_is_current(const ExecContext *exec, const char *path, Hash fingerprint);

// Whether the file is a CSV table that was saved with this run cache, and is unchanged.
bool figure_cache_made_table(const char *folder, const char *path);

bool figure_cache_save(const ExecContext *exec, const char *path, Hash fingerprint, Error *error);

// Checks the sidecar file against the overwrite rule, before any work.
bool figure_cache_claim(const ExecContext *exec, const char *path, Error *error);

// An OwnershipTest.
bool figure_is_ours(const char *path, Error *why);
