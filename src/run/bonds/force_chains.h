// Force chains: a link for each loaded contact, whose width and colour show its force.
#pragma once

#include "core/model/bond_style.h"
#include "core/model/contact_force.h"
#include "run/bonds/bonds.h"
#include "run/bonds/force_column.h"

typedef struct {
    const Run *run;
    const BondFile *file; // NULL for the run's own contacts
    ForceColumn column;
    ForceScale scale;
    double min_force, max_radius;
} ForceChains;

// Buffers for one thread. A zeroed one is ready.
typedef struct {
    struct {
        ContactForces links; // by their ids
        size_t keyframe;     // counted from 1; 0 while it is empty
    } cache[2];
    Bytes payload;
} ForceScratch;

// Once the first three members are set. `grain_radius` is a typical body's.
bool force_chains_measure(ForceChains *chains, const ForceChainStyle *style, double grain_radius,
                          Error *error);

void force_chains_share_scale(ForceChains *a, ForceChains *b);

// Between keyframes, forces are interpolated linearly, so links grow and fade.
bool force_chains_fill(const ForceChains *chains, ForceScratch *scratch, Frame *frame,
                       Error *error);

void force_scratch_free(ForceScratch *scratch);
