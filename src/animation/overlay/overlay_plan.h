// What a film's colours, marks and captions need to know of the whole run, so that each frame can
// be drawn alone and still agree with the others.
#pragma once

#include "animation/overlay/coloring.h"
#include "animation/overlay/trails.h"
#include "draw/overlay/captions.h"

// Read-only once it is planned. A zeroed one is empty.
typedef struct {
    Coloring coloring;
    Captions captions;
    Target subject; // of arrows and trails
    Tracks tracks;
    double trail_time; // s; it may be infinite
    double far;        // what a depth image shows as white, m
} OverlayPlan;

struct CameraAnimation;

// Makes the checks that need no simulation, and loads cairo if it will be needed.
bool overlay_plan_check(const Input *input, Error *error);

bool overlay_plan_needs_whole_run(const Scene *scene);

// Data images have neither.
bool overlay_plan_has_marks(const Scene *scene);
bool overlay_plan_has_captions(const Scene *scene);

// The last step of animation_plan. Free it even on failure.
bool overlay_plan_build(OverlayPlan *overlay_plan, const struct CameraAnimation *animation,
                        Error *error);
void overlay_plan_free(OverlayPlan *overlay_plan);

// Says what will not be drawn as it was asked for.
void overlay_plan_warn(const OverlayPlan *overlay_plan, const Input *input,
                       const Progress *progress);

// Appends what was chosen from the run as JSON members, each after a comma.
void overlay_plan_describe(const OverlayPlan *overlay_plan, const Scene *scene, Bytes *text);

// Sets the colours that the frame's bodies are drawn with.
void overlay_plan_paint(const OverlayPlan *overlay_plan, const Input *input, Frame *frame);
