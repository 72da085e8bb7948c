// Poses each instance in each time slice, relative to the camera.
#include "render/scene/instance_transforms.h"

#include "render/scene/instance_materials.h"
#include "render/scene/media.h"
#include "render/scene/motion_spin.h"

// Pixels. An instance whose points turn less far in a slice keeps one orientation through it.
#define SPIN_TOLERANCE 0.3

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

// A mesh or a hull can only be scaled, and an open one must stay where it is.
static Vec3 glass_half(const Instance *instance, Vec3 half) {
    int32_t kind = instance->frame_scene->shadings.items[instance->index].kind;
    double shrink = glass_shrink(instance->frame_scene, instance->view, instance->state);
    if (kind == SHAPE_BOX || kind == SHAPE_CYLINDER)
        return vec3_sub(half, vec3_splat(shrink * vec3_min_component(half)));
    bool is_closed = kind < 0 || (kind >= KIND_FIRST_MESH &&
                                  frame_scene_mesh(instance->frame_scene, kind)->closed);
    return is_closed
               ? vec3_scale(half, 1 - shrink * vec3_min_component(half) / vec3_max_component(half))
               : half;
}

// An instance over the time of one InstanceTransform.
typedef struct {
    Shape shape;
    SliceMotion motion;
    bool spins;
} SlicePose;

static void follow_curve(const Instance *instance, size_t slice, SlicePose *slice_pose) {
    const FrameScene *frame_scene = instance->frame_scene;
    const BodyState *state = instance->state;
    if (pose_is_absent(pose_at_step(frame_scene, state->id, slice)) ||
        pose_is_absent(pose_at_step(frame_scene, state->id, slice + 1))) {
        slice_pose->shape.half = vec3_splat(0);
        return;
    }
    if (instance_is_link(frame_scene, state->id))
        slice_pose->shape.half = vec3_max(link_half_at_step(frame_scene, state->id, slice),
                                          link_half_at_step(frame_scene, state->id, slice + 1));
    double radius = shape_bounding_radius(slice_pose->shape);
    double tolerance = SPIN_TOLERANCE *
                       motion_pixel_size(frame_scene->render_scene, instance->view, state, radius);
    SliceMotion *motion = &slice_pose->motion;
    *motion = slice_motion_of(frame_scene, state->id, slice, tolerance);
    if (vec3_is_zero(motion->arm) && !motion_shows_spin(frame_scene->render_scene, state->id))
        motion->angle = 0;
    slice_pose->spins =
        radius > 0 && (radius * motion->angle > tolerance || !vec3_is_zero(motion->arm));
}

static Aabb3d turned_bounds(const SlicePose *slice_pose) {
    const SliceMotion *motion = &slice_pose->motion;
    Aabb3d bounds = shape_bounds(slice_pose->shape, motion->pose);
    if (!slice_pose->spins)
        return bounds;
    Mat3 edges = quat_to_mat3(motion->pose.orientation);
    for (int k = 0; k < 3; k++)
        edges.column[k] = vec3_scale(edges.column[k], slice_pose->shape.kind == SHAPE_SPHERE
                                                          ? 0
                                                          : vec3_at(slice_pose->shape.half, k));
    return spin_bounds(bounds, &edges, motion->axis, motion->arm, motion->angle);
}

static inline InstanceTransform transform_of(const Instance *instance, Pose pose, Vec3 velocity,
                                             Vec3 half) {
    Mat3 axes = quat_to_mat3(pose.orientation);
    return (InstanceTransform){float3_from(pose.position),
                               float3_from(velocity),
                               (float)half.x,
                               (int32_t)instance->index,
                               float3_from(axes.column[0]),
                               float3_from(axes.column[1]),
                               (float)half.y,
                               (float)half.z};
}

// Beyond this the blur is the same, and a float would lose the angle.
#define MAX_TURNS 1000.0

static Aabb3d write_curved(const Instance *instance, Shape shape, size_t first) {
    FrameScene *frame_scene = instance->frame_scene;
    Aabb3d bounds = AABB3D_EMPTY;
    for (size_t slice = 0; slice < instance_transform_count(frame_scene, MOTION_CURVED); slice++) {
        SlicePose slice_pose = {shape, {instance->state->pose}};
        follow_curve(instance, slice, &slice_pose);
        SliceMotion *motion = &slice_pose.motion;
        motion->pose.position = vec3_sub(motion->pose.position, instance->view->position);
        bounds = aabb3d_union(bounds, aabb3d_swept(turned_bounds(&slice_pose), motion->velocity));
        Vec3 half = slice_pose.shape.half;
        half.x = slice_pose.spins ? -half.x : half.x;
        frame_scene->transforms.items[first + slice] =
            transform_of(instance, motion->pose, motion->velocity, half);
        frame_scene->spins.items[first + slice] =
            (SliceSpin){float3_from(motion->axis), float3_from(motion->arm),
                        (float)scalar_min(motion->angle / (2 * PI), MAX_TURNS)};
    }
    return bounds;
}

static Aabb3d write_straight(const Instance *instance, Shape shape, size_t first) {
    FrameScene *frame_scene = instance->frame_scene;
    const RenderScene *render_scene = frame_scene->render_scene;
    Pose pose = instance->state->pose;
    Vec3 travel = {0}, velocity = {0};
    if (shape.kind == SHAPE_PLANE)
        pose.position = centre_near_camera(
            pose,
            pattern_period(render_scene, &render_scene->model->bodies.items[instance->state->id]),
            instance->view->position);
    if (instance->motion == MOTION_LINEAR) {
        Chord chord = instance_chord(frame_scene, instance->state->id);
        pose.position = chord.from;
        travel = vec3_sub(chord.to, chord.from);
        velocity = vec3_scale(travel, 1.0 / render_scene->slices);
    }
    pose.position = vec3_sub(pose.position, instance->view->position);
    frame_scene->transforms.items[first] = transform_of(instance, pose, velocity, shape.half);
    return aabb3d_swept(shape.kind == SHAPE_SPHERE ? aabb3d_around(pose.position, shape.half)
                                                   : shape_bounds(shape, pose),
                        travel);
}

void instance_write_transforms(const Instance *instance, size_t first, BvhItem *item) {
    FrameScene *frame_scene = instance->frame_scene;
    Shape shape = instance_shape(frame_scene, instance->state);
    if (shape.kind != SHAPE_SPHERE && instance_is_glass(frame_scene, instance->index))
        shape.half = glass_half(instance, shape.half);
    if (shape.shape_data)
        shape = (Shape){SHAPE_BOX, shape.half};
    bool is_curved = instance->motion == MOTION_CURVED;
    Aabb3d bounds =
        is_curved ? write_curved(instance, shape, first) : write_straight(instance, shape, first);
    double extent = vec3_length(vec3_max(vec3_abs(bounds.min), vec3_abs(bounds.max)));
    item->box = aabb_from_aabb3d(aabb3d_expand(bounds, 2 * (double)RAY_EPSILON * extent));
    item->id = (uint32_t)(2 * first) + (is_curved ? HANDLE_SLICED : 0);
    frame_scene->shadings.items[instance->index].handle = (int32_t)item->id;
}
