// Hashes of all that decides an output's bytes: the program's sources, the scene's resolved values,
// the contents of the files that it names, and the fonts of any text. Paths, threads, kernels
// and ranges play no part, and a scene gives the same ones as its keyframes.
#pragma once

#include "animation/edit.h"
#include "io/image/png_stamp.h"
#include "run/motion_fingerprint.h"

// The stamp that a film's frames share, but for `frame` and `frames`. If it has shots, `shot.hash`
// is that of them all.
bool fingerprint_film(const Source *source, PngStamp *stamp, Error *error);

// Of all that made the film.
static inline Hash fingerprint_with_shots(const PngStamp *film) {
    return hash_is_set(film->shot.hash) ? hash_combine(film->fingerprint, film->shot.hash)
                                        : film->fingerprint;
}

// Gives a hash for each of the edit's shots, which does not depend on the others.
void fingerprint_shots(const Edit *edit, const Scene *scene, Hash *hashes);

void fingerprint_add_part(PngStamp *stamp, const char *name, Hash part);

// The last hex digits of the motion's hash, or NULL if the stamp has none. The caller frees them.
char *fingerprint_motion_digits(const PngStamp *stamp);

// Names the parts that differ, such as "camera, lights". The caller frees it.
char *fingerprint_differences(const PngStamp *a, const PngStamp *b);
