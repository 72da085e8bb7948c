// Each instance's transforms over the shutter interval, and the bounds that they sweep.
#pragma once

#include "render/scene/motion_blur.h"

// Its shading record must be set.
typedef struct {
    FrameScene *frame_scene;
    const View *view;
    const BodyState *state;
    uint32_t index;
    MotionKind motion;
} Instance;

static inline bool instance_is_glass(const FrameScene *frame_scene, uint32_t index) {
    return frame_scene->render_scene->materials.table
               .items[frame_scene->shadings.items[index].material]
               .transmission > 0;
}

static inline size_t instance_transform_count(const FrameScene *frame_scene, MotionKind motion) {
    return motion == MOTION_CURVED ? frame_scene->samples.views.count - 1 : 1;
}

// Writes its transforms from index `first` on. The item gets its swept bounds and its handle.
void instance_write_transforms(const Instance *instance, size_t first, BvhItem *item);
