// Rigid body mass properties, and a symplectic splitting integrator for torque-free rotation.
#include "physics/dynamics/rigid_body.h"

// The maximum rotation in one substep, rad. The energy error goes with its square, unless the
// splitting is exact.
#define MAX_SUBSTEP_ANGLE 0.05
#define MAX_EXACT_ANGLE 0.5
#define MAX_ROTATION_SUBSTEPS 256

void rigid_body_set_shape(RigidBody *body, Shape shape) {
    Vec3 half = shape.kind == SHAPE_PLANE ? vec3_splat(INFINITY) : shape.half;
    body->collider.shape = shape;
    body->min_extent = vec3_min_component(half);
    body->size = scalar_clamp(half.x, scalar_min(half.y, half.z), scalar_max(half.y, half.z));
    body->sweep_radius =
        shape.kind == SHAPE_SPHERE || shape.kind == SHAPE_PLANE ? 0 : shape_bounding_radius(shape);
    if (shape.shape_data) { // a sheet has no thickness, and a strip of one hardly a size
        body->size = scalar_max(body->size, vec3_max_component(half) / 100);
        body->min_extent = scalar_max(body->min_extent, body->size / 20);
    }
    if (!rigid_body_is_fixed(body))
        body->inverse_inertia = vec3_div(vec3_splat(body->inverse_mass), shape_inertia(shape));
}

Mat3 rigid_body_inverse_inertia(const RigidBody *body, Quat orientation) {
    double moment = body->inverse_inertia.x;
    if (rigid_body_is_isotropic(body))
        return (Mat3){{{moment, 0, 0}, {0, moment, 0}, {0, 0, moment}}};
    Mat3 axes = quat_to_mat3(rigid_body_axes(body, orientation)), tensor;
    for (int k = 0; k < 3; k++)
        tensor.column[k] = mat3_apply(
            &axes, vec3_mul(body->inverse_inertia, mat3_apply_transposed(&axes, vec3_axis(k))));
    return tensor;
}

double rigid_body_kinetic_energy(const RigidBody *body, Twist motion, Quat orientation) {
    Vec3 spin = quat_unrotate(rigid_body_axes(body, orientation), motion.spin);
    return (vec3_dot(motion.velocity, motion.velocity) / body->inverse_mass +
            vec3_dot(spin, vec3_div(spin, body->inverse_inertia))) /
           2;
}

static Vec3 angular_velocity(const RigidBody *body, Vec3 momentum, Quat axes) {
    return quat_rotate(axes, vec3_mul(quat_unrotate(axes, momentum), body->inverse_inertia));
}

Vec3 rigid_body_transport_spin(const RigidBody *body, Vec3 spin, Quat from, Quat to) {
    if (rigid_body_is_isotropic(body))
        return spin;
    from = rigid_body_axes(body, from);
    Vec3 momentum = quat_rotate(from, vec3_div(quat_unrotate(from, spin), body->inverse_inertia));
    return angular_velocity(body, momentum, rigid_body_axes(body, to));
}

// The midpoint rule on Euler's equations, with the exponential map as a series.
Quat rigid_body_turn_roughly(const RigidBody *body, double duration, Quat orientation, Vec3 spin) {
    if (vec3_dot(spin, spin) * duration * duration > 1) {
        rigid_body_integrate_rotation(body, duration, &orientation, &spin);
        return orientation;
    }
    if (!rigid_body_is_isotropic(body)) {
        Quat axes = rigid_body_axes(body, orientation);
        Vec3 local = quat_unrotate(axes, spin);
        Vec3 torque = vec3_cross(vec3_div(local, body->inverse_inertia), local);
        spin = vec3_add_scaled(spin, quat_rotate(axes, vec3_mul(torque, body->inverse_inertia)),
                               duration / 2);
    }
    Vec3 half = vec3_scale(spin, duration / 2);
    double squared = vec3_dot(half, half);
    Vec3 tangent = vec3_scale(half, 1 + squared * (1.0 / 3 + squared * (2.0 / 15)));
    return quat_normalize(quat_mul((Quat){1, tangent.x, tangent.y, tangent.z}, orientation));
}

