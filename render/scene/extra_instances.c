// Extends a Model with extra instances.
#include "render/scene/extra_instances.h"

#include "core/geom/shape_data.h"
#include "render/scene/bond_hubs.h"
#include "render/scene/instance_meshes.h"
#include "render/scene/studio.h"
#include "render/scene/surface_parts.h"

// Triangles for all the soft bodies' skins together, and the limits for one.
enum { SKIN_TRIANGLE_BUDGET = 400000, MAX_SKIN_TRIANGLES = 10000, MIN_SKIN_TRIANGLES = 300 };

static const SoftBodyDesc *soft_desc_of(const Model *model, uint32_t id) {
    size_t first = 0;
    for (size_t end = model->soft_bodies.count; first < end;) {
        size_t middle = (first + end) / 2;
        if (model->soft_bodies.items[middle].id < id)
            first = middle + 1;
        else
            end = middle;
    }
    return first < model->soft_bodies.count && model->soft_bodies.items[first].id == id
               ? &model->soft_bodies.items[first]
               : NULL;
}

// The colour that a body of that BodyDesc would get.
static const Vec3 *default_color(const ExtrasBuilder *builder, Body body) {
    Vec3 *color = arena_new(&builder->extras->colors, 1, sizeof *color);
    *color = body_color(&body, &(Scene){.body_descs.items = builder->body_descs.items});
    return color;
}

static void add_skin(ExtrasBuilder *builder, uint32_t id, Body part_body, const Pose *local_pose) {
    double budget = SKIN_TRIANGLE_BUDGET / (double)builder->model->soft_bodies.count;
    size_t max_triangles =
        (size_t)scalar_clamp(local_pose ? budget / 8 : budget, MIN_SKIN_TRIANGLES,
                             local_pose ? MAX_SKIN_TRIANGLES / 4.0 : MAX_SKIN_TRIANGLES);
    Skin skin = skin_make(soft_desc_of(builder->model, id), builder->model->bodies.items[id].shape,
                          part_body.shape,
                          builder->body_descs.items[part_body.desc_index].choice.material->bevel,
                          local_pose, max_triangles);
    skin.materials = layer_table_at(&builder->extras->layers, part_body.desc_index);
    skin.emissions = layer_table_emissions(&builder->extras->layers, skin.materials, &skin.mesh);
    ARRAY_PUSH(builder->extras->skins, skin);
    add_extra(builder, (ExtraInstance){EXTRA_INSTANCE_SKIN, id}, part_body);
}

// `local_pose` is NULL for a soft body's own surface.
static void add_surface(ExtrasBuilder *builder, uint32_t id, Body body, const Pose *local_pose) {
    if (builder->model->bodies.items[id].soft)
        add_skin(builder, id, body, local_pose);
    else
        add_extra(builder,
                  (ExtraInstance){EXTRA_INSTANCE_PART, id,
                                  local_pose ? *local_pose : (Pose){.orientation = QUAT_IDENTITY}},
                  body);
}

static void add_layer(ExtrasBuilder *builder, uint32_t id, const BodyDesc *desc, Body body,
                      const MeshMaterials *layer, const Pose *local_pose) {
    LayerTable *table = &builder->extras->layers;
    if (builder->next_desc == builder->body_descs.count) {
        BodyDesc copy = builder->body_descs.items[body.desc_index];
        ARRAY_PUSH(builder->body_descs, copy);
        layer_table_assign(table, builder->body_descs.items, builder->next_desc, layer);
    }
    body.desc_index = (uint32_t)builder->next_desc++;
    if (!local_pose && !body.soft) // it is scaled with its owner
        body.shape = body_desc_shape(desc);
    add_surface(builder, id, body, local_pose);
}

// `body` draws `desc`'s first layer, if it is a model, and this adds any others.
static void add_other_layers(ExtrasBuilder *builder, uint32_t id, const BodyDesc *desc, Body body,
                             const Pose *local_pose) {
    ModelLayers layers = layer_table_find(&builder->extras->layers, desc);
    for (size_t k = 0; k < MAX_OTHER_LAYERS && layers.others[k]; k++)
        add_layer(builder, id, desc, body, layers.others[k], local_pose);
}

// A part with no colour of its own has the body's.
static Body body_for_part(ExtrasBuilder *builder, const Body *body, const BodyDesc *part) {
    const BodyDesc *owner = &builder->scene->body_descs.items[body->desc_index];
    const Material *material = part->choice.material;
    if (builder->next_desc == builder->body_descs.count)
        ARRAY_PUSH(builder->body_descs, (BodyDesc){.shape = part->shape,
                                                   .fixed = body_desc_is_fixed(owner),
                                                   .choice = part->choice,
                                                   .mesh_materials = part->mesh_materials});
    layer_table_assign(&builder->extras->layers, builder->body_descs.items, builder->next_desc,
                       layer_table_find(&builder->extras->layers, part).first);
    Body part_body = *body;
    part_body.desc_index = (uint32_t)builder->next_desc++;
    part_body.shape = body_desc_shape(part);
    if (material != owner->choice.material &&
        (vec3_is_given(material->color) || (material->pattern && material->pattern->file)))
        part_body.color = default_color(builder, part_body);
    return part_body;
}

