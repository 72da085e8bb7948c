// Hashes of all that decides an output's bytes: the program's sources, the scene's resolved values,
// the contents of the files that it names, and the fonts of any lettering. Paths, threads, kernels
// and ranges play no part, and a scene gives the same ones as its keyframes.
#pragma once

#include "film/input.h"
#include "media/png_stamp.h"

Hash fingerprint_program(void);

// Of all that decides how a scene or a trajectory moves. It is zero for keyframes, or if
// the motion comes from a file that is not among the assets.
Hash fingerprint_motion(const Input *input);

// Whether fingerprint_film needs the whole run's keyframes first.
bool fingerprint_needs_run(const Input *input);

// The stamp that a film's frames share, but for `frame` and `frames`.
bool fingerprint_film(const Input *input, PngStamp *stamp, Error *error);

// Names the parts that differ, such as "camera, lights". The caller frees it.
char *fingerprint_differences(const PngStamp *a, const PngStamp *b);
