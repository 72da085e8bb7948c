// From an input to its keyframes.
#pragma once

#include "run/input.h"

void input_warn_of_overlap(const Input *input, const ExecContext *exec);

// Simulates a scene into the file, or a scratch file if `path` is NULL, as far as the first
// keyframe at or after `until`. Does nothing if it has keyframes. It reuses an earlier simulation
// that is at `path`, or else among the studio's runs.
bool input_simulate(Input *input, const char *path, double until, const ExecContext *exec,
                    Error *error);

// The two ways in which that ends: simulating after all, or taking over an open file.
bool input_simulate_afresh(Input *input, const char *path, double until, const ExecContext *exec,
                           Error *error);
void input_take_keyframes(Input *input, TpkReader keyframes);
