// Applies the modifier pipeline to frames, for the interpolator and the frame stream. Each function
// takes any Run, and does nothing to a stored one.
#pragma once

#include "run/modifiers/modifiers.h"

// Buffers for one thread. Where a function takes its address, it may start as NULL.
typedef struct ModifierScratch ModifierScratch;
void modifier_scratch_destroy(ModifierScratch *scratch);

// What its keyframes are read with.
const RunDesc *modifiers_stored_desc(const Run *run);

// The one step that comes before interpolation, or NULL. A keyframe that it has been applied to has
// no periodic edges and no crossings.
const struct Unwrapping *modifiers_unwrapping(const Run *run);

// Whether bodies are moved or copied by more than that.
bool modifiers_place_bodies(const Run *run);

// Whether they can be applied to a frame a part at a time.
bool modifiers_suit_parts(const Run *run);

// Whether a part may lose bodies.
bool modifiers_filter_bodies(const Run *run);

// For modifiers_apply: the frame needs no crossings; or it is only a part of one.
#define NO_KEYFRAME SIZE_MAX
#define FRAME_PART (SIZE_MAX - 1)

// The other steps, for a frame of the stored run. A keyframe gets the crossings of its shown bodies
// only if modifiers_can_follow.
bool modifiers_apply(const Run *run, ModifierScratch **scratch, size_t keyframe, Frame *frame,
                     Error *error);

// Whether the scratch has all that the keyframe needs of the one before.
bool modifiers_can_follow(const Run *run, const ModifierScratch *scratch, size_t keyframe);

// Makes `sample`, which is of the stored run, a time sample of the motion blur of `shown`: the
// frame that was last made with that scratch. No body jumps across the cell between the two.
void modifiers_follow(const Run *run, const ModifierScratch *scratch, const Frame *shown,
                      const uint8_t *is_selected, Frame *sample);
