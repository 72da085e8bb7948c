// Time of impact by conservative advancement.
#include "physics/solvers/sequential/time_of_impact.h"

// A predicted impact has been reached when the gap is under this many slops.
#define TOI_TOLERANCE 1e-4

// Each advancement lets a box rotate at most this far, rad.
#define MAX_ROTATION 0.2

enum { MAX_TOI_ITERATIONS = 100 };

// Of its corners, m/s^2.
static double centripetal_acceleration(const SweptBody *swept) {
    return swept->body->sweep_radius * vec3_dot(swept->motion.spin, swept->motion.spin);
}

void toi_evaluate(const Sequential *solver, const Pair *pair, double time, ToiPair *toi) {
    SweptBody *a = &toi->a, *b = &toi->b;
    swept_body_at(solver, pair->a, time, a);
    swept_body_at(solver, pair->b, time, b);
    double step = solver->step, remaining = step - time, gravity = solver->world->gravity;
    toi->slop = toi->contact_gap = pair_slop(a->body, b->body);
    toi->rest_speed = noise_speed(solver, pair, toi->slop);
    if (pair->flags & PAIR_LOADED) {
        // A swept body leaves out the support's torque, so it follows the contact only this
        // closely.
        toi->rest_speed +=
            (gravity + centripetal_acceleration(a) + centripetal_acceleration(b)) * step;
        toi->contact_gap += toi->rest_speed * time;
    }
    toi->max_approach = closing_speed(a->body, a->motion, b->body, b->motion) +
                        vec3_distance(a->acceleration, b->acceleration) * remaining;
    double margin = toi->max_approach * remaining + RELEASE_SLOPS * toi->contact_gap;
    collide(&a->collider, &b->collider, margin, toi->slop, &toi->manifold);
    // Bounces shrink without end. Those shorter than half a step are left to the island.
    toi->rest_speed += scalar_max(toi_normal_acceleration(toi), 0) * step / 4;
}

// The first t > 0 with approach t + acceleration t^2 / 2 = gap.
static double time_to_close(double gap, double approach, double acceleration) {
    double discriminant = approach * approach + 2 * acceleration * gap;
    if (approach > 0)
        return discriminant >= 0 ? 2 * gap / (approach + sqrt(discriminant)) : INFINITY;
    return acceleration > 0 ? (sqrt(discriminant) - approach) / acceleration : INFINITY;
}

typedef struct {
    bool impact, resting;
    double safe_time; // otherwise, how far time can be advanced, s
} ToiStep;

// Taking each point's surface as flat is conservative, since the shapes are convex.
static ToiStep advancement_step(const ToiPair *toi) {
    const Manifold *manifold = &toi->manifold;
    const SweptBody *a = &toi->a, *b = &toi->b;
    double angular_speed = (a->body->sweep_radius > 0 ? vec3_length(a->motion.spin) : 0) +
                           (b->body->sweep_radius > 0 ? vec3_length(b->motion.spin) : 0);
    double max_acceleration = toi_normal_acceleration(toi) + 2 * angular_speed * toi->max_approach;
    ToiStep result = {.safe_time = INFINITY};
    for (int i = 0; i < manifold->count; i++) {
        const ManifoldPoint *point = &manifold->points[i];
        double approach = -vec3_dot(toi_relative_velocity(toi, point), manifold->normal);
        double target_gap = toi->contact_gap - (1 - TOI_TOLERANCE) * toi->slop;
        result.impact |= point->gap <= target_gap && approach > toi->rest_speed;
        result.resting |= point->gap <= toi->contact_gap && fabs(approach) <= toi->rest_speed;
        result.safe_time = scalar_min(
            result.safe_time, time_to_close(scalar_max(point->gap, 0), approach, max_acceleration));
    }
    if (angular_speed > 0)
        result.safe_time = scalar_min(result.safe_time, MAX_ROTATION / angular_speed);
    // The points of two boxes change as they slide past each other, and there may be none yet.
    if (a->body->sweep_radius > 0 && b->body->sweep_radius > 0 && toi->max_approach > 0) {
        double size = scalar_min(a->body->size, b->body->size);
        double min_advance = (manifold->count ? MAX_STEP_TRAVEL : 0.01) * size;
        result.safe_time = scalar_min(
            result.safe_time, scalar_max(manifold->separation, min_advance) / toi->max_approach);
    }
    return result;
}

bool toi_is_impact(const ToiPair *toi) { return advancement_step(toi).impact; }

// A sphere that passes an edge or another sphere fast enough leaves it, even while accelerated
// toward it. A persistent contact, being flat, would hold it up.
static bool separates_in_step(const Sequential *solver, const Pair *pair, const ToiPair *now) {
    if ((pair->flags & PAIR_LOADED) ||
        (now->a.body->sweep_radius > 0 && now->b.body->sweep_radius > 0) ||
        !(toi_normal_acceleration(now) > 0))
        return false;
    ToiPair later;
    toi_evaluate(solver, pair, solver->step, &later);
    return later.manifold.separation >
           scalar_max(now->manifold.separation, 0) + TOI_TOLERANCE * now->slop;
}

double time_of_impact(const Sequential *solver, Pair *pair, double now, bool step_begins) {
    double time = now;
    for (int iteration = 0; iteration < MAX_TOI_ITERATIONS; iteration++) {
        ToiPair toi;
        toi_evaluate(solver, pair, time, &toi);
        double remaining = solver->step - time, separation = toi.manifold.separation;
        bool too_far = separation > toi.max_approach * remaining + toi.contact_gap;
        ToiStep result = too_far ? (ToiStep){.safe_time = INFINITY} : advancement_step(&toi);
        if (step_begins && iteration == 0) {
            update_touching(pair, toi.a.body, toi.b.body, separation, result.resting);
            pair->flags |= separation < -toi.slop ? PAIR_OVERLAPPING : 0;
        }
        pair->flags |= result.resting && !separates_in_step(solver, pair, &toi) ? PAIR_RESTING : 0;
        if (result.impact)
            return time;
        if (result.resting || !(result.safe_time <= remaining))
            return INFINITY;
        time += result.safe_time;
    }
    pair->flags |= PAIR_RESTING;
    return INFINITY;
}