// A rotation in the body's principal frame, and its angular momentum there.
typedef struct {
    double w, vector[3], momentum[3];
} Tumble;

// By `factor` times the momentum about the axis. Cayley's form is a rotation at any angle.
static inline void turn_about_axis(Tumble *tumble, int axis, double factor) {
    int second = (axis + 1) % 3, third = (axis + 2) % 3;
    double quarter = factor * tumble->momentum[axis] / 4,
           tangent = quarter * (1 + quarter * quarter / 3);
    double scale = 1 / (1 + tangent * tangent), c = 2 * scale - 1, s = 2 * tangent * scale;
    double cosine = c * c - s * s, sine = 2 * c * s;
    Tumble old = *tumble;
    tumble->w = c * old.w - s * old.vector[axis];
    tumble->vector[axis] = c * old.vector[axis] + s * old.w;
    tumble->vector[second] = c * old.vector[second] + s * old.vector[third];
    tumble->vector[third] = c * old.vector[third] - s * old.vector[second];
    tumble->momentum[second] = cosine * old.momentum[second] + sine * old.momentum[third];
    tumble->momentum[third] = cosine * old.momentum[third] - sine * old.momentum[second];
}

// The kinetic energy splits into a sphere's, with the middle moment, and one extra term for each of
// the other two axes. Each part alone is a plain rotation, so composing them conserves angular
// momentum exactly and lets no energy drift (Dullweber, Leimkuhler and McLachlan, 1997). A body
// with two equal moments has only one extra term, which is exact.
void rigid_body_integrate_rotation(const RigidBody *body, double duration, Quat *orientation,
                                   Vec3 *spin) {
    if (duration == 0 || vec3_is_zero(*spin))
        return;
    if (rigid_body_is_isotropic(body)) {
        *orientation = quat_integrate(*orientation, vec3_scale(*spin, duration));
        return;
    }
    Quat axes = rigid_body_axes(body, *orientation);
    Vec3 inverse = body->inverse_inertia, local = vec3_div(quat_unrotate(axes, *spin), inverse);
    Vec3 momentum = quat_rotate(axes, local);
    int fast = 0, slow = 0;
    for (int axis = 1; axis < 3; axis++) {
        fast = vec3_at(inverse, axis) > vec3_at(inverse, fast) ? axis : fast;
        slow = vec3_at(inverse, axis) < vec3_at(inverse, slow) ? axis : slow;
    }
    double middle = vec3_at(inverse, 3 - fast - slow);
    double fast_factor = vec3_at(inverse, fast) - middle,
           slow_factor = vec3_at(inverse, slow) - middle;
    double angle = vec3_length(*spin) * duration /
                   (fast_factor * slow_factor == 0 ? MAX_EXACT_ANGLE : MAX_SUBSTEP_ANGLE);
    int substeps = (int)scalar_min(1 + angle, MAX_ROTATION_SUBSTEPS);
    double substep = duration / substeps;
    Tumble tumble = {1, {0, 0, 0}, {local.x, local.y, local.z}};
    turn_about_axis(&tumble, fast, fast_factor * substep / 2);
    for (int left = substeps; left > 0; left--) {
        turn_about_axis(&tumble, slow, slow_factor * substep);
        turn_about_axis(&tumble, fast, fast_factor * (left > 1 ? substep : substep / 2));
    }
    axes = quat_mul(axes, (Quat){tumble.w, tumble.vector[0], tumble.vector[1], tumble.vector[2]});
    axes = quat_integrate(axes, vec3_scale(momentum, middle * duration));
    *spin = angular_velocity(body, momentum, axes);
    *orientation = body->collider.shape.shape_data
                       ? quat_mul(axes, quat_inverse(shape_principal_axes(body->collider.shape)))
                       : axes;
}
