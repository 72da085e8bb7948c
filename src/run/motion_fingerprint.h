// Hashes of the program's sources, and of all that decides a run's motion.
#pragma once

#include "run/input.h"

Hash fingerprint_program(void);

// Of all that decides how a scene or a trajectory moves. It is zero for keyframes, or if
// the motion comes from a file that is not among the assets.
Hash fingerprint_motion(const Input *input);

// Whether fingerprint_find_motion needs the whole run's keyframes first.
bool fingerprint_needs_run(const Input *input);

// Of what made the motion, if that is known, or else of the keyframes themselves.
bool fingerprint_find_motion(const Input *input, Hash *motion, Error *error);
