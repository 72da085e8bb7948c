#include "physics/rigid_body.h"

// The most that one piece of a tumble turns, rad. The energy error goes with its square.
#define TUMBLE_ANGLE 0.02
#define MAX_TUMBLE_PIECES 256

void rigid_body_set_shape(RigidBody *body, Shape shape) {
    Vec3 half = shape.kind == SHAPE_PLANE ? vec3_all(INFINITY) : shape.half;
    body->collider.shape = shape;
    body->thickness = vec3_least(half);
    body->size = scalar_clamp(half.x, scalar_min(half.y, half.z), scalar_max(half.y, half.z));
    body->lever =
        shape.kind == SHAPE_SPHERE || shape.kind == SHAPE_PLANE ? 0 : shape_outer_radius(shape);
    if (shape.shape_data) { // a sheet has no thickness, and a strip of one hardly a size
        body->size = scalar_max(body->size, vec3_greatest(half) / 100);
        body->thickness = scalar_max(body->thickness, body->size / 20);
    }
    if (!rigid_body_is_fixed(body))
        body->inverse_inertia = vec3_div(vec3_all(body->inverse_mass), shape_inertia(shape));
}

Mat3 rigid_body_inverse_inertia(const RigidBody *body, Quat orientation) {
    double same = body->inverse_inertia.x;
    if (rigid_body_is_isotropic(body))
        return (Mat3){{{same, 0, 0}, {0, same, 0}, {0, 0, same}}};
    Mat3 axes = quat_to_mat3(orientation), tensor;
    for (int k = 0; k < 3; k++)
        tensor.column[k] = mat3_apply(
            &axes, vec3_mul(body->inverse_inertia, mat3_apply_transposed(&axes, vec3_axis(k))));
    return tensor;
}

static Vec3 momentum_of(const RigidBody *body, Vec3 spin, Quat orientation) {
    return quat_rotate(orientation,
                       vec3_div(quat_unrotate(orientation, spin), body->inverse_inertia));
}

static Vec3 spin_of(const RigidBody *body, Vec3 momentum, Quat orientation) {
    return quat_rotate(orientation,
                       vec3_mul(quat_unrotate(orientation, momentum), body->inverse_inertia));
}

Vec3 rigid_body_carry_spin(const RigidBody *body, Vec3 spin, Quat from, Quat to) {
    return rigid_body_is_isotropic(body) ? spin : spin_of(body, momentum_of(body, spin, from), to);
}

static Quat turn_about_own_axis(Quat orientation, int axis, Vec3 momentum, double factor) {
    Vec3 direction = quat_rotate(orientation, vec3_axis(axis));
    return quat_turn(orientation, vec3_scale(direction, factor * vec3_dot(direction, momentum)));
}

// The kinetic energy splits into a ball's, with the middle moment, and one extra term for each of
// the other two axes. Each part alone is a plain rotation, so taking them in turn keeps angular
// momentum exactly and lets no energy drift (Dullweber, Leimkuhler and McLachlan, 1997).
void rigid_body_tumble(const RigidBody *body, double duration, Quat *orientation, Vec3 *spin) {
    if (duration == 0 || vec3_is_zero(*spin))
        return;
    if (rigid_body_is_isotropic(body)) {
        *orientation = quat_turn(*orientation, vec3_scale(*spin, duration));
        return;
    }
    Vec3 inverse = body->inverse_inertia, momentum = momentum_of(body, *spin, *orientation);
    int fast = 0, slow = 0;
    for (int axis = 1; axis < 3; axis++) {
        fast = vec3_at(inverse, axis) > vec3_at(inverse, fast) ? axis : fast;
        slow = vec3_at(inverse, axis) < vec3_at(inverse, slow) ? axis : slow;
    }
    double middle = vec3_at(inverse, 3 - fast - slow);
    double angle = vec3_length(*spin) * duration;
    int pieces = (int)scalar_min(1 + angle / TUMBLE_ANGLE, MAX_TUMBLE_PIECES);
    double piece = duration / pieces;
    double fast_factor = (vec3_at(inverse, fast) - middle) * piece / 2;
    double slow_factor = (vec3_at(inverse, slow) - middle) * piece;
    Quat turned = *orientation;
    for (int i = 0; i < pieces; i++) {
        turned = turn_about_own_axis(turned, fast, momentum, fast_factor);
        turned = turn_about_own_axis(turned, slow, momentum, slow_factor);
        turned = turn_about_own_axis(turned, fast, momentum, fast_factor);
    }
    *orientation = quat_turn(turned, vec3_scale(momentum, middle * duration));
    *spin = spin_of(body, momentum, *orientation);
}
