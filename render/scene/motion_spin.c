// Fits a rotation about a moving pivot to each time slice, and bounds it.
#include "render/scene/motion_spin.h"

#include "core/model/orbit.h"
#include "render/scene/extra_poses.h"
#include "render/scene/time_samples.h"

// rad in a slice. Below the first, an arc is as good as its chord. Above the second, the angular
// velocity tells how many turns lie between two orientations.
#define MIN_ORBIT_ANGLE 0.05
#define FAST_ANGLE 2.0

// rad. An imported spin may be in any unit, and counts only if it predicts the orientation so well.
#define SNAPSHOT_TOLERANCE 0.05

// Times the slice's duration. A part moves with its owner, and a link's is not known.
static Twist twist_at_step(const FrameScene *frame_scene, uint32_t id, size_t step, size_t slice) {
    const RenderScene *render_scene = frame_scene->render_scene;
    const ExtraInstance *extra = extras_find(&render_scene->extras, id);
    if (extra && !extra_has_body(extra))
        return (Twist){0};
    uint32_t owner = extra ? extra->owner : id;
    SampledTwist sampled =
        frame_scene->samples.twists.items[sample_index(&frame_scene->samples, owner, step)];
    double span =
        frame_scene->samples.times.items[slice + 1] - frame_scene->samples.times.items[slice];
    Twist twist = {vec3_scale(vec3_from(sampled.velocity), span),
                   vec3_scale(vec3_from(sampled.spin), span)};
    if (extra)
        twist.velocity = vec3_add(
            twist.velocity,
            vec3_cross(twist.spin, vec3_sub(pose_at_step(frame_scene, id, step).position,
                                            pose_at_step(frame_scene, owner, step).position)));
    return twist;
}

bool slice_turns_fast(const FrameScene *frame_scene, uint32_t id, size_t slice) {
    Vec3 spin = twist_at_step(frame_scene, id, slice, slice).spin;
    return vec3_dot(spin, spin) > FAST_ANGLE * FAST_ANGLE;
}

// The rotation vector of the shorter way, rad.
static Vec3 rotation_between(Quat from, Quat to) {
    Quat change = quat_mul(to, quat_inverse(from));
    double sine = vec3_length(quat_vector_part(change));
    if (sine == 0)
        return vec3_splat(0);
    double angle = 2 * scalar_atan2(sine, fabs(change.w));
    return vec3_scale(quat_vector_part(change), copysign(angle, change.w) / sine);
}

// With as many whole turns as the angular velocities call for.
static Vec3 rotation_of(Quat from, Quat to, const PathSpan *path, bool is_snapshot) {
    Vec3 expected = vec3_lerp(path->start.spin, path->end.spin, 0.5);
    double angle = vec3_length(expected);
    if (angle < FAST_ANGLE)
        return rotation_between(from, to);
    Vec3 residual = rotation_between(quat_integrate(from, expected), to);
    if (is_snapshot && vec3_length(residual) > SNAPSHOT_TOLERANCE)
        return rotation_between(from, to);
    return vec3_scale(expected, 1 + vec3_dot(residual, expected) / (angle * angle));
}

// A slowly turning body that falls also fits an orbit, but a vast one, whose bounds would be loose.
static Vec3 visible_arm(const PathSpan *path, Vec3 axis, double angle, double tolerance) {
    Vec3 arm = orbit_arm(path, axis, false);
    double radius = vec3_length(arm), reach = scalar_min(angle, 2);
    double travel = vec3_length(path->start.velocity) + vec3_length(path->end.velocity);
    return radius * reach * reach / 8 > tolerance && radius * reach <= 4 * travel ? arm
                                                                                  : vec3_splat(0);
}

