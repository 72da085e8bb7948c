// Using a scene's earlier simulation in place of a new one.
#pragma once

#include "io/tpk/provenance.h"
#include "run/input.h"

// What the scene's keyframes are sealed with.
TpkProvenance kept_run_seal(const Input *input);

// Takes the motion from that file if it is the scene's, and says whether it did. It changes no
// file.
bool kept_run_borrow(Input *input, const char *path, const ExecContext *exec);

// Leaves the scene's keyframes at `path`. If only the look has changed, the file gets the new scene
// and keeps its motion.
bool kept_run_renew(Input *input, const char *path, const ExecContext *exec, Error *error);

// Where a folder of runs keeps this motion. The caller frees it.
char *kept_run_path(const char *folder, Hash motion);

// Takes the motion from the studio's folder of runs, and puts it there first if need be. Of several
// processes that want one run, one simulates and the others wait.
bool kept_run_share(Input *input, double until, const ExecContext *exec, Error *error);
