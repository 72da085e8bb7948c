// What each moment of a film shows: which time in the run, and from where.
//
// The camera is built up in layers: its path, travel with a body, the orbit, aim at a body, focus.
#pragma once

#include "animation/cell_zoom.h"
#include "animation/follow_path.h"
#include "animation/overlay/overlay_plan.h"
#include "animation/timeline.h"
#include "render/scene/camera_view.h"

// Stands for no route.
enum { NO_ROUTE = -1 };

// A key of the camera's path, with nothing left out. A camera with no path has one.
typedef struct {
    double frame;
    CameraPose stance;
    Ease ease;
    double focus;    // m; 0 for the point looked at
    int focus_route; // which takes its place, or NO_ROUTE
} Mark;

// Read-only once it is made, so threads may share it.
typedef struct CameraAnimation {
    const Input *input;
    View home; // one view that stands for the whole film; default lights and sizes suit it
    Timeline timeline;
    ARRAY(Mark) marks;
    Routes routes;
    CellZoom zoom;
    int followed; // a route, or NO_ROUTE
    bool travels;
    double reach;       // of its smoothing, in seconds of the run
    double orbit;       // degrees over the film
    ARRAY(Pose) starts; // by id, and zero for a body that enters later; none for a still or a crowd
    OverlayPlan overlay_plan;
} CameraAnimation;

// Makes the checks of the camera and the overlay that need the cast but no simulation.
bool animation_check(const Input *input, Error *error);

// Whether the camera or the overlay at one moment depends on other parts of the run.
bool animation_needs_whole_run(const Scene *scene);

// For an input that has been simulated. Free it even on failure.
bool animation_plan(CameraAnimation *animation, const Input *input, Error *error);
void animation_free(CameraAnimation *animation);

// `frame` need not be whole, and is clamped to the film.
double animation_time(const CameraAnimation *animation, double frame);
View animation_view(const CameraAnimation *animation, double frame);
