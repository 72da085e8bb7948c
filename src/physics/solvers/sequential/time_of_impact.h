// Time of impact (TOI), for continuous collision detection: conservative advancement in general,
// and a closed form for two spheres.
#pragma once

#include "physics/solvers/sequential/sequential.h"

// A body at some time in the step.
typedef struct {
    const RigidBody *body;
    Collider collider;
    Twist motion;
    Vec3 acceleration;
} SweptBody;

// A sphere's orientation makes no difference to its contacts, so it is left as it was.
static inline void swept_body_at(const Sequential *solver, uint32_t index, double time,
                                 SweptBody *swept) {
    const RigidBody *body = body_at(solver, index);
    Vec3 acceleration = solver->sims[index].acceleration;
    *swept = (SweptBody){body, body->collider, body->motion, acceleration};
    Pose *pose = &swept->collider.pose;
    Vec3 mean = vec3_add_scaled(body->motion.velocity, acceleration, time / 2);
    pose->position = vec3_add_scaled(solver->paths[index].origin, mean, time);
    swept->motion.velocity = vec3_add_scaled(body->motion.velocity, acceleration, time);
    if (body->sweep_radius > 0) {
        pose->orientation = latest_orientation(solver, index);
        rigid_body_integrate_rotation(body, time - path_offset(solver, index)->time,
                                      &pose->orientation, &swept->motion.spin);
    }
}

typedef struct {
    SweptBody a, b;
    Manifold manifold;
    double slop;
    double contact_gap;  // a point this close is in contact
    double rest_speed;   // a slower approach is no impact
    double max_approach; // the fastest that the gap can shrink in the rest of the step
} ToiPair;

void toi_evaluate(const Sequential *solver, const Pair *pair, double time, ToiPair *toi);

// Positive if the accelerations bring them together.
static inline double toi_normal_acceleration(const ToiPair *toi) {
    return vec3_dot(vec3_sub(toi->a.acceleration, toi->b.acceleration), toi->manifold.normal);
}

static inline Vec3 swept_body_arm(const SweptBody *swept, const ManifoldPoint *point) {
    return vec3_sub(point->position, swept->collider.pose.position);
}

// Of the second body's point, relative to the first's.
static inline Vec3 toi_relative_velocity(const ToiPair *toi, const ManifoldPoint *point) {
    return vec3_sub(twist_velocity_at(toi->b.motion, swept_body_arm(&toi->b, point)),
                    twist_velocity_at(toi->a.motion, swept_body_arm(&toi->a, point)));
}

// The time of the pair's next impact in this step, or INFINITY. If they come to rest on each other,
// or begin the step overlapped, it sets the pair's flag for that.
double time_of_impact(const Sequential *solver, Pair *pair, double now, bool step_begins);

// The same, in closed form, for two spheres with equal accelerations. Returns NAN if they are too
// near, or too slow, for it to tell.
static inline double sphere_time_of_impact(const Sequential *solver, Pair *pair, double now,
                                           bool step_begins) {
    const BodyPath *a = &solver->paths[pair->a], *b = &solver->paths[pair->b];
    Vec3 velocity = vec3_sub(b->velocity, a->velocity);
    Vec3 between = vec3_add_scaled(vec3_sub(b->origin, a->origin), velocity, now);
    double radius_sum = a->size + b->size, slop = SLOP * scalar_min(a->size, b->size);
    double distance_squared = vec3_dot(between, between), approach = -vec3_dot(between, velocity);
    double release_distance = radius_sum + RELEASE_SLOPS * slop;
    if (distance_squared <= release_distance * release_distance)
        return !step_begins && approach < -2 * radius_sum * noise_speed(solver, pair, slop)
                   ? INFINITY
                   : NAN;
    if (step_begins && pair->flags)
        pair->flags &= ~(uint32_t)PAIR_HIT_FLAGS;
    double clearance = distance_squared - radius_sum * radius_sum, remaining = solver->step - now;
    double discriminant = approach * approach - vec3_dot(velocity, velocity) * clearance;
    if ((clearance > 2 * approach * remaining) | (discriminant <= 0))
        return INFINITY;
    double root = sqrt(discriminant), delay = clearance / (approach + root);
    return delay > remaining                                         ? INFINITY
           : root > 2 * radius_sum * noise_speed(solver, pair, slop) ? now + delay
                                                                     : NAN;
}

// Whether the two touch, and approach fast enough for an impact.
bool toi_is_impact(const ToiPair *toi);

// One pair's impact.
typedef struct {
    uint32_t pair;
    ToiPair toi;
    ContactMaterial material;
    // Results.
    Twist a, b;
    Vec3 position;
    double speed, impulse; // along the normal: m/s, N s
} PairImpact;

// If there are several, each must be between the same moving body and a fixed one.
void impact_compute_impulses(const Sequential *solver, PairImpact *impacts, size_t count);
