// Facts about the bodies of the frame that a renderer last built.
#pragma once

#include "tools/view/pictures/shot_plan.h"

// A huge frame is not kept, so the last state that was looked up is. A zeroed one has none.
typedef struct {
    unsigned long plan_serial;
    double time;
    BodyState state;
    bool is_present;
} StateCache;

// `view` is for the body's place in the picture.
bool shown_body_describe(const ShotPlan *plan, const FrameRenderer *renderer, const View *view,
                         uint32_t id, StateCache *cache, ShownBody *body, Error *error);

// It leaves out planes.
bool shown_bodies_extent(const ShotPlan *plan, long frame, Aabb3d *extent, Error *error);
