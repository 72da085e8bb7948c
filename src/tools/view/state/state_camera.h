// The page's state as a scene's `camera`. Pictures are drawn from the JSON that is copied.
#pragma once

#include "animation/camera_animation.h"
#include "io/json/json.h"
#include "run/run.h"
#include "tools/view/state/state.h"

static inline bool state_changes_camera(const ViewState *state) {
    return state->camera || state->path.count || state->follow || state->focus.given;
}

// The scene's camera with the state's changes, if `state` is not NULL. It always has "up". The
// caller deletes it.
cJSON *state_camera_json(const ViewState *state, const RunDesc *desc);

// Checks it as a scene's is checked. What the camera points to is in the arena.
bool state_camera_read(const cJSON *json, Camera *camera, Arena *arena, Error *error);

// The scene's own, unless the state has a still camera that is rolled. Lights and heights follow
// it.
Vec3 state_camera_up(const ViewState *state, const Camera *scene_camera);

// As a state spells it. A number that is not known is null.
cJSON *state_camera_pose_json(CameraPose pose, bool is_orthographic);
