// All that must be known of the whole run before a shot is drawn: its modifiers, camera animation
// and render scene. Each part is kept from shot to shot for as long as it holds.
#pragma once

#include "animation/shot_animation.h"
#include "run/modifiers/modifiers.h"
#include "tools/movie/frame_renderer.h"
#include "tools/view/pictures/pictures.h"

typedef struct {
    Run stored;
    Cpu cpu;
    // It gives what `topple render` plans. Otherwise a new camera keeps the overlays' scales and
    // the render scene, whose home view is then out of date, and a large run is only sampled.
    bool is_exact;
    size_t max_scanned_states; // a body in a keyframe is one
    bool has_estimated_camera, has_estimated_scales;
    TpkReader reader; // has only the keyframes that are ready, and fails once the pool is cancelled
    size_t all_keyframes;
    bool is_open, is_planned, has_context;
    Run run; // as it is shown, with the shot's size, camera and cut
    Modifiers *modifiers;
    size_t planned_keyframes;
    Hash camera;
    Cut cut; // the run's points to it, if there is one
    Edit edit;
    CameraAnimation animation; // of the film with no shots
    // The frame that is drawn, in one of the edit's shots. A camera that is asked for takes the
    // place of that shot's own.
    ShotFrame at;
    long drawn_frame; // of `context.animation`
    bool has_other_camera;
    ShotAnimation take; // of that shot, if the scene has any; empty when it is out of date
    MovieContext context;
    unsigned long serial; // counts the contexts, so that what borrows from one can tell it is gone
} ShotPlan;

// It must not move afterwards.
void shot_plan_init(ShotPlan *plan, const Run *stored, Cpu cpu, bool is_exact);

// Makes it the shot's. Until the next call, it borrows the shot's camera.
bool shot_plan_update(ShotPlan *plan, const Shot *shot, Error *error);

// Moves to another frame of the same edit, as to draw what shows through a dissolve.
bool shot_plan_move(ShotPlan *plan, ShotFrame at, Error *error);

// Takes the framing and scales that the exact plan found, where they are for the same shot.
void shot_plan_replace_estimates(ShotPlan *plan, const ShotPlan *exact);

// Until the run is whole, ramps and shots that wait for its events are left out. Free the edit even
// on failure.
bool shot_plan_edit(Edit *edit, const Run *run, bool is_whole, Error *error);

Hash shot_plan_hash_camera(const Camera *camera);

// Equal for shots whose plans need the same scans of the run.
uint64_t shot_plan_scan_key(const Shot *shot);

// The film's frame that the shot stands for, among those that are ready.
long shot_plan_frame(const ShotPlan *plan, const Shot *shot);

static inline bool shot_plan_is_provisional(const ShotPlan *plan) {
    return plan->reader.keyframes.count < plan->all_keyframes;
}

void shot_plan_free(ShotPlan *plan);
