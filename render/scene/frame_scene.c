// Builds a FrameScene: its cameras, lights, instances and top-level BVHs.
#include "render/scene/frame_scene.h"

#include "render/scene/blending.h"
#include "render/scene/casters.h"
#include "render/scene/emitters.h"
#include "render/scene/extra_poses.h"
#include "render/scene/half_bonds_build.h"
#include "render/scene/instance_materials.h"
#include "render/scene/instance_transforms.h"
#include "render/scene/media.h"
#include "render/scene/screen_grid_build.h"
#include "render/scene/time_samples.h"
#include "render/scene/view_change.h"

// A leaf costs an AABB test, so it pays to put several cheap spheres in one.
static const unsigned ITEMS_PER_LEAF[] = {
    [ACCEL_SPHERES] = 4, [ACCEL_BOXES] = 1, [ACCEL_GENERIC] = 1};

// With more spheres, the SAH takes longer to build a tree than it saves in tracing a frame.
enum { MIN_SPHERES_FOR_LINEAR_BVH = 1 << 17, SPHERES_PER_LINEAR_LEAF = 8 };

// Until they are sorted into their Accels, all instances' items are here, by index.
static Bvh *staging_bvh(FrameScene *frame_scene) {
    return &frame_scene->opaque.bvhs[ACCEL_SPHERES].binary;
}

// NULL if the instance is not drawn.
static Accel *accel_for(FrameScene *frame_scene, uint32_t index) {
    Blending blending = instance_material(frame_scene, index)->blending;
    if (blending == BLENDING_NONE)
        return instance_is_glass(frame_scene, index) ? &frame_scene->glass : &frame_scene->opaque;
    return blending == BLENDING_HIDDEN ? NULL : &frame_scene->blended->sets[blending].opaque;
}

// The opaque spheres' items are compacted in place.
static void assign_to_accels(FrameScene *frame_scene) {
    Bvh *staging = staging_bvh(frame_scene);
    size_t count = staging->items.count;
    staging->items.count = 0;
    for (uint32_t i = 0; i < count; i++) {
        BvhItem item = staging->items.items[i];
        Accel *accel = accel_for(frame_scene, i);
        if (!accel)
            continue;
        accel->is_empty = false;
        int32_t kind = frame_scene->shadings.items[i].kind;
        if (kind == SHAPE_PLANE)
            ARRAY_PUSH(accel->planes, item.id);
        else
            ARRAY_PUSH(accel->bvhs[accel_bvh_index(kind)].binary.items, item);
    }
}

static float sphere_radius(const void *frame_scene, uint32_t handle) {
    return sphere_reach(frame_scene, handle);
}

static void build_for_streams(const FrameScene *frame_scene, ShapeBvh *bvh, bool has_spheres,
                              Pool *pool) {
    if (has_spheres)
        sphere_grid_build(&bvh->grid, &bvh->binary, frame_scene->has_motion ? sphere_radius : NULL,
                          frame_scene, &bvh->off_grid);
    if (bvh->grid.is_built)
        bvh_build_parallel(pool, &bvh->off_grid, ITEMS_PER_LEAF[ACCEL_SPHERES]);
    wide_bvh_build(&bvh->wide, bvh->grid.is_built ? &bvh->off_grid : &bvh->binary, pool);
}

static void build_accel(const FrameScene *frame_scene, Accel *accel, bool for_streams, Pool *pool) {
    for (size_t k = 0; k < COUNT_OF(accel->bvhs); k++) {
        Bvh *binary = &accel->bvhs[k].binary;
        if (k == ACCEL_SPHERES && binary->items.count >= MIN_SPHERES_FOR_LINEAR_BVH)
            bvh_build_linear(pool, binary, SPHERES_PER_LINEAR_LEAF);
        else
            bvh_build_parallel(pool, binary, ITEMS_PER_LEAF[k]);
        if (for_streams)
            build_for_streams(frame_scene, &accel->bvhs[k], k == ACCEL_SPHERES, pool);
    }
}

