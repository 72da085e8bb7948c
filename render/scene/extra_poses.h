// Poses and shapes of a frame's extra instances.
#pragma once

#include "render/scene/frame_scene.h"

// For frame_scene_add_time_sample, once the bodies' poses are set: appends the extra instances'.
void extra_poses_add_time_sample(FrameScene *frame_scene, const RenderScene *render_scene,
                                 const View *view, const Frame *frame, Pose *poses);

// Returns the frame with its extra instances added. It is valid until the FrameScene is rebuilt.
const Frame *extra_poses_build(FrameScene *frame_scene, const View *view, const Frame *frame,
                               Pool *pool);

void extra_poses_free(ExtraPoses *extra_poses);

// A skin counts as its bounding box.
static inline Shape instance_shape(const FrameScene *frame_scene, const BodyState *state) {
    const RenderScene *render_scene = frame_scene->render_scene;
    Shape shape = body_state_shape(state, &render_scene->model->bodies.items[state->id]);
    const ExtraInstance *extra = extras_find(&render_scene->extras, state->id);
    if (!extra)
        return shape;
    shape.half =
        frame_scene->extra_poses.half_extents.items[state->id - render_scene->extras.first];
    return extra->kind == EXTRA_INSTANCE_SKIN ? (Shape){SHAPE_BOX, shape.half} : shape;
}

static inline bool is_link(const FrameScene *frame_scene, uint32_t id) {
    const ExtraInstance *extra = extras_find(&frame_scene->render_scene->extras, id);
    return extra && extra->kind == EXTRA_INSTANCE_LINK;
}

// A link's length and radius change during the shutter interval.
static inline Vec3 half_at_step(const FrameScene *frame_scene, uint32_t id, size_t step) {
    const ExtraInstances *extras = &frame_scene->render_scene->extras;
    return frame_scene->extra_poses.sampled_half_extents
        .items[step * extras->items.count + id - extras->first];
}

// The shortest rotation from the y axis to `direction`.
Quat link_orientation(Vec3 direction);
