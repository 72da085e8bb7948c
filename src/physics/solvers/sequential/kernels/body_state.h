// The bodies' side of a solve: their velocities in the problem's Units, and their energy.
#pragma once

#include "physics/solvers/sequential/kernels/block.h"

static inline Twist mobile_motion(const Mobile *mobile) {
    return (Twist){{mobile->velocity[0], mobile->velocity[1], mobile->velocity[2]},
                   {mobile->spin[0], mobile->spin[1], mobile->spin[2]}};
}

static inline void mobile_set_motion(Mobile *mobile, Twist motion) {
    for (int axis = 0; axis < 3; axis++) {
        mobile->velocity[axis] = (Scalar)vec3_at(motion.velocity, axis);
        mobile->spin[axis] = (Scalar)vec3_at(motion.spin, axis);
    }
}

static inline Twist mobile_change(const Mobile *from, const Mobile *to) {
    return motion_add_scaled(mobile_motion(to), mobile_motion(from), -1);
}

static inline Twist fallen(Twist start, Vec3 fall) {
    return (Twist){vec3_add(start.velocity, fall), start.spin};
}

static inline Mobile mobile_of(const ImpulseBody *body, Vec3 fall, Units units) {
    Mobile mobile = {.inverse_mass = (Scalar)(body->inverse_mass * units.mass)};
    if (body->isotropic)
        mobile.inverse_inertia = (Scalar)(body->inverse_inertia.column[0].x * units.mass);
    mobile_set_motion(&mobile,
                      motion_add_scaled((Twist){0}, fallen(body->start, fall), 1 / units.speed));
    return mobile;
}

// The linear and angular momentum that go with a motion.
static inline Twist mobile_momentum(const Mobile *mobile, const ImpulseBody *body, Units units,
                                    Twist motion) {
    Vec3 linear = vec3_scale(motion.velocity, 1.0 / mobile->inverse_mass);
    if (mobile->inverse_inertia > 0)
        return (Twist){linear, vec3_scale(motion.spin, 1.0 / mobile->inverse_inertia)};
    Mat3 inertia = mat3_invert_symmetric(&body->inverse_inertia);
    return (Twist){linear, vec3_scale(mat3_apply(&inertia, motion.spin), 1 / units.mass)};
}

// Velocities are linear in the pushes, so the bodies can follow their heading without the rows.
// The masses among their fields have no heading, and stay as they are.
static inline void mobiles_follow_heading(Mobile *restrict now, Mobile *restrict before,
                                          Mobile *restrict heading, size_t count, Scalar share) {
    for (size_t i = 0; i < count; i++) {
        Scalar *value = (Scalar *)&now[i], *last = (Scalar *)&before[i],
               *onward = (Scalar *)&heading[i];
        for (int k = 0; k < 8; k++) {
            Scalar step = share * onward[k];
            onward[k] = step + (value[k] - last[k]);
            last[k] = value[k] = value[k] + step;
        }
    }
}
