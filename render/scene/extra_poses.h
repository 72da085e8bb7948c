// Poses and shapes of a frame's extra instances.
#pragma once

#include "render/scene/frame_scene.h"

// For frame_scene_add_time_sample, once the bodies' poses are set: sets the extra instances', in
// `poses`.
void extra_poses_add_time_sample(FrameScene *frame_scene, const RenderScene *render_scene,
                                 const View *view, const Frame *frame, Pose *poses);

// Returns the frame with its extra instances added. It is valid until the FrameScene is rebuilt.
const Frame *extra_poses_build(FrameScene *frame_scene, const View *view, const Frame *frame,
                               Pool *pool);

void extra_poses_free(ExtraPoses *extra_poses);

// The joint's frames in world space. Returns false if it has broken or lost a body.
bool joint_instance_ends(const JointInstance *instance, const Model *model, const Frame *frame,
                         Pose ends[JOINT_ENDS]);

// The shortest rotation from the y axis to `direction`.
Quat link_orientation(Vec3 direction);
