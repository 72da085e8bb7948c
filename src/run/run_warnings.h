// A shared simulation's warnings, kept in a file beside it. A batch shows them for every job that
// uses the run, since the one that simulated may have been another, or on another machine or night.
#pragma once

#include "run/input.h"

// Simulates all of the scene into `run_path`, and keeps what it warns of.
bool run_warnings_simulate(Input *input, const char *run_path, const ExecContext *exec,
                           Error *error);

void run_warnings_repeat(const char *run_path, const Progress *progress);