// `pose` is that of the parent's centre of mass, in the body.
static void add_parts(ExtrasBuilder *builder, uint32_t id, const BodyDesc *parent, Pose pose) {
    const Body *body = &builder->model->bodies.items[id];
    for (const BodyDesc *part = parent->parts.items;
         part < parent->parts.items + parent->parts.count; part++) {
        Pose local_pose = body_desc_com_pose(part);
        if (parent->shape_data)
            local_pose.position = vec3_sub(local_pose.position, parent->shape_data->centre);
        local_pose = pose_compose(pose, local_pose);
        Body part_body = body_for_part(builder, body, part);
        Pose drawn_pose = local_pose;
        if (body->soft) {
            double scale =
                vec3_max_component(body->shape.half) /
                vec3_max_component(
                    body_desc_shape(&builder->scene->body_descs.items[body->desc_index]).half);
            part_body.shape.half = vec3_scale(part_body.shape.half, scale);
            drawn_pose.position = vec3_scale(local_pose.position, scale);
        }
        add_surface(builder, id, part_body, &drawn_pose);
        add_other_layers(builder, id, part, part_body, &drawn_pose);
        if (part->parts.count)
            add_parts(builder, id, part, local_pose);
    }
}

static void add_body_extras(ExtrasBuilder *builder) {
    size_t first_entry = builder->body_descs.count;
    const Body *bodies = builder->model->bodies.items;
    for (uint32_t id = 0; id < builder->model->bodies.count; id++) {
        if (id == 0 || bodies[id].desc_index != bodies[id - 1].desc_index)
            first_entry = builder->body_descs.count;
        builder->next_desc = first_entry;
        if (bodies[id].soft)
            add_skin(builder, id, bodies[id], NULL);
        const BodyDesc *desc = &builder->scene->body_descs.items[bodies[id].desc_index];
        add_other_layers(builder, id, desc, bodies[id], NULL);
        if (desc->parts.count && !model_piece(builder->model, id))
            add_parts(builder, id, desc, (Pose){.orientation = QUAT_IDENTITY});
    }
}

static size_t count_drawn_joints(const Scene *scene, const Model *model) {
    size_t count = 0;
    for (size_t i = 0; i < model->joints.count; i++)
        count += joint_is_drawn(scene, &model->joints.items[i]);
    return count;
}

static void add_joints(ExtrasBuilder *builder, size_t count) {
    ExtraInstances *extras = builder->extras;
    size_t first_entry = builder->body_descs.count;
    // Marked as fixed, they keep their materials when the bodies are coloured by a quantity.
    for (size_t i = 0; i < builder->scene->joints.count; i++)
        ARRAY_PUSH(builder->body_descs,
                   (BodyDesc){.shape = SHAPE_CAPSULE,
                              .fixed = true,
                              .choice = builder->scene->joints.items[i].choice});
    for (uint32_t i = 0; i < builder->model->joints.count; i++) {
        const Joint *joint = &builder->model->joints.items[i];
        if (!joint_is_drawn(builder->scene, joint))
            continue;
        JointInstance instance = {joint_geometry_make(builder->scene, builder->model, joint, count),
                                  (uint32_t)extras->items.count};
        for (int end = 0; end < JOINT_ENDS; end++)
            if ((instance.soft_bodies[end] = soft_desc_of(builder->model, joint->ids[end])))
                instance.bindings[end] = skin_weights_at(&instance.soft_bodies[end]->tet_mesh,
                                                         joint->frames[end].position);
        ARRAY_PUSH(extras->joints, instance);
        Body link = {.desc_index = (uint32_t)first_entry + joint->desc_index,
                     .shape = {SHAPE_CAPSULE, vec3_splat(4 * instance.geometry.radius)},
                     .fixed = true};
        link.color = default_color(builder, link);
        link.fixed = false;
        for (int k = 0; k < instance.geometry.links; k++)
            add_extra(builder, (ExtraInstance){EXTRA_INSTANCE_LINK, extras->first + i}, link);
    }
    for (uint32_t i = 0; i < builder->scene->body_descs.count; i++)
        if (builder->scene->body_descs.items[i].shape == SHAPE_PLANE &&
            !builder->scene->body_descs.items[i].drive)
            ARRAY_PUSH(extras->planes, i);
}

static void add_floor(ExtrasBuilder *builder, const Material *paper, double height) {
    Vec3 up = studio_up(builder->scene), axis = vec3_cross(PLANE_NORMAL, up);
    Rotation rotation = {vec3_is_zero(axis) ? vec3_axis(0) : axis,
                         scalar_atan2(vec3_length(axis), vec3_dot(PLANE_NORMAL, up)) * 180 / PI};
    BodyDesc desc = {.shape = SHAPE_PLANE,
                     .position = vec3_scale(up, height),
                     .rotation = rotation,
                     .choice.material = paper};
    uint32_t owner = builder->extras->first + (uint32_t)builder->model->joints.count;
    add_extra(builder, (ExtraInstance){EXTRA_INSTANCE_FLOOR, owner, body_desc_pose(&desc)},
              (Body){"studio", (uint32_t)ARRAY_PUSH(builder->body_descs, desc), .fixed = true,
                     .shape.kind = SHAPE_PLANE, .color = &paper->color});
}

