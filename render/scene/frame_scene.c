// Builds a FrameScene: instance transforms over the shutter interval, and the top-level BVHs.
#include "render/scene/frame_scene.h"

#include "render/scene/extra_poses.h"
#include "render/scene/instance_materials.h"
#include "render/scene/media.h"
#include "render/scene/motion_blur.h"
#include "render/scene/screen_grid_build.h"

// A leaf costs an AABB test, so it pays to put several cheap spheres in one.
static const unsigned ITEMS_PER_LEAF[] = {
    [ACCEL_SPHERES] = 4, [ACCEL_BOXES] = 1, [ACCEL_GENERIC] = 1};

// Working state of frame_scene_build.
typedef struct {
    FrameScene *frame_scene;
    const Frame *frame;
    const View *view;
    Pool *pool;
    uint8_t *motion_kinds;  // a MotionKind per instance
    size_t transform_count; // written so far
    // Of the BVH being built.
    BvhItem *items;
    Indices first_transforms; // by task
} SceneBuilder;

// Any point of a plane will do as its centre, and one near the camera keeps the most precision.
// Moving by whole periods leaves its pattern where it is.
static Vec3 centre_near_camera(Pose plane, Vec3 period, Vec3 camera) {
    Vec3 nearest = pose_body_from_world(plane, camera);
    if (period.x > 0) {
        nearest.x = period.x * floor(nearest.x / period.x + 0.5);
        nearest.z = period.z * floor(nearest.z / period.z + 0.5);
    }
    return pose_world_from_body(plane, (Vec3){nearest.x, 0, nearest.z});
}

// An instance over the time of one InstanceTransform, relative to the camera.
typedef struct {
    Shape shape;
    Pose start;
    Vec3 velocity;
} SlicePose;

static const Body *body_at(const SceneBuilder *builder, uint32_t index) {
    return &builder->frame_scene->render_scene->model->bodies
                .items[builder->frame->states.items[index].id];
}

static bool is_glass(const SceneBuilder *builder, uint32_t index) {
    const FrameScene *frame_scene = builder->frame_scene;
    return frame_scene->render_scene->materials.table
               .items[frame_scene->shadings.items[index].material]
               .transmission > 0;
}

static size_t slice_count(const SceneBuilder *builder, uint32_t index) {
    return builder->motion_kinds[index] == MOTION_CURVED ? builder->frame_scene->views.count - 1
                                                         : 1;
}

// A mesh or a hull can only be scaled, and an open one must stay where it is.
static Vec3 glass_half(const SceneBuilder *builder, uint32_t index, Vec3 half) {
    int32_t kind = builder->frame_scene->shadings.items[index].kind;
    if (kind == SHAPE_BOX || kind == SHAPE_CYLINDER)
        return vec3_sub(half, vec3_splat(GLASS_SHRINK * vec3_min_component(half)));
    bool is_closed = kind < 0 || (kind >= KIND_FIRST_MESH &&
                                  frame_scene_mesh(builder->frame_scene, kind)->closed);
    return is_closed ? vec3_scale(half, 1 - GLASS_SHRINK * vec3_min_component(half) /
                                                vec3_max_component(half))
                     : half;
}

// A link's twist about its axis is arbitrary, and may jump between time samples.
static void blur_link(const FrameScene *frame_scene, uint32_t id, size_t from, size_t to,
                      SlicePose *slice_pose) {
    Vec3 sum = vec3_add(quat_rotate(pose_at_step(frame_scene, id, from).orientation, vec3_axis(1)),
                        quat_rotate(pose_at_step(frame_scene, id, to).orientation, vec3_axis(1)));
    slice_pose->start.orientation = link_orientation(sum);
    slice_pose->shape.half =
        vec3_max(link_half_at_step(frame_scene, id, from), link_half_at_step(frame_scene, id, to));
}

