// The bonds that a trajectory lists itself.
#pragma once

#include "core/base/pool.h"
#include "core/model/bond.h"
#include "io/tpk/connectivity.h"
#include "run/run.h"

// Buffers for one thread. A zeroed one is ready.
typedef struct {
    ConnectivityList list;
    ARRAY(Bond) others;
    Bytes is_listed; // by id
} StoredBondScratch;

// Whether they leave out most of a large molecule, as a PDB file's do.
bool stored_bonds_are_partial(const Run *run, bool *are_partial, Error *error);

// Gives them to a frame of the stored run. Of the bonds that it has, it keeps those with an end
// that the list does not mention.
bool stored_bonds_fill(const Run *run, Bond look, Pool *pool, StoredBondScratch *scratch,
                       Frame *frame, Error *error);

void stored_bond_scratch_free(StoredBondScratch *scratch);
