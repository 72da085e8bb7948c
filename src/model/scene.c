#include "model/scene.h"

const char *const SOLVER_NAMES[] = {"sequential", "simultaneous", "repulsion", "shock", NULL};
const char *const MODE_NAMES[] = {"phong", "path", NULL};

Shape entry_shape(const Entry *entry) {
    if (entry->shape == SHAPE_SPHERE)
        return shape_sphere(entry->radius);
    return (Shape){entry->shape, vec3_scale(entry->size, entry->shape == SHAPE_BOX ? 0.5 : 0)};
}

Pose entry_pose(const Entry *entry) {
    Rotation rotation = entry->rotation;
    return (Pose){entry->position,
                  quat_from_turns(vec3_unit(rotation.axis), rotation.degrees / 360)};
}

bool scene_has_glass(const Scene *scene) {
    for (size_t i = 0; i < scene->entries.count; i++)
        if (scene->entries.items[i].choice.material->transmission > 0 &&
            scene->entries.items[i].shape != SHAPE_PLANE)
            return true;
    return false;
}

void scene_free(Scene *scene) {
    arena_free(&scene->arena);
    *scene = (Scene){0};
}
