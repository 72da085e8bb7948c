// The camera animation of one shot, with the variant of the run that it needs.
#pragma once

#include "animation/camera_animation.h"
#include "animation/edit.h"

// A zeroed one is empty. It must not move once it is planned.
typedef struct {
    Run run;
    CameraAnimation animation;
} ShotAnimation;

// `uncut` is the film with no shots, and must outlive it. Free `animation` even on failure.
bool shot_animation_plan(ShotAnimation *own, const CameraAnimation *uncut, const Edit *edit,
                         const EditShot *shot, Error *error);

// Names the shot in an error that starts with the run's name. Returns false.
bool shot_animation_blame(const RunDesc *desc, const Edit *edit, const EditShot *shot,
                          Error *error);
