// Camera animation: the run time and the view at each frame of a film.
//
// The view is composed in order: keyed path, tracking, orbit, look-at constraint, focus.
#pragma once

#include "animation/auto_camera.h"
#include "animation/cell_zoom.h"
#include "animation/follow_path.h"
#include "animation/overlay/overlay_plan.h"
#include "animation/timeline.h"
#include "render/scene/camera_view.h"

// A follow path index that means none.
enum { NO_FOLLOW_PATH = -1 };

// A camera key with every value resolved. A camera with no path has one.
typedef struct {
    double frame;
    CameraPose pose;
    Ease ease;
    double focus;   // m; 0 for the point looked at
    int focus_path; // overrides `focus`, or NO_FOLLOW_PATH
} ResolvedKey;

// Read-only once it is made, so threads may share it.
typedef struct CameraAnimation {
    const Run *run;
    View reference_view; // typical of the film; default lights and sizes suit it
    Timeline timeline;
    ARRAY(ResolvedKey) keys;
    FollowPaths follow_paths;
    CellZoom zoom;
    int followed; // a follow path's index, or NO_FOLLOW_PATH
    bool is_tracking;
    double smoothing; // half-width of the follow filter, in seconds of the run
    double orbit;     // degrees over the film
    ARRAY(Pose)
    initial_poses; // by id; zero if spawned later; empty for a still or very many bodies
    OverlayPlan overlay_plan;
    long still; // the one frame that the automatic camera is for, or -1 for all of them
    // For a shot, the film with no shots, from which it borrows the initial poses and the overlay
    // plan. With no camera of its own, it has no keys, and shows each time as that film does.
    const struct CameraAnimation *uncut;
} CameraAnimation;

// Whether it stands still, wherever the automatic framing puts it.
bool camera_is_automatic(const Camera *camera);

// A key of a path takes what it leaves out from the pose before it.
CameraPose camera_apply_key(CameraPose before, const CameraKey *key);

// Validates the cameras and the overlay against the model, with no simulation. It loads cairo if
// any text will be drawn.
bool animation_check(const RunDesc *desc, Error *error);

// Gives a copy of the scene a shot's camera, if that has one, and its speed to smooth by.
void animation_adapt_scene(Scene *scene, const struct ShotDesc *shot);

// Whether a camera or the overlay at one moment depends on other parts of the run.
bool animation_needs_whole_run(const Scene *scene);

// The run must outlive the animation. Free it even on failure.
bool animation_plan(CameraAnimation *animation, const Run *run, Error *error);

// For an automatic camera that is to frame only that frame; or all of them, if it is -1.
bool animation_plan_still(CameraAnimation *animation, const Run *run, long frame, Error *error);
// For a film of several runs. It takes over the timeline, and its camera frames the others too.
bool animation_plan_panel(CameraAnimation *animation, const Run *run, Timeline timeline,
                          RunList others, long still, Error *error);
// For a shot. It takes over the timeline, and `uncut` must outlive it. The run is a copy of that
// one's, with the shot's camera if it has its own.
bool animation_plan_shot(CameraAnimation *animation, const CameraAnimation *uncut, const Run *run,
                         Timeline timeline, bool has_own_camera, RunList others, Error *error);
// For when the run's camera has been changed. It keeps the timeline, a studio's floor and the
// overlay plan, and reads the run again only to frame it or to follow another body.
bool animation_replan_camera(CameraAnimation *animation, Error *error);
void animation_free(CameraAnimation *animation);

// `frame` may be fractional, and is clamped to the film.
double animation_time(const CameraAnimation *animation, double frame);
View animation_view(const CameraAnimation *animation, double frame);

// The pose that gives that view to a camera that stands still.
CameraPose animation_still_pose(const CameraAnimation *animation, const View *view);
