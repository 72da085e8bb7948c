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
static Vec3 glass_half(const Instances *instances, uint32_t index, Vec3 half) {
    int32_t kind = instances->frame_scene->shadings.items[index].kind;
    double shrink = glass_shrink(instances->frame_scene, instances->view,
                                 &instances->frame->states.items[index]);
    if (kind == SHAPE_BOX || kind == SHAPE_CYLINDER)
        return vec3_sub(half, vec3_splat(shrink * vec3_min_component(half)));
    bool is_closed = kind < 0 || (kind >= KIND_FIRST_MESH &&
                                  frame_scene_mesh(instances->frame_scene, kind)->closed);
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

static void follow_curve(const Instances *instances, const BodyState *state, size_t slice,
                         SlicePose *slice_pose) {
    const FrameScene *frame_scene = instances->frame_scene;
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
                       motion_pixel_size(frame_scene->render_scene, instances->view, state, radius);
    SliceMotion *motion = &slice_pose->motion;
    *motion = slice_motion_of(frame_scene, state->id, slice, tolerance);
    if (vec3_is_zero(motion->arm) && !motion_shows_spin(frame_scene->render_scene, state->id))
        motion->angle = 0;
    slice_pose->spins =
        radius > 0 && (radius * motion->angle > tolerance || !vec3_is_zero(motion->arm));
}

static SlicePose slice_pose_of(const Instances *instances, uint32_t index, size_t slice) {
    const FrameScene *frame_scene = instances->frame_scene;
    const BodyState *state = &instances->frame->states.items[index];
    const Body *body = &frame_scene->render_scene->model->bodies.items[state->id];
    SlicePose slice_pose = {instance_shape(frame_scene, state), {state->pose}};
    Pose *pose = &slice_pose.motion.pose;
    if (slice_pose.shape.kind == SHAPE_PLANE)
        pose->position =
            centre_near_camera(state->pose, pattern_period(frame_scene->render_scene, body),
                               instances->view->position);
    if (slice_pose.shape.kind != SHAPE_SPHERE && instance_is_glass(instances, index))
        slice_pose.shape.half = glass_half(instances, index, slice_pose.shape.half);
    if (slice_pose.shape.shape_data)
        slice_pose.shape = (Shape){SHAPE_BOX, slice_pose.shape.half};
    if (instances->motion_kinds[index] == MOTION_CURVED) {
        follow_curve(instances, state, slice, &slice_pose);
    } else if (instances->motion_kinds[index] == MOTION_LINEAR) {
        Chord chord = instance_chord(frame_scene, state->id);
        pose->position = chord.from;
        slice_pose.motion.velocity = vec3_sub(chord.to, chord.from);
    }
    pose->position = vec3_sub(pose->position, instances->view->position);
    return slice_pose;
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

Aabb instance_swept_bounds(const Instances *instances, uint32_t index) {
    Aabb3d swept = AABB3D_EMPTY;
    for (size_t slice = 0; slice < instance_transform_count(instances, index); slice++) {
        SlicePose slice_pose = slice_pose_of(instances, index, slice);
        Aabb3d start = turned_bounds(&slice_pose);
        Aabb3d end = {vec3_add(start.min, slice_pose.motion.velocity),
                      vec3_add(start.max, slice_pose.motion.velocity)};
        swept = aabb3d_union(swept, aabb3d_union(start, end));
    }
    double extent = vec3_length(vec3_max(vec3_abs(swept.min), vec3_abs(swept.max)));
    return aabb_from_aabb3d(aabb3d_expand(swept, 2 * (double)RAY_EPSILON * extent));
}

// Beyond this the blur is the same, and a float would lose the angle.
#define MAX_TURNS 1000.0

uint32_t instance_write_transforms(const Instances *instances, uint32_t index, size_t *next) {
    FrameScene *frame_scene = instances->frame_scene;
    InstanceShading *shading = &frame_scene->shadings.items[index];
    MotionKind kind = instances->motion_kinds[index];
    shading->handle = (int32_t)(2 * *next) + (kind == MOTION_CURVED ? HANDLE_SLICED : 0);
    double fraction = kind == MOTION_LINEAR ? 1.0 / frame_scene->render_scene->slices : 1;
    for (size_t slice = 0; slice < instance_transform_count(instances, index); slice++) {
        SlicePose slice_pose = slice_pose_of(instances, index, slice);
        const SliceMotion *motion = &slice_pose.motion;
        Mat3 axes = quat_to_mat3(motion->pose.orientation);
        Float3 half = float3_from(slice_pose.shape.half);
        if (kind == MOTION_CURVED)
            frame_scene->spins.items[*next] =
                (SliceSpin){float3_from(motion->axis), float3_from(motion->arm),
                            (float)scalar_min(motion->angle / (2 * PI), MAX_TURNS)};
        frame_scene->transforms.items[(*next)++] = (InstanceTransform){
            .centre = float3_from(motion->pose.position),
            .velocity = float3_from(vec3_scale(motion->velocity, fraction)),
            .body = (int32_t)index,
            .axis_x = float3_from(axes.column[0]),
            .axis_y = float3_from(axes.column[1]),
            .half_x = slice_pose.spins ? -half.x : half.x,
            .half_y = half.y,
            .half_z = half.z,
        };
    }
    return (uint32_t)shading->handle;
}
