// Each instance's transforms over the shutter interval, and the bounds that they sweep.
#pragma once

#include "render/scene/motion_blur.h"

// One frame's instances, whose shading records must be set.
typedef struct {
    FrameScene *frame_scene;
    const Frame *frame;
    const View *view;
    uint8_t *motion_kinds; // a MotionKind per instance
} Instances;

static inline bool instance_is_glass(const Instances *instances, uint32_t index) {
    const FrameScene *frame_scene = instances->frame_scene;
    return frame_scene->render_scene->materials.table
               .items[frame_scene->shadings.items[index].material]
               .transmission > 0;
}

static inline size_t instance_transform_count(const Instances *instances, uint32_t index) {
    return instances->motion_kinds[index] == MOTION_CURVED
               ? instances->frame_scene->samples.views.count - 1
               : 1;
}

Aabb instance_swept_bounds(const Instances *instances, uint32_t index);

// Writes transforms from index `*next`, and advances that. Returns the instance's handle.
uint32_t instance_write_transforms(const Instances *instances, uint32_t index, size_t *next);