SliceMotion slice_motion_of(const FrameScene *frame_scene, uint32_t id, size_t slice,
                            double tolerance) {
    Pose from = pose_at_step(frame_scene, id, slice), to = pose_at_step(frame_scene, id, slice + 1);
    // A link's twist about its axis is arbitrary, and may jump between time samples.
    if (instance_is_link(frame_scene, id))
        to.orientation = quat_mul(
            from.orientation, link_orientation(quat_unrotate(
                                  from.orientation, quat_rotate(to.orientation, vec3_axis(1)))));
    PathSpan path = {vec3_sub(to.position, from.position),
                     twist_at_step(frame_scene, id, slice, slice),
                     twist_at_step(frame_scene, id, slice + 1, slice)};
    Vec3 rotation =
        rotation_of(from.orientation, to.orientation, &path, frame_scene->samples.is_snapshot);
    SliceMotion motion = {from, path.displacement, .angle = vec3_length(rotation)};
    if (motion.angle == 0)
        return motion;
    motion.axis = vec3_scale(rotation, 1 / motion.angle);
    Quat half = quat_from_turns(motion.axis, motion.angle / (4 * PI));
    motion.pose.orientation = quat_nlerp(quat_mul(half, from.orientation),
                                         quat_mul(quat_inverse(half), to.orientation), 0.5);
    if (motion.angle < MIN_ORBIT_ANGLE)
        return motion;
    motion.arm = visible_arm(&path, motion.axis, motion.angle, tolerance);
    Vec3 first_arm = quat_unrotate(half, motion.arm);
    motion.pose.position = vec3_add(from.position, vec3_sub(motion.arm, first_arm));
    motion.velocity =
        vec3_sub(path.displacement, vec3_sub(quat_rotate(half, motion.arm), first_arm));
    return motion;
}

// Turning by an angle a moves a point by sin a (axis x point) + (cos a - 1) (its radial part).
Aabb3d spin_bounds(Aabb3d bounds, const Mat3 *edges, Vec3 axis, Vec3 arm, double angle) {
    SinCos half = scalar_sin_cos_turns(scalar_min(angle / (4 * PI), 0.5));
    double sine = half.cos < 0 ? 1 : half.sin, sag = 1 - half.cos;
    Vec3 growth = vec3_splat(0), extent = growth, axial = growth;
    double radius = 0, diagonal2 = 0;
    for (int k = 0; k < 3; k++) {
        Vec3 edge = edges->column[k], radial = vec3_reject(edge, axis);
        growth = vec3_add_scaled(growth, vec3_abs(vec3_cross(axis, edge)), sine);
        growth = vec3_add_scaled(growth, vec3_abs(radial), sag);
        extent = vec3_add(extent, vec3_abs(edge));
        axial = vec3_add(axial, vec3_abs(vec3_sub(edge, radial)));
        radius += vec3_length(radial);
        diagonal2 += vec3_dot(edge, edge);
    }
    // The bounds of a unit circle about the axis, and of the box after a whole turn.
    Vec3 a2 = vec3_mul(axis, axis),
         circle = {sqrt(a2.y + a2.z), sqrt(a2.z + a2.x), sqrt(a2.x + a2.y)};
    Vec3 revolved = vec3_add_scaled(axial, circle, scalar_min(radius, sqrt(diagonal2)));
    Vec3 own = vec3_scale(vec3_sub(bounds.max, bounds.min), 0.5),
         centre = vec3_lerp(bounds.min, bounds.max, 0.5);
    if (diagonal2 > 0)
        own = vec3_min(vec3_add(extent, growth), revolved);
    Vec3 sideways = vec3_scale(vec3_abs(vec3_cross(axis, arm)), sine),
         inward = vec3_scale(arm, -sag);
    Aabb3d orbit = aabb3d_around(vec3_negate(arm), vec3_scale(circle, vec3_length(arm)));
    orbit.min = vec3_max(orbit.min, vec3_sub(vec3_min(inward, vec3_splat(0)), sideways));
    orbit.max = vec3_min(orbit.max, vec3_add(vec3_max(inward, vec3_splat(0)), sideways));
    return (Aabb3d){vec3_add(vec3_sub(centre, own), orbit.min),
                    vec3_add(vec3_add(centre, own), orbit.max)};
}
