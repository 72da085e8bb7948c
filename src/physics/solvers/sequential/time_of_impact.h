// Two bodies on their way through a step, and when they will next collide.
#pragma once

#include "physics/solvers/sequential/sequential.h"

// A body at some time in the step.
typedef struct {
    const RigidBody *body;
    Collider collider;
    Twist motion;
    Vec3 acceleration;
} Flight;

// A sphere's orientation makes no difference to its contacts, so it is left as it was.
static inline void fly(const Sequential *solver, uint32_t index, double time, Flight *flight) {
    const RigidBody *body = body_at(solver, index);
    Vec3 acceleration = solver->movers[index].acceleration;
    *flight = (Flight){body, body->collider, body->motion, acceleration};
    Pose *pose = &flight->collider.pose;
    Vec3 mean = vec3_add_scaled(body->motion.velocity, acceleration, time / 2);
    pose->position = vec3_add_scaled(solver->tracks[index].origin, mean, time);
    flight->motion.velocity = vec3_add_scaled(body->motion.velocity, acceleration, time);
    if (body->lever > 0) {
        pose->orientation = latest_orientation(solver, index);
        rigid_body_tumble(body, time - detour_of(solver, index)->time, &pose->orientation,
                          &flight->motion.spin);
    }
}

typedef struct {
    Flight a, b;
    Manifold manifold;
    double slop;
    double contact_gap; // a point this close is in contact
    double rest_speed;  // a slower approach is no impact
    double closing;     // the fastest that the gap can shrink in the rest of the step
} Encounter;

void encounter_at(const Sequential *solver, const Pair *pair, double time, Encounter *encounter);

// Positive if the accelerations bring them together.
static inline double encounter_pull(const Encounter *encounter) {
    return vec3_dot(vec3_sub(encounter->a.acceleration, encounter->b.acceleration),
                    encounter->manifold.normal);
}

static inline Vec3 flight_arm(const Flight *flight, const ManifoldPoint *point) {
    return vec3_sub(point->position, flight->collider.pose.position);
}

// Of the second body's point, relative to the first's.
static inline Vec3 encounter_velocity(const Encounter *encounter, const ManifoldPoint *point) {
    return vec3_sub(motion_at(encounter->b.motion, flight_arm(&encounter->b, point)),
                    motion_at(encounter->a.motion, flight_arm(&encounter->a, point)));
}

// The time of the pair's next impact in this step, or INFINITY. If they come to rest on each other,
// or begin the step overlapped, it sets the pair's flag for that.
double encounter_predict(const Sequential *solver, Pair *pair, double now, bool step_begins);

// The same, in closed form, for two balls that fall alike. Returns NAN if they are too near, or
// too slow, for it to tell.
static inline double balls_predict(const Sequential *solver, Pair *pair, double now,
                                   bool step_begins) {
    const Track *a = &solver->tracks[pair->a], *b = &solver->tracks[pair->b];
    Vec3 velocity = vec3_sub(b->velocity, a->velocity);
    Vec3 between = vec3_add_scaled(vec3_sub(b->origin, a->origin), velocity, now);
    double reach = a->size + b->size, slop = SLOP * scalar_min(a->size, b->size);
    double square = vec3_dot(between, between), approach = -vec3_dot(between, velocity);
    double near = reach + RELEASE_SLOPS * slop;
    if (square <= near * near)
        return !step_begins && approach < -2 * reach * noise_speed(solver, pair, slop) ? INFINITY
                                                                                       : NAN;
    if (step_begins && pair->flags)
        pair->flags &= ~(uint32_t)PAIR_MET;
    double clearance = square - reach * reach, left = solver->step - now;
    double discriminant = approach * approach - vec3_dot(velocity, velocity) * clearance;
    if ((clearance > 2 * approach * left) | (discriminant <= 0))
        return INFINITY;
    double root = sqrt(discriminant), wait = clearance / (approach + root);
    return wait > left                                          ? INFINITY
           : root > 2 * reach * noise_speed(solver, pair, slop) ? now + wait
                                                                : NAN;
}

// Whether the two have met, and are closing fast enough for an impact.
bool encounter_is_impact(const Encounter *encounter);

// One pair's impact.
typedef struct {
    uint32_t pair;
    Encounter encounter;
    Grip grip;
    // Results.
    Twist a, b;
    Vec3 position;
    double speed, impulse; // along the normal: m/s, N s
} Blow;

// Several blows must each be between the same moving body and a fixed one.
void blows_resolve(const Sequential *solver, Blow *blows, size_t count);
