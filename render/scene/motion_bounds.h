// Bounds of an instance over the shutter interval. Handles are a CellRect's, with its flags.
#pragma once

#include "render/accel/silhouette.h"
#include "render/scene/frame_scene.h"

typedef struct {
    Aabb3d box;
    double thickness; // of the body itself, m
} MotionBounds;

// In the frame given by three axes and an origin.
MotionBounds motion_bounds_of(const FrameScene *frame_scene, uint32_t handle, const Mat3 *axes,
                              Vec3 origin);

// Two boxes whose convex hull contains the body.
typedef struct {
    BoxCorners ends[2];
} SweptBox;

// For a box.
SweptBox swept_box_of(const FrameScene *frame_scene, uint32_t handle);
