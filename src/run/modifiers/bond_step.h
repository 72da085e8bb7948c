// The pipeline's use of run/bonds: to draw them, or only to make molecules whole.
#pragma once

#include "run/bonds/bonds.h"
#include "run/context.h"

// A zeroed one does nothing.
typedef struct {
    Bonds *bonds;
    bool is_drawn, joins_molecules, fades_bodies;
    Arena arena;
} BondStep;

// Molecules are joined by the bonds that the scene asks for, or else by those that the trajectory
// lists, or else by the elements'. Close it even on failure.
bool bond_step_open(BondStep *step, const Run *stored, bool may_draw, bool joins_molecules,
                    const ExecContext *exec, Error *error);
void bond_step_close(BondStep *step);

// Marks the model as having bonds, and makes the bodies around force chains see-through.
void bond_step_restyle(BondStep *step, RunDesc *shown);

// For a frame of that model.
void bond_step_fade(const BondStep *step, const RunDesc *shown, Frame *frame);
