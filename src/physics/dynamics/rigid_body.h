// Rigid body: simulation state, mass properties and torque-free rotation; and arithmetic on twists.
#pragma once

#include "core/model/frame.h"
#include "physics/collide/manifold.h"

typedef struct {
    Collider collider;
    Twist motion;
    double inverse_mass;  // 0 if it is fixed
    Vec3 inverse_inertia; // about its principal axes; 0 if it is fixed
    const Material *material;
    // Lengths, m, from which tolerances are scaled; infinite for a plane.
    double size;         // its median half extent
    double min_extent;   // its smallest half extent
    double sweep_radius; // how far rotation moves its surface per radian; 0 for a sphere
    // What its fat AABB must allow for: a duration of its own, unless 0; and a margin, m.
    double sweep_time, sweep_margin;
    uint32_t hit_count; // in this tick
    bool absent;        // it has yet to spawn, or has broken
    bool is_ghost;      // it collides with nothing
    bool resized, grew; // by a rule, at the end of the last tick
    bool scripted;      // a script has changed it since then
} RigidBody;

static inline bool rigid_body_is_fixed(const RigidBody *body) { return body->inverse_mass == 0; }

// Such a body, a sphere or a cube, conserves its angular velocity as well as its angular momentum.
static inline bool rigid_body_is_isotropic(const RigidBody *body) {
    return vec3_min_component(body->inverse_inertia) == vec3_max_component(body->inverse_inertia);
}

// A normal impulse can exert a torque on such a body.
static inline bool rigid_body_is_moving_nonsphere(const RigidBody *body) {
    return body->sweep_radius > 0 && !rigid_body_is_fixed(body);
}

// Nothing would stop such a sphere, so even a very slow drift is real.
static inline bool rigid_body_rolls_freely(const RigidBody *body) {
    return body->sweep_radius == 0 && body->material->rolling_resistance == 0;
}

// Otherwise the simulation has blown up.
static inline bool rigid_body_is_finite(const RigidBody *body) {
    Pose pose = body->collider.pose;
    Twist motion = body->motion;
    return vec3_dot(pose.position, pose.position) + quat_dot(pose.orientation, pose.orientation) +
               vec3_dot(motion.velocity, motion.velocity) + vec3_dot(motion.spin, motion.spin) <
           1e100;
}

// Also sets the extents and the inertia.
void rigid_body_set_shape(RigidBody *body, Shape shape);

// The inverse inertia tensor in world space.
Mat3 rigid_body_inverse_inertia(const RigidBody *body, Quat orientation);

// Its principal axes in world space.
static inline Quat rigid_body_axes(const RigidBody *body, Quat orientation) {
    return body->collider.shape.shape_data
               ? quat_mul(orientation, shape_principal_axes(body->collider.shape))
               : orientation;
}

double rigid_body_kinetic_energy(const RigidBody *body, Twist motion, Quat orientation);

// A quicker, second-order rotation with no torque, for a short time between collisions.
Quat rigid_body_turn_roughly(const RigidBody *body, double duration, Quat orientation, Vec3 spin);

// Integrates orientation and angular velocity with no torque.
void rigid_body_integrate_rotation(const RigidBody *body, double duration, Quat *orientation,
                                   Vec3 *spin);

// The angular velocity that gives the same angular momentum at another orientation.
Vec3 rigid_body_transport_spin(const RigidBody *body, Vec3 spin, Quat from, Quat to);

// The smallest effective mass in the tangent plane: the inverse of the larger eigenvalue of its
// symmetric 2x2 inverse mass matrix.
static inline double min_tangent_mass(double xx, double xy, double yy) {
    return 2 / (xx + yy + sqrt((xx - yy) * (xx - yy) + 4 * xy * xy));
}

static inline Vec3 twist_velocity_at(Twist motion, Vec3 arm) {
    return vec3_add(motion.velocity, vec3_cross(motion.spin, arm));
}

static inline Twist twist_add_scaled(Twist a, Twist b, double scale) {
    return (Twist){vec3_add_scaled(a.velocity, b.velocity, scale),
                   vec3_add_scaled(a.spin, b.spin, scale)};
}

static inline double twist_dot(Twist a, Twist b) {
    return vec3_dot(a.velocity, b.velocity) + vec3_dot(a.spin, b.spin);
}

static inline Twist twist_lerp(Twist a, Twist b, double t) {
    return twist_add_scaled(a, twist_add_scaled(b, a, -1), t);
}
