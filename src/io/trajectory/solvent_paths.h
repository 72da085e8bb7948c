// A solvent's molecule may move half the cell from one snapshot to the next. If each of its atoms
// then went to its own nearest image, some would go the other way.
#pragma once

#include "io/trajectory/snapshot.h"

typedef struct {
    size_t flag, residue; // slots; `flag` is 0 if there is nothing to do
    double latest;        // the residue of the atom before, or NaN
    Vec3 move;            // of that residue's first atom
} SolventPaths;

SolventPaths solvent_paths_of(const Import *import);

// Call it for a snapshot's atoms in order, with each one's rows and the periodic images that it
// would cross alone. Returns those that keep it with its molecule.
Vec3 solvent_paths_follow(SolventPaths *paths, const Cell *cell, const double *start,
                          const double *end, Vec3 images);
