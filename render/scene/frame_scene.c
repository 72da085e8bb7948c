// Builds a FrameScene: its cameras, lights, instances and top-level BVHs.
#include "render/scene/frame_scene.h"

#include "render/scene/casters.h"
#include "render/scene/emitters.h"
#include "render/scene/extra_poses.h"
#include "render/scene/instance_materials.h"
#include "render/scene/instance_transforms.h"
#include "render/scene/media.h"
#include "render/scene/screen_grid_build.h"

// A leaf costs an AABB test, so it pays to put several cheap spheres in one.
static const unsigned ITEMS_PER_LEAF[] = {
    [ACCEL_SPHERES] = 4, [ACCEL_BOXES] = 1, [ACCEL_GENERIC] = 1};

// Working state of frame_scene_build.
typedef struct {
    Instances instances;
    Pool *pool;
    size_t transform_count; // written so far
    // Of the BVH being built.
    BvhItem *items;
    Indices first_transforms; // by task
} SceneBuilder;

// A body's id is mostly its index, and a wrong guess is harmless.
static void prefetch_body(const SceneBuilder *builder, uint32_t index) {
    const BodyState *state = &builder->instances.frame->states.items[index];
    prefetch_range(state, &state->radius + 1);
    prefetch(&builder->instances.frame_scene->render_scene->model->bodies.items[index].shape);
    prefetch(&builder->instances.frame_scene->shadings.items[index]);
}

static void classify_motions(void *context, PoolRange bodies) {
    const SceneBuilder *builder = context;
    for (size_t i = bodies.first; i < bodies.end; i++)
        builder->instances.motion_kinds[i] =
            (uint8_t)motion_classify_body(builder->instances.frame_scene, builder->instances.view,
                                          &builder->instances.frame->states.items[i]);
}

// Adds each instance's index to its Accel. Returns how many transforms they need.
static size_t assign_to_accels(const SceneBuilder *builder) {
    FrameScene *frame_scene = builder->instances.frame_scene;
    size_t transform_count = 0;
    for (uint32_t i = 0; i < builder->instances.frame->states.count; i++) {
        frame_scene->has_motion |= builder->instances.motion_kinds[i] != MOTION_STATIC;
        transform_count += instance_transform_count(&builder->instances, i);
        Accel *accel =
            instance_is_glass(&builder->instances, i) ? &frame_scene->glass : &frame_scene->opaque;
        accel->is_empty = false;
        int32_t kind = frame_scene->shadings.items[i].kind;
        if (kind == SHAPE_PLANE)
            ARRAY_PUSH(accel->planes, i);
        else
            ARRAY_PUSH(accel->bvhs[accel_bvh_index(kind)].binary.items, (BvhItem){.id = i});
    }
    return transform_count;
}

static void bound_items(void *context, PoolRange items) {
    const SceneBuilder *builder = context;
    for (size_t i = items.first; i < items.end; i++)
        builder->items[i].box = instance_swept_bounds(&builder->instances, builder->items[i].id);
}

static void transform_items(void *context, PoolRange items) {
    enum { PREFETCH_DISTANCE = 16 }; // leaf order is scattered in the body arrays
    const SceneBuilder *builder = context;
    size_t next = builder->first_transforms.items[items.index];
    for (size_t i = items.first; i < items.end; i++) {
        if (i + PREFETCH_DISTANCE < items.end)
            prefetch_body(builder, builder->items[i + PREFETCH_DISTANCE].id);
        builder->items[i].id =
            instance_write_transforms(&builder->instances, builder->items[i].id, &next);
    }
}

// Transforms are stored in leaf order, so that neighbours in space are neighbours in memory.
static void build_bvh(SceneBuilder *builder, ShapeBvh *bvh, unsigned leaf_items) {
    size_t count = bvh->binary.items.count;
    builder->items = bvh->binary.items.items;
    pool_run_ranges(builder->pool, count, INSTANCES_PER_TASK, bound_items, builder);
    bvh_build_parallel(builder->pool, &bvh->binary, leaf_items);
    builder->first_transforms.count = 0;
    for (size_t i = 0; i < count; i++) {
        if (i % INSTANCES_PER_TASK == 0)
            ARRAY_PUSH(builder->first_transforms, (uint32_t)builder->transform_count);
        builder->transform_count +=
            instance_transform_count(&builder->instances, builder->items[i].id);
    }
    pool_run_ranges(builder->pool, count, INSTANCES_PER_TASK, transform_items, builder);
}

static float sphere_radius(const void *frame_scene, uint32_t handle) {
    return fabsf(((const FrameScene *)frame_scene)->transforms.items[handle / 2].half_x);
}

