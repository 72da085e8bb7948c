// The part of a FrameScene that says where the props are, and what shapes they have.
#pragma once

#include "render/scene/frame_scene.h"

// For stage_add_moment, once the bodies' poses are in: sets the props', which follow them.
void posing_add_moment(FrameScene *stage, const RenderScene *render_scene, const View *view,
                       const Frame *frame, Pose *poses);

// Returns the frame as it is drawn, with its props. That lasts until the stage is set again.
const Frame *posing_set(FrameScene *stage, const View *view, const Frame *frame, Pool *pool);

void posing_free(Posing *posing);

// A skin counts as the box round it.
static inline Shape staged_shape(const FrameScene *stage, const BodyState *state) {
    const RenderScene *render_scene = stage->render_scene;
    Shape shape = state_shape(state, &render_scene->model->bodies.items[state->id]);
    const Prop *prop = props_find(&render_scene->props, state->id);
    if (!prop)
        return shape;
    shape.half = stage->posing.halves.items[state->id - render_scene->props.first];
    return prop->kind == PROP_SKIN ? (Shape){SHAPE_BOX, shape.half} : shape;
}

static inline bool is_link(const FrameScene *stage, uint32_t id) {
    const Prop *prop = props_find(&stage->render_scene->props, id);
    return prop && prop->kind == PROP_LINK;
}

// A link's length and radius change while the shutter is open.
static inline Vec3 half_at_moment(const FrameScene *stage, uint32_t id, size_t moment) {
    const Props *props = &stage->render_scene->props;
    return stage->posing.moment_halves.items[moment * props->items.count + id - props->first];
}

// The shortest turn that takes the y axis along a direction.
Quat link_orientation(Vec3 direction);
