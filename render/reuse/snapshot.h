// Snapshot of a frame's camera and instances, from which to tell what moves between two frames.
#pragma once

#include "render/scene/frame_scene.h"

// In world coordinates. It is all zero for an instance that is absent.
typedef struct {
    Pose pose;
    Vec3 half;
    uint32_t mesh_hash;                 // changes when a skin deforms
    uint32_t is_sphere : 1, index : 31; // in the scene's `shadings`; they leave no padding
    Float3 color;
    float sweep; // how far its points get from that pose while the shutter is open, m
} InstanceSnapshot;

// A zeroed SceneSnapshot is empty; release it with free(snapshot.instances.items).
typedef struct {
    Vec3 origin;       // of the FrameScene's coordinates
    CameraData camera; // in the middle of the shutter interval
    float camera_blur; // how far the camera's motion blurs what is in focus, in pixels
    ARRAY(InstanceSnapshot) instances; // by id
} SceneSnapshot;

// The frame that a FrameScene was built from, with its extra instances. Its states are in the
// order of the scene's `shadings`.
static inline const Frame *frame_with_extras(const FrameScene *frame_scene, const Frame *frame) {
    return frame_scene->render_scene->extras.items.count ? &frame_scene->extra_poses.frame : frame;
}

void snapshot_take(SceneSnapshot *snapshot, const FrameScene *frame_scene, const Frame *frame);

bool snapshots_share_camera(const SceneSnapshot *a, const SceneSnapshot *b);

// Whether the two frames are sure to have the same pixels.
bool snapshots_are_identical(const SceneSnapshot *a, const SceneSnapshot *b);