static void build_for_streams(const SceneBuilder *builder, ShapeBvh *bvh, bool has_spheres) {
    if (has_spheres)
        sphere_grid_build(&bvh->grid, &bvh->binary, sphere_radius, builder->instances.frame_scene,
                          &bvh->off_grid);
    if (bvh->grid.is_built)
        bvh_build_parallel(builder->pool, &bvh->off_grid, ITEMS_PER_LEAF[ACCEL_SPHERES]);
    wide_bvh_build(&bvh->wide, bvh->grid.is_built ? &bvh->off_grid : &bvh->binary, builder->pool);
}

static void build_accel(SceneBuilder *builder, Accel *accel) {
    for (size_t i = 0; i < accel->planes.count; i++)
        accel->planes.items[i] = instance_write_transforms(
            &builder->instances, accel->planes.items[i], &builder->transform_count);
    for (size_t k = 0; k < COUNT_OF(accel->bvhs); k++) {
        build_bvh(builder, &accel->bvhs[k], ITEMS_PER_LEAF[k]);
        if (builder->instances.frame_scene->render_scene->settings.mode == MODE_PATH ||
            !builder->instances.frame_scene->glass.is_empty)
            build_for_streams(builder, &accel->bvhs[k], k == ACCEL_SPHERES);
    }
}

static void accel_clear(Accel *accel) {
    accel->is_empty = true;
    accel->planes.count = 0;
    for (size_t k = 0; k < COUNT_OF(accel->bvhs); k++)
        accel->bvhs[k].binary.items.count = 0;
}

void frame_scene_build(FrameScene *frame_scene, const RenderScene *render_scene, const View *view,
                       const Frame *frame, Pool *pool) {
    frame_scene->render_scene = render_scene;
    frame_scene->origin = view->position;
    motion_build_cameras(frame_scene, view);
    lights_build(&frame_scene->lights, render_scene->scene, &render_scene->home_view,
                 view->position);
    lights_add_map_suns(&frame_scene->lights, &render_scene->environment);
    lights_add_indoor_light(&frame_scene->lights, render_scene, frame, view->position);
    frame_scene->fog = fog_for_frame(&render_scene->environment, render_scene->scene,
                                     &render_scene->home_view, view->position);
    frame_scene->cut =
        (FrameClipPlane){float3_from(render_scene->cut.normal),
                         (float)-clip_plane_distance(render_scene->cut, view->position),
                         !vec3_is_zero(render_scene->cut.normal)};
    frame = extra_poses_build(frame_scene, view, frame, pool);
    instance_materials_build(frame_scene, frame, pool);
    accel_clear(&frame_scene->opaque);
    accel_clear(&frame_scene->glass);
    frame_scene->has_motion = frame_scene->camera_count > 1 || frame_scene->extra_poses.deforms;
    SceneBuilder builder = {
        {frame_scene, frame, view, ARRAY_RESERVE(frame_scene->motion_kinds, frame->states.count)},
        pool};
    pool_run_ranges(pool, frame->states.count, INSTANCES_PER_TASK, classify_motions, &builder);
    size_t transform_count = 1 + assign_to_accels(&builder);
    ALIGNED_RESIZE(frame_scene->transforms, transform_count);
    if (frame_scene->samples.views.count)
        ALIGNED_RESIZE(frame_scene->spins, transform_count);
    build_accel(&builder, &frame_scene->opaque);
    build_accel(&builder, &frame_scene->glass);
    free(builder.first_transforms.items);
    emitters_build(frame_scene, frame->states.count, view->position);
    screen_grids_build(frame_scene, pool);
    media_build(frame_scene, view, frame, pool);
    casters_choose(frame_scene, frame->states.count, view->position);
    time_samples_clear(&frame_scene->samples);
}

static void accel_free(Accel *accel) {
    free(accel->planes.items);
    for (size_t k = 0; k < COUNT_OF(accel->bvhs); k++) {
        bvh_free(&accel->bvhs[k].binary);
        sphere_grid_free(&accel->bvhs[k].grid);
        bvh_free(&accel->bvhs[k].off_grid);
        wide_bvh_free(&accel->bvhs[k].wide);
    }
}

void frame_scene_free(FrameScene *frame_scene) {
    free(frame_scene->lights.items);
    free(frame_scene->cameras.storage.items);
    free(frame_scene->shadings.storage.items);
    free(frame_scene->transforms.storage.items);
    free(frame_scene->media.storage.items);
    free(frame_scene->spins.storage.items);
    caustics_free(&frame_scene->caustics);
    screen_grids_free(frame_scene);
    accel_free(&frame_scene->opaque);
    accel_free(&frame_scene->glass);
    light_bvh_free(&frame_scene->light_bvh);
    extra_poses_free(&frame_scene->extra_poses);
    free(frame_scene->motion_kinds.items);
    time_samples_free(&frame_scene->samples);
    *frame_scene = (FrameScene){0};
}
