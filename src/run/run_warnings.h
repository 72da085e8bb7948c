// A cached simulation's warnings, logged to a sidecar file. A batch shows them for every job that
// uses the run, since the one that simulated may have been another, or on another machine or day.
#pragma once

#include "run/source.h"

// Simulates all of the scene into `run_path`, and logs its warnings.
bool run_warnings_simulate(Source *source, const char *run_path, const ExecContext *exec,
                           Error *error);

void run_warnings_repeat(const char *run_path, const Progress *progress);
