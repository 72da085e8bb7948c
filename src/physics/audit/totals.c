// A rigid body's energy and momenta.
#include "physics/audit/totals.h"

Totals totals_add(Totals a, Totals b) {
    return (Totals){a.kinetic + b.kinetic, a.potential + b.potential,
                    vec3_add(a.momentum, b.momentum),
                    vec3_add(a.angular_momentum, b.angular_momentum)};
}

Totals totals_of_body(const Body *body, const BodyState *state, Vec3 gravity) {
    if (body->fixed)
        return (Totals){0};
    Pose pose = state->pose;
    double mass = body_state_mass(state, body);
    Vec3 inertia = vec3_scale(shape_inertia(body_state_shape(state, body)), mass);
    if (body->shape.shape_data)
        pose.orientation = quat_mul(pose.orientation, shape_principal_axes(body->shape));
    Vec3 local_spin = quat_unrotate(pose.orientation, state->motion.spin);
    Vec3 local_momentum = vec3_mul(inertia, local_spin);
    Vec3 momentum = vec3_scale(state->motion.velocity, mass);
    return (Totals){
        .kinetic =
            (vec3_dot(momentum, state->motion.velocity) + vec3_dot(local_momentum, local_spin)) / 2,
        .potential = -mass * vec3_dot(gravity, pose.position),
        .momentum = momentum,
        .angular_momentum = vec3_add(vec3_cross(pose.position, momentum),
                                     quat_rotate(pose.orientation, local_momentum)),
    };
}
