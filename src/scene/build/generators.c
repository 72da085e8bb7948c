// The grid and emitter generators.
#include "scene/build/generators.h"

#include "core/math/random.h"

void placements_add(Placements *placed, const Scene *scene, uint32_t desc_index, Shape shape,
                    Vec3 offset) {
    Pose pose = body_desc_pose(&scene->body_descs.items[desc_index]);
    pose.position = pose_world_from_body(pose, offset);
    ARRAY_PUSH(*placed, (Placement){.desc_index = desc_index, .shape = shape, .pose = pose});
}

// The position of a shape's centre of mass, given that of its origin.
static Vec3 centre_of_mass_at(Vec3 origin, Shape shape) {
    return shape.shape_data ? vec3_add(origin, shape_centre(shape)) : origin;
}

// Staggered spheres are close-packed: hexagonally in a sheet, and face-centred cubic in a block.
static Vec3 default_spacing(const Generator *grid, Shape shape) {
    Vec3 size = vec3_scale(shape.half, 2);
    if (!grid->stagger_rows || shape.kind != SHAPE_SPHERE)
        return size;
    return vec3_mul(size, grid->counts.y > 1 && grid->counts.z > 1
                              ? (Vec3){sqrt(2), sqrt(0.5), sqrt(0.5)}
                              : (Vec3){1, sqrt(0.75), sqrt(0.75)});
}

bool generate_grid(const Scene *scene, uint32_t desc_index, Placements *placed, Error *error) {
    const Generator *grid = scene->body_descs.items[desc_index].generator;
    Shape shape = body_desc_shape(&scene->body_descs.items[desc_index]);
    Vec3 counts = grid->counts, middle = vec3_scale(vec3_sub(counts, vec3_splat(1)), 0.5);
    Vec3 spacing = vec3_or(grid->spacing, default_spacing(grid, shape));
    (void)error;
    for (int y = 0; y < counts.y; y++)
        for (int z = 0; z < counts.z; z++)
            for (int x = 0; x < counts.x; x++) {
                Vec3 cell = {x + (grid->stagger_rows && (y + z) % 2 ? 0.5 : 0), y, z};
                placements_add(placed, scene, desc_index, shape,
                               centre_of_mass_at(vec3_mul(vec3_sub(cell, middle), spacing), shape));
            }
    return true;
}

// Only their sizes: where each one enters depends on the run, so physics/emitters.c chooses that.
bool generate_emitted(const Scene *scene, uint32_t desc_index, Placements *placed, Error *error) {
    const Generator *emitter = scene->body_descs.items[desc_index].generator;
    (void)error;
    Random random = {random_mix((uint64_t)emitter->seed)};
    for (int i = 0; i < emitter->count; i++) {
        Shape shape = body_desc_shape(&scene->body_descs.items[desc_index]);
        shape.half = vec3_scale(shape.half, random_uniform(&random, emitter->smallest, 1));
        placements_add(placed, scene, desc_index, shape, vec3_splat(0));
    }
    return true;
}
