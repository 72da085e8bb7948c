// Moves a frame's bodies to where they are shown: made whole, centred and wrapped. It remembers
// where they came from, so that the jumps which this makes are never taken for motion.
#pragma once

#include "run/modifiers/molecules.h"
#include "run/modifiers/pipeline.h"

// A body in one frame. Its positions are NaN if it is absent.
typedef struct {
    Vec3 stored, placed;
} Placed;

// For one thread, and of the frame that was last placed. A zeroed Placement is ready.
typedef struct {
    ARRAY(Placed) bodies, previous; // by stored id; the second is of the frame before that
    Positions anchors;              // by state: the point by which it was wrapped
    CentreMembers centred;
    Centre centre;
    Bytes holds;
    MoleculeScratch molecules;
} Placement;

// Whether any of these steps applies, or there are copies.
bool placement_is_needed(const CellStyle *style);

// Whether they leave bodies, or whole molecules, in the cell.
bool placement_wraps(const CellStyle *style);

// If wrapping is all, this places a part of a frame, and remembers nothing.
bool placement_only_wraps(const CellStyle *style);
void placement_wrap(const Model *model, Frame *part);

// For a whole frame of the stored run, with any bonds.
bool placement_apply(Placement *placement, const ModifierPipeline *pipeline, Frame *frame,
                     Error *error);

// For a keyframe that was just placed, right after the one before: replaces its stored crossings.
// No stored position jumps along the edges in `unwrapped`.
void placement_find_crossings(const Placement *placement, uint64_t unwrapped, Frame *keyframe);

// `sample` is the stored run at a time close to that of `shown`, the frame that was last placed and
// then modified further. It gets the selected bodies of that frame, by id, as they have moved.
void placement_follow(const Placement *placement, const ModifierPipeline *pipeline,
                      const Frame *shown, const uint8_t *is_selected, Frame *sample);

void placement_free(Placement *placement);
