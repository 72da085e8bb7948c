// A figure's file may have no room for a fingerprint, so a folder of runs keeps a record of it.
#pragma once

#include "tools/figure/sweep.h"

// Of all that decides the figure: its flags, each run's film, and the fonts. It is zero if the
// studio keeps no runs, or if it cannot be known before simulating.
bool record_fingerprint(const Study *study, Hash *fingerprint, Error *error);

// Whether the file is still the one that was drawn with this fingerprint.
bool record_is_current(const ExecContext *exec, const char *path, Hash fingerprint);

bool record_save(const ExecContext *exec, const char *path, Hash fingerprint, Error *error);

// Holds the record to the overwrite rule, before any work.
bool record_claim(const ExecContext *exec, const char *path, Error *error);

// An OwnershipTest.
bool figure_is_ours(const char *path, Error *why);
