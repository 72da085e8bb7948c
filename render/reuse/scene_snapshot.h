// Snapshot of a frame's camera and instances, from which to tell what moves between two frames.
#pragma once

#include "render/reuse/bond_snapshot.h"

// In world coordinates. It is all zero for an instance that is absent.
typedef struct {
    Pose pose;
    Vec3 half;
    uint32_t mesh_hash;                 // changes when a skin deforms
    uint32_t is_sphere : 1, index : 31; // in the scene's `shadings`; they leave no padding
    Float3 color;
    float sweep; // how far its points get from that pose while the shutter is open, m
} InstanceSnapshot;

// Vertices from all over a skin, in its own frame, which tell how far it deforms.
typedef struct {
    Float3 vertices[128];
} SkinSample;

// A zeroed SceneSnapshot is empty.
typedef struct {
    Vec3 origin;       // of the FrameScene's coordinates
    CameraData camera; // in the middle of the shutter interval
    float camera_blur; // how far the camera's motion blurs what is in focus, in pixels
    ARRAY(InstanceSnapshot) instances; // by id
    ARRAY(SkinSample) skins;           // as in ExtraPoses.meshes
    BondSnapshot bonds;
} SceneSnapshot;

// The frame that a FrameScene was built from, with its extra instances. Its states are in the
// order of the scene's `shadings`.
static inline const Frame *frame_with_extras(const FrameScene *frame_scene, const Frame *frame) {
    return frame_scene->render_scene->extras.items.count ? &frame_scene->extra_poses.frame : frame;
}

void scene_snapshot_take(SceneSnapshot *snapshot, const FrameScene *frame_scene,
                         const Frame *frame);

bool scene_snapshots_share_camera(const SceneSnapshot *a, const SceneSnapshot *b);

// Whether the two frames are sure to have the same pixels.
bool scene_snapshots_are_identical(const SceneSnapshot *a, const SceneSnapshot *b);

// About the farthest that a point of an instance of that kind moves within it, m.
double scene_snapshots_deformation(const RenderScene *render_scene, const SceneSnapshot *a,
                                   const SceneSnapshot *b, int32_t kind);

void scene_snapshot_free(SceneSnapshot *snapshot);
