// The working state of extras_build.
#pragma once

#include "render/scene/extra_instances.h"

typedef struct {
    ExtraInstances *extras;
    const Scene *scene;
    const Model *model;
    ARRAY(BodyDesc) body_descs;
    ARRAY(Body) bodies;
    size_t next_desc; // the bodies of a group share their parts' BodyDescs
} ExtrasBuilder;

static inline void add_extra(ExtrasBuilder *builder, ExtraInstance extra, Body body) {
    body.soft = false;
    ARRAY_PUSH(builder->extras->items, extra);
    ARRAY_PUSH(builder->bodies, body);
}