static SlicePose slice_pose_of(const SceneBuilder *builder, uint32_t index, size_t slice) {
    const FrameScene *frame_scene = builder->frame_scene;
    const BodyState *state = &builder->frame->states.items[index];
    const Body *body = body_at(builder, index);
    SlicePose slice_pose = {instance_shape(frame_scene, state), state->pose, vec3_splat(0)};
    if (slice_pose.shape.kind == SHAPE_PLANE)
        slice_pose.start.position = centre_near_camera(
            state->pose, pattern_period(frame_scene->render_scene, body), builder->view->position);
    if (slice_pose.shape.kind != SHAPE_SPHERE && is_glass(builder, index))
        slice_pose.shape.half = glass_half(builder, index, slice_pose.shape.half);
    if (slice_pose.shape.shape_data)
        slice_pose.shape = (Shape){SHAPE_BOX, slice_pose.shape.half};
    MotionKind kind = builder->motion_kinds[index];
    if (kind != MOTION_STATIC) {
        size_t end = kind == MOTION_CURVED ? slice + 1 : frame_scene->views.count - 1;
        Pose from = pose_at_step(frame_scene, state->id, slice);
        Pose to = pose_at_step(frame_scene, state->id, end);
        if (pose_is_absent(from) || pose_is_absent(to)) {
            slice_pose.shape.half = vec3_splat(0);
        } else {
            slice_pose.start =
                (Pose){from.position, quat_nlerp(from.orientation, to.orientation, 0.5)};
            slice_pose.velocity = vec3_sub(to.position, from.position);
            if (instance_is_link(frame_scene, state->id))
                blur_link(frame_scene, state->id, slice, end, &slice_pose);
        }
    }
    slice_pose.start.position = vec3_sub(slice_pose.start.position, builder->view->position);
    return slice_pose;
}

static Aabb swept_bounds(const SceneBuilder *builder, uint32_t index) {
    Aabb3d swept = AABB3D_EMPTY;
    for (size_t slice = 0; slice < slice_count(builder, index); slice++) {
        SlicePose slice_pose = slice_pose_of(builder, index, slice);
        Aabb3d start = shape_bounds(slice_pose.shape, slice_pose.start);
        Aabb3d end = {vec3_add(start.min, slice_pose.velocity),
                      vec3_add(start.max, slice_pose.velocity)};
        swept = aabb3d_union(swept, aabb3d_union(start, end));
    }
    double extent = vec3_length(vec3_max(vec3_abs(swept.min), vec3_abs(swept.max)));
    return aabb_from_aabb3d(aabb3d_expand(swept, 2 * (double)RAY_EPSILON * extent));
}

// A body's id is mostly its index, and a wrong guess is harmless.
static void prefetch_body(const SceneBuilder *builder, uint32_t index) {
    const BodyState *state = &builder->frame->states.items[index];
    prefetch_range(state, &state->radius + 1);
    prefetch(&builder->frame_scene->render_scene->model->bodies.items[index].shape);
    prefetch(&builder->frame_scene->shadings.items[index]);
}

// Writes transforms from index `*next`, and advances that. Returns the instance's handle.
static uint32_t write_transforms(const SceneBuilder *builder, uint32_t index, size_t *next) {
    InstanceShading *shading = &builder->frame_scene->shadings.items[index];
    MotionKind kind = builder->motion_kinds[index];
    shading->handle = (int32_t)(2 * *next) + (kind == MOTION_CURVED ? HANDLE_SLICED : 0);
    double fraction = kind == MOTION_LINEAR ? 1.0 / builder->frame_scene->render_scene->slices : 1;
    for (size_t slice = 0; slice < slice_count(builder, index); slice++) {
        SlicePose slice_pose = slice_pose_of(builder, index, slice);
        Mat3 axes = quat_to_mat3(slice_pose.start.orientation);
        Float3 half = float3_from(slice_pose.shape.half);
        builder->frame_scene->transforms.items[(*next)++] = (InstanceTransform){
            .centre = float3_from(slice_pose.start.position),
            .velocity = float3_from(vec3_scale(slice_pose.velocity, fraction)),
            .body = (int32_t)index,
            .axis_x = float3_from(axes.column[0]),
            .axis_y = float3_from(axes.column[1]),
            .half_x = half.x,
            .half_y = half.y,
            .half_z = half.z,
        };
    }
    return (uint32_t)shading->handle;
}

static void classify_motions(void *context, PoolRange bodies) {
    const SceneBuilder *builder = context;
    for (size_t i = bodies.first; i < bodies.end; i++)
        builder->motion_kinds[i] = (uint8_t)motion_classify_body(
            builder->frame_scene, builder->view, &builder->frame->states.items[i]);
}

