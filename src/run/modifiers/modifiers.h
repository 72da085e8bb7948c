// The modifier pipeline, which turns a run as it is stored into the run that is shown. In order:
//
//     unwrap, interpolate, find bonds, make whole, centre, wrap, replicate, select, restyle
//
// The interpolator applies it, so whatever reads a shown Run needs no code of its own. A frame is
// a pure function of the run and the time. A stored body keeps its id; its copies follow them all.
#pragma once

#include "run/context.h"
#include "run/run.h"

// What a run is read for, which decides the steps that apply. Each has fewer than the one before.
typedef enum {
    VIEW_PICTURE,  // all of them
    VIEW_BODIES,   // no bonds and no highlight
    VIEW_TABLE,    // true sizes and shapes
    VIEW_MEASURED, // no copies, which would multiply a sum, and no preset; the stored model
    VIEW_PLACED,   // no selection, but a preset again, as a camera follows what is shown
    VIEW_STORED,   // none
} RunView;

typedef struct Modifiers Modifiers;

// Validates the scene's `display` against the model, with no keyframes.
bool modifiers_check(const RunDesc *desc, Error *error);

// Makes a stored run the shown one, in that view and any later one. It then borrows from
// `*modifiers`, which is NULL if there is nothing to modify. Close that even on failure.
bool modifiers_open(Modifiers **modifiers, Run *run, RunView view, const ExecContext *exec,
                    Error *error);
void modifiers_close(Modifiers *modifiers);

// Another view of the same run, unless it has fewer steps already. It keeps a variant's settings,
// such as its camera.
Run run_view(const Run *run, RunView view);

// Every body, where VIEW_MEASURED has it.
Run run_without_selection(const Run *run);

// The same run, but a replicated cell's copies have names of their own, which are in the arena.
Run run_with_unique_names(const Run *run, Arena *arena);

// Whether display.select applies to it.
bool run_is_selected(const Run *run);

// Whether, at that time, it shows nothing but the setting, as its bodies are left out or have yet
// to enter. It leaves any failure to be found when the frame is read again.
bool run_is_empty_at(const Run *run, double time);

// Whether it is a fixed body that is drawn only as the setting of the selected ones.
bool run_is_backdrop(const Run *run, uint32_t id);

// Whether bodies may be drawn at other sizes than they have. If so, the second gives states of the
// shown run the radii that they have in VIEW_TABLE.
bool run_changes_sizes(const Run *run);
void run_restore_sizes(const Run *run, BodyState *states, size_t count);

// The colour bar of its force chains, or NULL.
const struct ForceScale *run_force_scale(const Run *run);

// For runs that are seen together, before any of their frames is read. Call it for every pair.
void runs_share_force_scale(const Run *a, const Run *b);
