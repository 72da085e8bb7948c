// Two bodies at one time: how they move relative to each other, and which speeds count as rest.
#pragma once

#include "physics/engine/engine.h"

// A hit that would go less deep than this many slops is only a graze, as at the seam of two tiles.
#define GRAZE_SLOPS 10

typedef struct {
    SweptBody a, b;
    double slop;
    double step;        // the shorter of their base steps, s
    double speed, spin; // upper bounds: on the approach of any points, m/s; on rotation, rad/s
    double noise;       // slower relative speeds are rounding or a solver's tolerance, m/s
} PairMotion;

static inline double swept_spin(const SweptBody *swept) {
    return swept->body->sweep_radius > 0 ? vec3_length(swept->motion.spin) : 0;
}

// Of its surface. A plane's is about where the other body is.
static inline double swept_radius(const SweptBody *swept, const SweptBody *other) {
    return swept->collider.shape.kind == SHAPE_PLANE
               ? vec3_distance(swept->collider.pose.position, other->collider.pose.position)
               : swept->body->sweep_radius;
}

static inline void pair_motion_at(const Engine *engine, const Pair *pair, double time,
                                  PairMotion *motion) {
    SweptBody *a = &motion->a, *b = &motion->b;
    path_evaluate(engine, pair->a, time, a);
    path_evaluate(engine, pair->b, time, b);
    motion->slop = pair_slop(a->body, b->body);
    motion->step = scalar_min(engine->sims[pair->a].base_step, engine->sims[pair->b].base_step);
    Vec3 velocity = vec3_sub(b->motion.velocity, a->motion.velocity);
    double spin_a = swept_spin(a), spin_b = swept_spin(b);
    motion->speed = vec3_length(velocity);
    if (isinf(a->body->size) || isinf(b->body->size)) { // sliding along a plane closes no gap
        const SweptBody *plane = isinf(a->body->size) ? a : b;
        motion->speed = fabs(quat_unrotate(plane->collider.pose.orientation, velocity).y);
        if (!vec3_is_zero(plane->motion.spin))
            motion->speed = vec3_length(velocity) + vec3_length(plane->motion.spin) *
                                                        swept_radius(plane, plane == a ? b : a);
    }
    motion->speed += a->body->sweep_radius * spin_a + b->body->sweep_radius * spin_b;
    motion->spin = spin_a + spin_b;
    double speeds =
        vec3_max_component(vec3_max(vec3_abs(a->motion.velocity), vec3_abs(b->motion.velocity)));
    motion->noise = 1e-3 * engine->world->gravity * motion->step + 1e-9 * speeds +
                    1e-8 * motion->slop / motion->step;
}

static inline Vec3 swept_arm(const SweptBody *swept, Vec3 point) {
    return vec3_sub(point, swept->collider.pose.position);
}

// Of the second body's point, relative to the first's.
static inline Vec3 pair_velocity_at(const PairMotion *motion, Vec3 point) {
    return vec3_sub(twist_velocity_at(motion->b.motion, swept_arm(&motion->b, point)),
                    twist_velocity_at(motion->a.motion, swept_arm(&motion->a, point)));
}

// Positive if the accelerations bring them together.
static inline double pair_acceleration(const PairMotion *motion, Vec3 normal) {
    return vec3_dot(vec3_sub(motion->a.acceleration, motion->b.acceleration), normal);
}

// A slower approach is no impact. Bounces shrink without end, so those shorter than half a step are
// left to the island. A loaded contact follows its bodies' paths only to within a step's change.
static inline double pair_rest_speed(const Engine *engine, const PairMotion *motion, Vec3 normal,
                                     bool is_loaded) {
    double speed =
        motion->noise + scalar_max(pair_acceleration(motion, normal), 0) * motion->step / 4;
    return is_loaded ? speed + engine->world->gravity * motion->step + 0.02 * motion->speed : speed;
}

// pair_filter.c

typedef enum {
    FILTER_COLLIDES,
    FILTER_IN_MORTAR, // a fixed joint that may break holds the two
    FILTER_IGNORES,
} FilterResult;

// One of the two at least is dynamic.
FilterResult pair_filter(const Engine *engine, const Pair *pair);

static inline bool pair_collides(const Engine *engine, const Pair *pair) {
    return pair_filter(engine, pair) == FILTER_COLLIDES;
}

// time_of_impact.c

// When the pair next has an impact or comes to rest, or INFINITY if its bodies' paths end first.
double time_of_impact(const Engine *engine, Pair *pair, CollisionScratch *scratch);

// Whether any of the points that were found touches, and approaches fast enough for an impact.
bool pair_has_real_hit(const Engine *engine, Pair *pair, const PairMotion *motion,
                       CollisionScratch *scratch);

// The TOI in closed form for two free spheres. Returns NAN if they are too near, or too slow,
// for it to tell.
static inline double sphere_time_of_impact(const Engine *engine, Pair *pair) {
    const BodyPath *a = &engine->paths[pair->a], *b = &engine->paths[pair->b];
    double now = engine->now, remaining = engine->flight_end - now;
    Vec3 velocity = vec3_sub(b->velocity, a->velocity);
    Vec3 between = vec3_add_scaled(vec3_sub(b->origin, a->origin), velocity, now);
    double radius_sum = a->size + b->size, slop = SLOP * scalar_min(a->size, b->size);
    double distance_squared = vec3_dot(between, between), approach = -vec3_dot(between, velocity);
    double release_distance = radius_sum + RELEASE_SLOPS * slop,
           overlap_distance = radius_sum - slop;
    double speed_squared = vec3_dot(velocity, velocity);
    if (distance_squared <= release_distance * release_distance)
        return approach < 0 && distance_squared > overlap_distance * overlap_distance ? INFINITY
                                                                                      : NAN;
    if (pair->flags)
        pair->flags = 0;
    double clearance = distance_squared - radius_sum * radius_sum;
    double discriminant = approach * approach - speed_squared * clearance;
    if ((clearance > 2 * approach * remaining) | (discriminant <= 0))
        return INFINITY;
    double delay = clearance / (approach + sqrt(discriminant));
    return delay < remaining ? now + delay : INFINITY;
}
