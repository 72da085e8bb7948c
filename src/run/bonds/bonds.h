// Gives a run's frames their bonds or force chains, as display.bonds and display.force_chains ask.
#pragma once

#include "core/base/pool.h"
#include "core/base/progress.h"
#include "core/model/bond.h"
#include "run/run.h"

// Threads may share it.
typedef struct Bonds Bonds;

// Buffers for one thread.
typedef struct BondScratch BondScratch;

// The colour bar of force chains.
typedef struct ForceScale {
    const char *name, *unit; // the unit may be NULL
    ColorMap map;
    double high;     // it starts at 0
    bool has_higher; // greater forces occur
} ForceScale;

// Whether the scene asks for either. The import of a small molecule adds that to its scene.
bool bonds_are_wanted(const Scene *scene);

// Whether they show a simulation's forces, whose one scale needs every keyframe to be there.
bool bonds_need_whole_run(const Scene *scene);

// For a stored run that wants them. It borrows the run's memory, and the pool, which may be NULL.
// It returns NULL on failure.
Bonds *bonds_create(const Run *stored, Pool *pool, const Progress *progress, Error *error);
void bonds_destroy(Bonds *bonds);

// Replaces the bonds of a whole frame of the stored run, at its own time. Their spans stay right if
// bodies are then moved by lattice translations, or all together. `*scratch` may start as NULL.
bool bonds_fill(const Bonds *bonds, BondScratch **scratch, Frame *frame, Error *error);
void bond_scratch_destroy(BondScratch *scratch);

// Makes spheres small enough for the bonds to show, unless the user has chosen their size.
void bonds_shrink_spheres(const Bonds *bonds, Frame *frame);

// NULL unless they are force chains.
const ForceScale *bonds_force_scale(const Bonds *bonds);

// Makes a width and a colour mean the same force in both, unless their scenes fix them. No frame
// may be being filled.
void bonds_share_force_scale(Bonds *a, Bonds *b);
