// Chooses a film's anchors: the frames that are traced in full, so that path mode can interpolate
// the others between them. The choice depends on the film alone, not on which frames are wanted.
#pragma once

#include "tools/movie/film_scene.h"

// The film is planned in blocks of this many frames, each of which starts with an anchor.
enum { MAX_ANCHOR_SPACING = 32 };

// Neighbouring anchors. The span holds the frames from `first` up to, but not including, `last`.
typedef struct {
    long first, last;
} AnchorSpan;

// The plan of one block. A zeroed AnchorPlan has none.
typedef struct {
    long first;
    uint64_t anchors; // a bit for each frame, and for the next block's first
} AnchorPlan;

// Whether any frame of such a film may be interpolated.
bool anchor_plan_is_used(const Scene *scene, const Model *model);

// The last frame on which this one's pixels may depend.
long anchor_plan_horizon(const Scene *scene, long frame);

// Whether the frame is an anchor, whatever happens in the film.
bool anchor_plan_is_certain(const FilmSource *source, long frame);

// Gives the span that holds the frame. `scratch` is for reading keyframes.
bool anchor_plan_find(AnchorPlan *plan, const FilmSource *source, long frame, Interpolator *scratch,
                      AnchorSpan *span, Error *error);