// Adds each instance's index to its Accel. Returns how many transforms they need.
static size_t assign_to_accels(const SceneBuilder *builder) {
    FrameScene *frame_scene = builder->frame_scene;
    size_t transform_count = 0;
    for (uint32_t i = 0; i < builder->frame->states.count; i++) {
        frame_scene->has_motion |= builder->motion_kinds[i] != MOTION_STATIC;
        transform_count += slice_count(builder, i);
        Accel *accel = is_glass(builder, i) ? &frame_scene->glass : &frame_scene->opaque;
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
        builder->items[i].box = swept_bounds(builder, builder->items[i].id);
}

static void transform_items(void *context, PoolRange items) {
    enum { PREFETCH_DISTANCE = 16 }; // leaf order is scattered in the body arrays
    const SceneBuilder *builder = context;
    size_t next = builder->first_transforms.items[items.index];
    for (size_t i = items.first; i < items.end; i++) {
        if (i + PREFETCH_DISTANCE < items.end)
            prefetch_body(builder, builder->items[i + PREFETCH_DISTANCE].id);
        builder->items[i].id = write_transforms(builder, builder->items[i].id, &next);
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
        builder->transform_count += slice_count(builder, builder->items[i].id);
    }
    pool_run_ranges(builder->pool, count, INSTANCES_PER_TASK, transform_items, builder);
    if (builder->frame_scene->render_scene->settings.mode == MODE_PATH)
        wide_bvh_build(&bvh->wide, &bvh->binary, builder->pool);
}

static void build_accel(SceneBuilder *builder, Accel *accel) {
    for (size_t i = 0; i < accel->planes.count; i++)
        accel->planes.items[i] =
            write_transforms(builder, accel->planes.items[i], &builder->transform_count);
    for (size_t k = 0; k < COUNT_OF(accel->bvhs); k++)
        build_bvh(builder, &accel->bvhs[k], ITEMS_PER_LEAF[k]);
}

static void accel_clear(Accel *accel) {
    accel->is_empty = true;
    accel->planes.count = 0;
    for (size_t k = 0; k < COUNT_OF(accel->bvhs); k++)
        accel->bvhs[k].binary.items.count = 0;
}

void frame_scene_add_time_sample(FrameScene *frame_scene, const RenderScene *render_scene,
                                 const View *view, const Frame *frame) {
    size_t first = frame_scene->poses.count;
    ARRAY_PUSH(frame_scene->views, *view);
    ARRAY_EXTEND(frame_scene->poses, first + render_scene->model->bodies.count);
    for (size_t i = 0; i < frame->states.count; i++)
        frame_scene->poses.items[first + frame->states.items[i].id] = frame->states.items[i].pose;
    extra_poses_add_time_sample(frame_scene, render_scene, view, frame,
                                frame_scene->poses.items + first);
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
    SceneBuilder builder = {frame_scene, frame, view, pool,
                            ARRAY_RESERVE(frame_scene->motion_kinds, frame->states.count)};
    pool_run_ranges(pool, frame->states.count, INSTANCES_PER_TASK, classify_motions, &builder);
    size_t transform_count = 1 + assign_to_accels(&builder);
    ALIGNED_RESIZE(frame_scene->transforms, transform_count);
    build_accel(&builder, &frame_scene->opaque);
    build_accel(&builder, &frame_scene->glass);
    free(builder.first_transforms.items);
    screen_grids_build(frame_scene, pool);
    media_build(frame_scene, frame, pool);
    frame_scene->views.count = frame_scene->poses.count = 0;
}

void accel_free(Accel *accel) {
    free(accel->planes.items);
    for (size_t k = 0; k < COUNT_OF(accel->bvhs); k++) {
        bvh_free(&accel->bvhs[k].binary);
        wide_bvh_free(&accel->bvhs[k].wide);
    }
}

void frame_scene_free(FrameScene *frame_scene) {
    free(frame_scene->lights.items);
    free(frame_scene->cameras.storage.items);
    free(frame_scene->shadings.storage.items);
    free(frame_scene->transforms.storage.items);
    free(frame_scene->media.storage.items);
    screen_grids_free(frame_scene);
    accel_free(&frame_scene->opaque);
    accel_free(&frame_scene->glass);
    distribution1d_free(&frame_scene->emitters);
    extra_poses_free(&frame_scene->extra_poses);
    free(frame_scene->motion_kinds.items);
    free(frame_scene->views.items);
    free(frame_scene->poses.items);
    *frame_scene = (FrameScene){0};
}
