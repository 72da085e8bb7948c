// Unwraps bodies' paths across periodic sides: a position becomes r + n H, for the body's image
// counts n and the keyframe's own cell H, as LAMMPS's xu is.
#pragma once

#include "run/run.h"

typedef struct Unwrapping Unwrapping;

// The counts are the run's image flags, if it has them. Otherwise they start at zero, and one pass
// over the stored run lists the crossings. `wraps` are its periodic edges. NULL on failure.
Unwrapping *unwrapping_create(const Run *stored, uint64_t wraps, Error *error);
void unwrapping_destroy(Unwrapping *unwrapping);

// For a stored keyframe's states from `first` on; it may be a part of one. `cell` is its own.
void unwrapping_apply(const Unwrapping *unwrapping, size_t keyframe, const Cell *cell, Frame *frame,
                      size_t first);
