#include "render/scene/bond_hubs.h"

#include "core/model/display.h"

static bool holds_own_bonds(const Scene *scene, const Body *body) {
    return body->shape.kind == SHAPE_SPHERE && !body->soft &&
           body_material(body, scene)->transmission == 0;
}

static bool needs_hub(const Scene *scene, const Body *body) {
    return body->shape.kind != SHAPE_PLANE &&
           (!holds_own_bonds(scene, body) || (scene->display && scene->display->force_chains));
}

bool bond_hubs_are_needed(const Scene *scene, const Model *model) {
    for (size_t id = 0; model->may_have_bonds && id < model->bodies.count; id++)
        if (needs_hub(scene, &model->bodies.items[id]))
            return true;
    return false;
}

void bond_hubs_add(ExtrasBuilder *builder) {
    static const Material SATIN = {
        .specular = 0.15, .shininess = NAN, .roughness = 0.45, .ior = 1.5, .opacity = 1};
    uint32_t desc_index = (uint32_t)ARRAY_PUSH(
        builder->body_descs, (BodyDesc){.shape = SHAPE_SPHERE, .choice.material = &SATIN});
    for (uint32_t id = 0; id < builder->model->bodies.count; id++) {
        Body body = builder->model->bodies.items[id];
        uint32_t hub = needs_hub(builder->scene, &body) ? (uint32_t)builder->bodies.count : id;
        ARRAY_PUSH(builder->extras->holders,
                   (BondHolders){holds_own_bonds(builder->scene, &body) ? id : hub, hub});
        body.desc_index = desc_index;
        body.shape = shape_sphere(0);
        if (hub != id)
            add_extra(builder,
                      (ExtraInstance){EXTRA_INSTANCE_HUB, id, {.orientation = QUAT_IDENTITY}},
                      body);
    }
}