static void accel_clear(Accel *accel) {
    accel->is_empty = true;
    accel->planes.count = 0;
    for (size_t k = 0; k < COUNT_OF(accel->bvhs); k++)
        accel->bvhs[k].binary.items.count = 0;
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

static void blended_sets_free(FrameScene *frame_scene) {
    for (size_t k = 0; frame_scene->blended && k < BLENDED_SETS; k++) {
        FrameScene *set = &frame_scene->blended->sets[k];
        accel_free(&set->opaque);
        screen_grids_free(set);
        free(set->lights.items);
    }
    free(frame_scene->blended);
    frame_scene->blended = NULL;
}

static void blended_sets_clear(FrameScene *frame_scene) {
    if (!frame_scene->render_scene->materials.any_blended)
        blended_sets_free(frame_scene);
    else if (!frame_scene->blended)
        frame_scene->blended = memory_new(1, sizeof *frame_scene->blended);
    for (size_t k = 0; frame_scene->blended && k < BLENDED_SETS; k++)
        accel_clear(&frame_scene->blended->sets[k].opaque);
}

static void set_camera_and_lights(FrameScene *frame_scene, const View *view, const Frame *frame) {
    const RenderScene *render_scene = frame_scene->render_scene;
    Vec3 origin = frame_scene->origin;
    motion_build_cameras(frame_scene, view);
    lights_build(&frame_scene->lights, render_scene->scene, &render_scene->home_view, origin);
    lights_add_map_suns(&frame_scene->lights, &render_scene->environment);
    lights_add_indoor_light(&frame_scene->lights, render_scene, frame, origin);
    frame_scene->fog = fog_for_frame(&render_scene->environment, render_scene->scene,
                                     &render_scene->home_view, view);
    frame_scene->cut = (FrameClipPlane){float3_from(render_scene->cut.normal),
                                        (float)-clip_plane_distance(render_scene->cut, origin),
                                        !vec3_is_zero(render_scene->cut.normal)};
    frame_scene->has_motion = frame_scene->camera_count > 1;
}

static void set_surroundings(FrameScene *frame_scene, const RenderScene *render_scene,
                             const View *view, const Frame *frame) {
    frame_scene->render_scene = render_scene;
    frame_scene->origin = view->position;
    set_camera_and_lights(frame_scene, view, frame);
}

static void reserve_instances(FrameScene *frame_scene, size_t count, size_t transform_count) {
    accel_clear(&frame_scene->opaque);
    accel_clear(&frame_scene->glass);
    frame_scene->bonds.count = 0;
    blended_sets_clear(frame_scene);
    ARRAY_RESIZE(staging_bvh(frame_scene)->items, count);
    ALIGNED_RESIZE(frame_scene->shadings, count + 1);
    ALIGNED_RESIZE(frame_scene->transforms, transform_count + 1);
    if (transform_count > count)
        ALIGNED_RESIZE(frame_scene->spins, transform_count + 1);
}

// `motions` are MotionKinds, by instance, or NULL if all are static.
static void write_instances(FrameScene *frame_scene, const View *view, const BodyState *states,
                            PoolRange range, const uint8_t *motions, size_t transform) {
    instance_materials_write(frame_scene, states, range.first, range.end - range.first);
    for (size_t i = range.first; i < range.end; i++) {
        Instance instance = {frame_scene, view, states++, (uint32_t)i,
                             motions ? motions[i] : MOTION_STATIC};
        instance_write_transforms(&instance, transform, &staging_bvh(frame_scene)->items.items[i]);
        transform += instance_transform_count(frame_scene, instance.motion);
    }
}

// Only glass needs the frame.
static void finish(FrameScene *frame_scene, const View *view, const Frame *frame, Pool *pool) {
    size_t count = staging_bvh(frame_scene)->items.count;
    assign_to_accels(frame_scene);
    bool for_streams =
        frame_scene->render_scene->settings.mode == MODE_PATH || !frame_scene->glass.is_empty;
    build_accel(frame_scene, &frame_scene->opaque, for_streams, pool);
    build_accel(frame_scene, &frame_scene->glass, for_streams, pool);
    for (size_t k = 0; frame_scene->blended && k < BLENDED_SETS; k++)
        build_accel(frame_scene, &frame_scene->blended->sets[k].opaque, false, pool);
    emitters_build(frame_scene, count, view->position);
    screen_grids_build(frame_scene, pool);
    media_build(frame_scene, view, frame, pool);
    casters_choose(frame_scene, count, view->position);
    blending_finish(frame_scene, pool);
}

// Working state of frame_scene_build.
typedef struct {
    FrameScene *frame_scene;
    const View *view;
    const BodyState *states;
    uint8_t *motions;
    Indices first_transforms; // by task
} InstanceJob;

static void classify_task(void *context, PoolRange range) {
    const InstanceJob *job = context;
    for (size_t i = range.first; i < range.end; i++)
        job->motions[i] =
            (uint8_t)motion_classify_body(job->frame_scene, job->view, &job->states[i]);
}

// Returns how many transforms the instances need.
static size_t place_transforms(InstanceJob *job, size_t count) {
    size_t transform_count = 0;
    for (size_t i = 0; i < count; i++) {
        if (i % INSTANCES_PER_TASK == 0)
            ARRAY_PUSH(job->first_transforms, (uint32_t)transform_count);
        job->frame_scene->has_motion |= job->motions[i] != MOTION_STATIC;
        transform_count += instance_transform_count(job->frame_scene, job->motions[i]);
    }
    return transform_count;
}

static void write_task(void *context, PoolRange range) {
    const InstanceJob *job = context;
    write_instances(job->frame_scene, job->view, job->states + range.first, range, job->motions,
                    job->first_transforms.items[range.index]);
}

void frame_scene_build(FrameScene *frame_scene, const RenderScene *render_scene, const View *view,
                       const Frame *frame, Pool *pool) {
    set_surroundings(frame_scene, render_scene, view, frame);
    const Frame *shown = frame;
    frame = extra_poses_build(frame_scene, view, frame, pool);
    time_samples_bridge_breaks(frame_scene, frame);
    frame_scene->has_motion |= frame_scene->extra_poses.deforms;
    size_t count = frame->states.count;
    InstanceJob job = {frame_scene, view, frame->states.items, memory_new(count, 1)};
    if (frame_scene->samples.views.count)
        pool_run_ranges(pool, count, INSTANCES_PER_TASK, classify_task, &job);
    reserve_instances(frame_scene, count, place_transforms(&job, count));
    pool_run_ranges(pool, count, INSTANCES_PER_TASK, write_task, &job);
    half_bonds_build(frame_scene, shown, frame, staging_bvh(frame_scene)->items.items, pool);
    blending_fade(frame_scene, shown, frame);
    free(job.motions);
    free(job.first_transforms.items);
    time_samples_clear(&frame_scene->samples);
    if (count >= MIN_SPHERES_FOR_LINEAR_BVH) // the BVH can then take their memory
        time_samples_free(&frame_scene->samples);
    finish(frame_scene, view, frame, pool);
}

void frame_scene_set_view(FrameScene *frame_scene, const View *view, const Frame *frame,
                          Pool *pool) {
    set_camera_and_lights(frame_scene, view, frame);
    screen_grids_build(frame_scene, pool);
    blending_finish(frame_scene, pool);
}

bool frame_scene_can_stream(const RenderScene *render_scene) {
    const Scene *scene = render_scene->scene;
    for (size_t i = 0; i < scene->body_descs.count; i++) {
        const BodyDesc *desc = &scene->body_descs.items[i];
        if (body_desc_is_fixed(desc) && desc->shape != SHAPE_PLANE)
            return false;
    }
    return !render_scene->slices && !render_scene->extras.items.count &&
           !render_scene->model->may_have_bonds && !render_scene->model->may_fade &&
           !scene_has_glass(scene);
}

void frame_scene_stream_begin(FrameScene *frame_scene, const RenderScene *render_scene,
                              const View *view, size_t count) {
    set_surroundings(frame_scene, render_scene, view, &(Frame){0});
    reserve_instances(frame_scene, count, count);
}

void frame_scene_stream_write(FrameScene *frame_scene, const View *view, const Frame *part,
                              size_t first) {
    write_instances(frame_scene, view, part->states.items,
                    (PoolRange){0, first, first + part->states.count}, NULL, first);
}

void frame_scene_stream_end(FrameScene *frame_scene, const View *view, Pool *pool) {
    finish(frame_scene, view, NULL, pool);
}

void frame_scene_free(FrameScene *frame_scene) {
    free(frame_scene->lights.items);
    free(frame_scene->cameras.storage.items);
    free(frame_scene->shadings.storage.items);
    free(frame_scene->transforms.storage.items);
    free(frame_scene->media.storage.items);
    free(frame_scene->spins.storage.items);
    half_bonds_free(&frame_scene->bonds);
    caustics_free(&frame_scene->caustics);
    screen_grids_free(frame_scene);
    accel_free(&frame_scene->opaque);
    accel_free(&frame_scene->glass);
    blended_sets_free(frame_scene);
    light_bvh_free(&frame_scene->light_bvh);
    extra_poses_free(&frame_scene->extra_poses);
    time_samples_free(&frame_scene->samples);
    *frame_scene = (FrameScene){0};
}
