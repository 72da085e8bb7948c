// Shape, pose and mass from a BodyDesc, and queries on a whole scene.
#include "core/model/scene.h"

#include "core/geom/shape_data.h"

#include <stdio.h>

const char *const SOLVER_NAMES[] = {"sequential", "simultaneous", "repulsion", "shock", NULL};
const char *const MODE_NAMES[] = {"phong", "path", NULL};

Shape body_desc_shape(const BodyDesc *desc) {
    switch (desc->shape) {
    case SHAPE_SPHERE:
        return shape_sphere(desc->radius);
    case SHAPE_BOX:
    case SHAPE_ELLIPSOID:
        return (Shape){desc->shape, vec3_scale(desc->size, 0.5)};
    case SHAPE_CAPSULE:
    case SHAPE_CYLINDER:
        return (Shape){desc->shape, {desc->radius, body_desc_height(desc) / 2, desc->radius}};
    case SHAPE_CONE:
    case SHAPE_HULL:
    case SHAPE_MESH:
    case SHAPE_TUBE:
    case SHAPE_FUNNEL:
    case SHAPE_COMPOUND:
        return shape_with_data(desc->shape, desc->shape_data);
    case SHAPE_PLANE:
        break;
    }
    return (Shape){.kind = SHAPE_PLANE};
}

Pose body_desc_pose(const BodyDesc *desc) {
    return (Pose){desc->position, rotation_to_quat(desc->rotation)};
}

Pose body_desc_com_pose(const BodyDesc *desc) {
    Pose pose = body_desc_pose(desc);
    if (desc->shape_data)
        pose.position = pose_world_from_body(pose, desc->shape_data->centre);
    return pose;
}

double body_desc_mass(const BodyDesc *desc, Shape shape) {
    if (!isnan(desc->mass))
        return desc->mass;
    if (shape.kind != SHAPE_COMPOUND)
        return desc->choice.material->density * shape_volume(shape);
    double mass = 0;
    for (size_t i = 0; i < shape.shape_data->parts.count; i++)
        mass += shape.shape_data->parts.items[i].mass;
    return mass * (shape_volume(shape) / shape.shape_data->volume);
}

bool scene_find_level_set_misfit(const Scene *scene, char *feature, size_t size) {
    if (scene->sling || scene->joints.count)
        return snprintf(feature, size, "%s", scene->sling ? "a sling" : "joints") > 0;
    for (size_t i = 0; i < scene->body_descs.count; i++) {
        const BodyDesc *desc = &scene->body_descs.items[i];
        if (body_desc_is_house(desc))
            return snprintf(feature, size, "a house (bodies[%zu])", i) > 0;
        if (desc->drive || !vec3_is_zero(desc->surface_velocity))
            return snprintf(feature, size, "a %s (bodies[%zu])",
                            desc->drive ? "drive" : "surface velocity", i) > 0;
        if (desc->fracture)
            return snprintf(feature, size, "fracture (bodies[%zu])", i) > 0;
        if (desc->soft || !SHAPE_TRAITS[desc->shape].is_basic)
            return snprintf(feature, size, "%s %s (bodies[%zu])",
                            desc->soft ? "a" : shape_article(desc->shape),
                            desc->soft ? "soft body" : SHAPE_NAMES[desc->shape], i) > 0;
    }
    return false;
}

bool scene_can_break(const Scene *scene) {
    for (size_t i = 0; i < scene->body_descs.count; i++)
        if (scene->body_descs.items[i].fracture)
            return true;
    return false;
}

static bool has_glass(const BodyDesc *desc) {
    for (size_t i = 0; i < desc->parts.count; i++)
        if (has_glass(&desc->parts.items[i]))
            return true;
    for (size_t i = 0; i < desc->mesh_materials.count; i++)
        if (desc->mesh_materials.items[i].transmission > 0)
            return true;
    return desc->choice.material->transmission > 0 && desc->choice.material->opacity == 1 &&
           desc->shape != SHAPE_PLANE;
}

bool scene_has_glass(const Scene *scene) {
    for (size_t i = 0; i < scene->body_descs.count; i++)
        if (has_glass(&scene->body_descs.items[i]))
            return true;
    for (size_t i = 0; i < scene->joints.count; i++)
        if (scene->joints.items[i].choice.material->transmission > 0)
            return true;
    return false;
}

void scene_free(Scene *scene) {
    for (size_t i = 0; i < scene->owned_shape_data.count; i++)
        shape_data_destroy(scene->owned_shape_data.items[i]);
    free(scene->owned_shape_data.items);
    arena_free(&scene->arena);
    *scene = (Scene){0};
}
