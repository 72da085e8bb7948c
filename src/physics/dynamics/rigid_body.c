// Rigid body mass properties, and a symplectic splitting integrator for torque-free rotation.
#include "physics/dynamics/rigid_body.h"

// The maximum rotation in one substep, rad. The energy error goes with its square.
#define MAX_SUBSTEP_ANGLE 0.02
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
    Mat3 axes = quat_to_mat3(orientation), tensor;
    for (int k = 0; k < 3; k++)
        tensor.column[k] = mat3_apply(
            &axes, vec3_mul(body->inverse_inertia, mat3_apply_transposed(&axes, vec3_axis(k))));
    return tensor;
}

static Vec3 angular_momentum(const RigidBody *body, Vec3 spin, Quat orientation) {
    return quat_rotate(orientation,
                       vec3_div(quat_unrotate(orientation, spin), body->inverse_inertia));
}

static Vec3 angular_velocity(const RigidBody *body, Vec3 momentum, Quat orientation) {
    return quat_rotate(orientation,
                       vec3_mul(quat_unrotate(orientation, momentum), body->inverse_inertia));
}

Vec3 rigid_body_transport_spin(const RigidBody *body, Vec3 spin, Quat from, Quat to) {
    return rigid_body_is_isotropic(body)
               ? spin
               : angular_velocity(body, angular_momentum(body, spin, from), to);
}

static Quat rotate_about_local_axis(Quat orientation, int axis, Vec3 momentum, double factor) {
    Vec3 direction = quat_rotate(orientation, vec3_axis(axis));
    return quat_integrate(orientation,
                          vec3_scale(direction, factor * vec3_dot(direction, momentum)));
}

// The kinetic energy splits into a sphere's, with the middle moment, and one extra term for each of
// the other two axes. Each part alone is a plain rotation, so composing them conserves angular
// momentum exactly and lets no energy drift (Dullweber, Leimkuhler and McLachlan, 1997).
void rigid_body_integrate_rotation(const RigidBody *body, double duration, Quat *orientation,
                                   Vec3 *spin) {
    if (duration == 0 || vec3_is_zero(*spin))
        return;
    if (rigid_body_is_isotropic(body)) {
        *orientation = quat_integrate(*orientation, vec3_scale(*spin, duration));
        return;
    }
    Vec3 inverse = body->inverse_inertia, momentum = angular_momentum(body, *spin, *orientation);
    int fast = 0, slow = 0;
    for (int axis = 1; axis < 3; axis++) {
        fast = vec3_at(inverse, axis) > vec3_at(inverse, fast) ? axis : fast;
        slow = vec3_at(inverse, axis) < vec3_at(inverse, slow) ? axis : slow;
    }
    double middle = vec3_at(inverse, 3 - fast - slow);
    double angle = vec3_length(*spin) * duration;
    int substeps = (int)scalar_min(1 + angle / MAX_SUBSTEP_ANGLE, MAX_ROTATION_SUBSTEPS);
    double substep = duration / substeps;
    double fast_factor = (vec3_at(inverse, fast) - middle) * substep / 2;
    double slow_factor = (vec3_at(inverse, slow) - middle) * substep;
    Quat rotated = *orientation;
    for (int i = 0; i < substeps; i++) {
        rotated = rotate_about_local_axis(rotated, fast, momentum, fast_factor);
        rotated = rotate_about_local_axis(rotated, slow, momentum, slow_factor);
        rotated = rotate_about_local_axis(rotated, fast, momentum, fast_factor);
    }
    *orientation = quat_integrate(rotated, vec3_scale(momentum, middle * duration));
    *spin = angular_velocity(body, momentum, *orientation);
}
