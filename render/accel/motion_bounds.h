// Where a staged body is throughout the shutter's time. Handles are a Footprint's.
#pragma once

#include "render/accel/silhouette.h"
#include "render/scene/frame_scene.h"

typedef struct {
    Aabb3d region;
    double thickness; // of the body itself, m
} Extent;

// Along three axes, from an origin.
Extent extent_of(const FrameScene *stage, uint32_t handle, const Mat3 *axes, Vec3 origin);

// Two boxes, with the body between them.
typedef struct {
    Corners ends[2];
} Sweep;

// For a box.
Sweep sweep_of(const FrameScene *stage, uint32_t handle);