// The scene's own planes become part of the backdrop.
static void add_studio(ExtrasBuilder *builder, double floor_height) {
    Material *paper = arena_new(&builder->extras->colors, 1, sizeof *paper);
    *paper = studio_paper(builder->scene);
    for (size_t id = 0; !builder->scene->sky.keep_planes && id < builder->bodies.count; id++) {
        Body *body = &builder->bodies.items[id];
        if (body->shape.kind != SHAPE_PLANE ||
            builder->body_descs.items[body->desc_index].choice.material->opacity < 1)
            continue;
        builder->body_descs.items[body->desc_index].choice = (MaterialChoice){.material = paper};
        body->color = &paper->color;
    }
    if (studio_needs_floor(builder->scene))
        add_floor(builder, paper, floor_height);
}

static void extend_model(ExtraInstances *extras, const Scene *scene, const Model *model,
                         size_t joint_count, double floor_height) {
    ExtrasBuilder builder = {extras, scene, model};
    ARRAY_COPY(builder.body_descs, scene->body_descs);
    ARRAY_COPY(builder.bodies, model->bodies);
    for (size_t i = 0; i < scene->body_descs.count; i++)
        layer_table_assign(&extras->layers, builder.body_descs.items, i,
                           layer_table_find(&extras->layers, &scene->body_descs.items[i]).first);
    add_body_extras(&builder);
    if (bond_hubs_are_needed(scene, model))
        bond_hubs_add(&builder);
    if (model->has_faces)
        surface_parts_add(&builder);
    if (joint_count)
        add_joints(&builder, joint_count);
    if (scene_has_studio(scene))
        add_studio(&builder, floor_height);
    extras->scene = memory_new(1, sizeof *scene);
    extras->model = memory_new(1, sizeof *model);
    *extras->scene = *scene;
    *extras->model = *model;
    extras->scene->body_descs.items = builder.body_descs.items;
    extras->scene->body_descs.count = builder.body_descs.count;
    extras->model->bodies.items = builder.bodies.items;
    extras->model->bodies.count = builder.bodies.count;
}

void extras_build(ExtraInstances *extras, const Scene *scene, const Model *model,
                  const Assets *assets, Isa isa, double floor_height, bool needs_wide_bvh) {
    *extras = (ExtraInstances){.first = (uint32_t)model->bodies.count,
                               .layers = {assets, isa, scene->render.color_by != NULL}};
    size_t joint_count = count_drawn_joints(scene, model);
    bool any_parts = false, any_shape_data = model->pieces.count > 0;
    for (const BodyDesc *desc = scene->body_descs.items;
         desc < scene->body_descs.items + scene->body_descs.count; desc++) {
        any_parts |= desc->parts.count || desc->mesh_materials.count;
        any_shape_data |= desc->shape_data != NULL;
    }
    if (joint_count || any_parts || model->soft_bodies.count || model->has_faces ||
        scene_has_studio(scene) || bond_hubs_are_needed(scene, model))
        extend_model(extras, scene, model, joint_count, floor_height);
    if (any_shape_data || extras->model)
        instance_meshes_build(extras, extras->model ? extras->scene : scene,
                              extras->model ? extras->model : model, needs_wide_bvh);
}

size_t extras_bytes_per_frame(const ExtraInstances *extras) {
    enum { BYTES_PER_TRIANGLE = 270 };
    // A surface has about two for each vertex, and each takes twice a skin's memory.
    size_t triangles = extras->surface_count ? 4 * (size_t)extras->first : 0;
    for (size_t i = 0; i < extras->skins.count; i++)
        triangles += extras->skins.items[i].mesh.triangles.count;
    return BYTES_PER_TRIANGLE * triangles;
}

void extras_free(ExtraInstances *extras) {
    if (extras->model) {
        free(extras->scene->body_descs.items);
        free(extras->model->bodies.items);
    }
    for (size_t i = 0; i < extras->skins.count; i++)
        skin_free(&extras->skins.items[i]);
    for (size_t i = 0; i < extras->meshes.count; i++)
        render_mesh_free(&extras->meshes.items[i]);
    hull_planes_free(&extras->hulls);
    arena_free(&extras->colors);
    layer_table_free(&extras->layers);
    free(extras->scene);
    free(extras->model);
    free(extras->items.items);
    free(extras->skins.items);
    free(extras->surface_parts.items);
    free(extras->joints.items);
    free(extras->holders.items);
    free(extras->planes.items);
    free(extras->meshes.items);
    free(extras->kinds.items);
    *extras = (ExtraInstances){0};
}
