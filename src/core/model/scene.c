#include "core/model/scene.h"

#include "core/geom/shape_data.h"

#include <stdio.h>

const char *const SOLVER_NAMES[] = {"sequential", "simultaneous", "repulsion", "shock", NULL};
const char *const MODE_NAMES[] = {"phong", "path", NULL};

Shape entry_shape(const BodyDesc *entry) {
    switch (entry->shape) {
    case SHAPE_SPHERE:
        return shape_sphere(entry->radius);
    case SHAPE_BOX:
        return (Shape){SHAPE_BOX, vec3_scale(entry->size, 0.5)};
    case SHAPE_CAPSULE:
    case SHAPE_CYLINDER:
        return (Shape){entry->shape, {entry->radius, entry_height(entry) / 2, entry->radius}};
    case SHAPE_CONE:
    case SHAPE_MESH:
    case SHAPE_COMPOUND:
        return shape_with_data(entry->shape, entry->shape_data);
    case SHAPE_PLANE:
        break;
    }
    return (Shape){.kind = SHAPE_PLANE};
}

Pose entry_pose(const BodyDesc *entry) {
    Rotation rotation = entry->rotation;
    return (Pose){entry->position,
                  quat_from_turns(vec3_unit(rotation.axis), rotation.degrees / 360)};
}

Pose entry_centred_pose(const BodyDesc *entry) {
    Pose pose = entry_pose(entry);
    if (entry->shape_data)
        pose.position = pose_world_from_body(pose, entry->shape_data->centre);
    return pose;
}

double entry_mass(const BodyDesc *entry, Shape shape) {
    if (!isnan(entry->mass))
        return entry->mass;
    if (shape.kind != SHAPE_COMPOUND)
        return entry->choice.material->density * shape_volume(shape);
    double mass = 0;
    for (size_t i = 0; i < shape.shape_data->parts.count; i++)
        mass += shape.shape_data->parts.items[i].mass;
    return mass * (shape_volume(shape) / shape.shape_data->volume);
}

bool scene_find_coupled_feature(const Scene *scene, char *feature, size_t size) {
    if (scene->sling || scene->joints.count)
        return snprintf(feature, size, "%s", scene->sling ? "a sling" : "joints") > 0;
    for (size_t i = 0; i < scene->entries.count; i++) {
        const BodyDesc *entry = &scene->entries.items[i];
        if (entry->soft || !SHAPE_TRAITS[entry->shape].is_basic)
            return snprintf(feature, size, "a %s (bodies[%zu])",
                            entry->soft ? "soft body" : SHAPE_NAMES[entry->shape], i) > 0;
    }
    return false;
}

static bool has_glass(const BodyDesc *entry) {
    for (size_t i = 0; i < entry->parts.count; i++)
        if (has_glass(&entry->parts.items[i]))
            return true;
    return entry->choice.material->transmission > 0 && entry->shape != SHAPE_PLANE;
}

bool scene_has_glass(const Scene *scene) {
    for (size_t i = 0; i < scene->entries.count; i++)
        if (has_glass(&scene->entries.items[i]))
            return true;
    for (size_t i = 0; i < scene->joints.count; i++)
        if (scene->joints.items[i].choice.material->transmission > 0)
            return true;
    return false;
}

void scene_free(Scene *scene) {
    for (size_t i = 0; i < scene->forms.count; i++)
        shape_data_destroy(scene->forms.items[i]);
    free(scene->forms.items);
    arena_free(&scene->arena);
    *scene = (Scene){0};
}
