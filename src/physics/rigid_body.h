// A body as the simulator holds it, and how it turns when nothing touches it.
#pragma once

#include "core/model/frame.h"
#include "physics/collide/manifold.h"

typedef struct {
    Collider collider;
    Twist motion;
    double inverse_mass;  // 0 if it is fixed
    Vec3 inverse_inertia; // about its own axes; 0 if it is fixed
    const Material *material;
    // Lengths, m, from which tolerances are scaled; infinite for a plane.
    double size;        // its middle half extent
    double thickness;   // its least half extent
    double lever;       // how far spin carries its surface for each radian; 0 for a sphere
    uint32_t hits;      // in this tick
    bool absent;        // it has yet to enter
    bool resized, grew; // by a rule, at the end of the last tick
    bool scripted;      // a script has changed it since then
} RigidBody;

static inline bool rigid_body_is_fixed(const RigidBody *body) { return body->inverse_mass == 0; }

// Such a body, a sphere or a cube, keeps its spin as well as its angular momentum.
static inline bool rigid_body_is_isotropic(const RigidBody *body) {
    return vec3_least(body->inverse_inertia) == vec3_greatest(body->inverse_inertia);
}

// A push along the normal can turn such a body.
static inline bool has_corners(const RigidBody *body) {
    return body->lever > 0 && !rigid_body_is_fixed(body);
}

// Nothing would stop such a ball, so even a very slow drift is real.
static inline bool rigid_body_rolls_freely(const RigidBody *body) {
    return body->lever == 0 && body->material->rolling_resistance == 0;
}

// Also sets what follows from the shape and the mass.
void rigid_body_set_shape(RigidBody *body, Shape shape);

// The inverse inertia tensor in world axes.
Mat3 rigid_body_inverse_inertia(const RigidBody *body, Quat orientation);

// Advances an orientation and a spin with no torque.
void rigid_body_tumble(const RigidBody *body, double duration, Quat *orientation, Vec3 *spin);

// The spin that has the same angular momentum at another orientation.
Vec3 rigid_body_carry_spin(const RigidBody *body, Vec3 spin, Quat from, Quat to);

// The least mass that a push in a plane meets, from the symmetric matrix of speed for each unit of
// impulse along two axes of that plane.
static inline double least_mass_in_plane(double xx, double xy, double yy) {
    return 2 / (xx + yy + sqrt((xx - yy) * (xx - yy) + 4 * xy * xy));
}

static inline Vec3 motion_at(Twist motion, Vec3 arm) {
    return vec3_add(motion.velocity, vec3_cross(motion.spin, arm));
}

static inline Twist motion_add_scaled(Twist a, Twist b, double scale) {
    return (Twist){vec3_add_scaled(a.velocity, b.velocity, scale),
                   vec3_add_scaled(a.spin, b.spin, scale)};
}

static inline double motion_dot(Twist a, Twist b) {
    return vec3_dot(a.velocity, b.velocity) + vec3_dot(a.spin, b.spin);
}

static inline Twist motion_lerp(Twist a, Twist b, double share) {
    return motion_add_scaled(a, motion_add_scaled(b, a, -1), share);
}
