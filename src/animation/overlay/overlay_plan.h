// What a film's colours, marks and captions need to know of the whole run, so that each frame can
// be drawn alone and still agree with the others.
#pragma once

#include "animation/overlay/color_by.h"
#include "animation/overlay/trails.h"
#include "core/base/progress.h"
#include "draw/overlay/captions.h"
#include "draw/overlay/title.h"
#include "io/json/json.h"

// Read-only once it is planned. A zeroed one is empty.
typedef struct {
    ColorBy color_by;
    Captions captions;
    Subjects subjects; // of arrows and trails
    Trails trails;
    double trail_time; // s; it may be infinite
    double far;        // what a depth image shows as white, m
} OverlayPlan;

// What the overlays need to know of the camera animation.
typedef struct {
    View reference_view;
    long frames;
    double min_frame_step; // of run time between frames; infinite if unused or there is none
    double max_depth;      // of any body in any view, m; only if overlay_plan_needs_depth
} OverlayCamera;

// Makes the checks that need no simulation, and loads cairo if it will be needed.
bool overlay_plan_check(const RunDesc *desc, Error *error);

bool overlay_plan_needs_whole_run(const Scene *scene);
bool overlay_plan_needs_depth(const Scene *scene);

// AOV passes have neither.
bool overlay_plan_has_marks(const Scene *scene);
bool overlay_plan_has_captions(const Scene *scene);

// Free it even on failure.
bool overlay_plan_build(OverlayPlan *overlay_plan, const Run *run, const OverlayCamera *camera,
                        Error *error);
void overlay_plan_free(OverlayPlan *overlay_plan);

// Sets the resolution of the timestamp.
void overlay_plan_timestamp(Captions *captions, const OverlayCamera *camera);

// Makes it finer if a shot's frames are only so far apart in the run.
void overlay_plan_refine_timestamp(Captions *captions, double min_frame_step);

// Warns of what cannot be drawn as requested.
void overlay_plan_warn(const OverlayPlan *overlay_plan, const Run *run, const Progress *progress);
void overlay_plan_warn_of_title(const Title *title, const Run *run, const Progress *progress);

// Adds the scales that were chosen from the run, as the values that their scene keys would take.
void overlay_plan_describe(const OverlayPlan *overlay_plan, const Scene *scene, cJSON *object);

// Sets the colours that the frame's bodies are drawn with.
void overlay_plan_paint(const OverlayPlan *overlay_plan, const Run *run, Frame *frame);
