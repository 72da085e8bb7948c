// Packed solver bodies: their velocities in the problem's SolverUnits, and their momentum.
#pragma once

#include "physics/solvers/sequential/kernels/contact_batch.h"

static inline Twist packed_body_motion(const PackedBody *packed) {
    return (Twist){{packed->velocity[0], packed->velocity[1], packed->velocity[2]},
                   {packed->spin[0], packed->spin[1], packed->spin[2]}};
}

static inline void packed_body_set_motion(PackedBody *packed, Twist motion) {
    for (int axis = 0; axis < 3; axis++) {
        packed->velocity[axis] = (Scalar)vec3_at(motion.velocity, axis);
        packed->spin[axis] = (Scalar)vec3_at(motion.spin, axis);
    }
}

static inline Twist packed_body_delta(const PackedBody *from, const PackedBody *to) {
    return twist_add_scaled(packed_body_motion(to), packed_body_motion(from), -1);
}

static inline Twist add_gravity(Twist start, Vec3 gravity_kick) {
    return (Twist){vec3_add(start.velocity, gravity_kick), start.spin};
}

static inline PackedBody pack_body(const SolverBody *body, Vec3 gravity_kick, SolverUnits units) {
    PackedBody packed = {.inverse_mass = (Scalar)(body->inverse_mass * units.mass)};
    if (body->isotropic)
        packed.inverse_inertia = (Scalar)(body->inverse_inertia.column[0].x * units.mass);
    packed_body_set_motion(
        &packed,
        twist_add_scaled((Twist){0}, add_gravity(body->start, gravity_kick), 1 / units.speed));
    return packed;
}

// The linear and angular momentum that go with a twist.
static inline Twist packed_body_momentum(const PackedBody *packed, const SolverBody *body,
                                         SolverUnits units, Twist motion) {
    Vec3 linear = vec3_scale(motion.velocity, 1.0 / packed->inverse_mass);
    if (packed->inverse_inertia > 0)
        return (Twist){linear, vec3_scale(motion.spin, 1.0 / packed->inverse_inertia)};
    Mat3 inertia = mat3_invert_symmetric(&body->inverse_inertia);
    return (Twist){linear, vec3_scale(mat3_apply(&inertia, motion.spin), 1 / units.mass)};
}

// Velocities are linear in the impulses, so the bodies can be extrapolated without the rows. The
// masses among their fields have a zero direction, and stay as they are.
static inline void packed_bodies_extrapolate(PackedBody *restrict now, PackedBody *restrict before,
                                             PackedBody *restrict direction, size_t count,
                                             Scalar fraction) {
    for (size_t i = 0; i < count; i++) {
        Scalar *value = (Scalar *)&now[i], *last = (Scalar *)&before[i],
               *search = (Scalar *)&direction[i];
        for (int k = 0; k < 8; k++) {
            Scalar step = fraction * search[k];
            search[k] = step + (value[k] - last[k]);
            last[k] = value[k] = value[k] + step;
        }
    }
}
