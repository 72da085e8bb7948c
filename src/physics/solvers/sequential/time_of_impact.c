#include "physics/solvers/sequential/time_of_impact.h"

// A predicted impact has been reached when the gap is under this many slops.
#define REACHED_SLOPS 1e-4

// A prediction looks again after a box has turned this far, rad.
#define MAX_TURN 0.2

enum { MAX_LOOKS = 100 };

// The acceleration with which spin swings its corners, m/s^2.
static double swing(const Flight *flight) {
    return flight->body->lever * vec3_dot(flight->motion.spin, flight->motion.spin);
}

void encounter_at(const Sequential *solver, const Pair *pair, double time, Encounter *encounter) {
    Flight *a = &encounter->a, *b = &encounter->b;
    fly(solver, pair->a, time, a);
    fly(solver, pair->b, time, b);
    double step = solver->step, left = step - time, gravity = solver->world->gravity;
    encounter->slop = encounter->contact_gap = pair_slop(a->body, b->body);
    encounter->rest_speed = noise_speed(solver, pair, encounter->slop);
    if (pair->flags & PAIR_LOADED) {
        // A flight leaves out the support's torque, so it follows the contact only this closely.
        encounter->rest_speed += (gravity + swing(a) + swing(b)) * step;
        encounter->contact_gap += encounter->rest_speed * time;
    }
    encounter->closing = closing_speed(a->body, a->motion, b->body, b->motion) +
                         vec3_distance(a->acceleration, b->acceleration) * left;
    double margin = encounter->closing * left + RELEASE_SLOPS * encounter->contact_gap;
    collide(&a->collider, &b->collider, margin, encounter->slop, &encounter->manifold);
    // Bounces shrink without end. Those shorter than half a step are left to the island.
    encounter->rest_speed += scalar_max(encounter_pull(encounter), 0) * step / 4;
}

// The first t > 0 with approach t + pull t^2 / 2 = gap.
static double time_to_close(double gap, double approach, double pull) {
    double square = approach * approach + 2 * pull * gap;
    if (approach > 0)
        return square >= 0 ? 2 * gap / (approach + sqrt(square)) : INFINITY;
    return pull > 0 ? (sqrt(square) - approach) / pull : INFINITY;
}

typedef struct {
    bool impact, resting;
    double wait; // otherwise, for how long the two can be left alone, s
} Verdict;

// Taking each point's surface as flat errs on the early side, since the shapes are convex.
static Verdict judge(const Encounter *encounter) {
    const Manifold *manifold = &encounter->manifold;
    const Flight *a = &encounter->a, *b = &encounter->b;
    double turning = (a->body->lever > 0 ? vec3_length(a->motion.spin) : 0) +
                     (b->body->lever > 0 ? vec3_length(b->motion.spin) : 0);
    double most_pull = encounter_pull(encounter) + 2 * turning * encounter->closing;
    Verdict verdict = {.wait = INFINITY};
    for (int i = 0; i < manifold->count; i++) {
        const ManifoldPoint *point = &manifold->points[i];
        double approach = -vec3_dot(encounter_velocity(encounter, point), manifold->normal);
        double reached = encounter->contact_gap - (1 - REACHED_SLOPS) * encounter->slop;
        verdict.impact |= point->gap <= reached && approach > encounter->rest_speed;
        verdict.resting |=
            point->gap <= encounter->contact_gap && fabs(approach) <= encounter->rest_speed;
        verdict.wait =
            scalar_min(verdict.wait, time_to_close(scalar_max(point->gap, 0), approach, most_pull));
    }
    if (turning > 0)
        verdict.wait = scalar_min(verdict.wait, MAX_TURN / turning);
    // The points of two boxes change as they slide past each other, and there may be none yet.
    if (a->body->lever > 0 && b->body->lever > 0 && encounter->closing > 0) {
        double size = scalar_min(a->body->size, b->body->size);
        double least = (manifold->count ? STEP_TRAVEL : 0.01) * size;
        verdict.wait =
            scalar_min(verdict.wait, scalar_max(manifold->separation, least) / encounter->closing);
    }
    return verdict;
}

bool encounter_is_impact(const Encounter *encounter) { return judge(encounter).impact; }

// A ball that passes an edge or another ball fast enough leaves it, even against a pull. A lasting
// contact, being flat, would hold it up.
static bool swings_clear(const Sequential *solver, const Pair *pair, const Encounter *now) {
    if ((pair->flags & PAIR_LOADED) || (now->a.body->lever > 0 && now->b.body->lever > 0) ||
        !(encounter_pull(now) > 0))
        return false;
    Encounter later;
    encounter_at(solver, pair, solver->step, &later);
    return later.manifold.separation >
           scalar_max(now->manifold.separation, 0) + REACHED_SLOPS * now->slop;
}

double encounter_predict(const Sequential *solver, Pair *pair, double now, bool step_begins) {
    double time = now;
    for (int look = 0; look < MAX_LOOKS; look++) {
        Encounter encounter;
        encounter_at(solver, pair, time, &encounter);
        double left = solver->step - time, separation = encounter.manifold.separation;
        bool too_far = separation > encounter.closing * left + encounter.contact_gap;
        Verdict verdict = too_far ? (Verdict){.wait = INFINITY} : judge(&encounter);
        if (step_begins && look == 0) {
            observe_touch(pair, encounter.a.body, encounter.b.body, separation, verdict.resting);
            pair->flags |= separation < -encounter.slop ? PAIR_OVERLAPPING : 0;
        }
        pair->flags |= verdict.resting && !swings_clear(solver, pair, &encounter) ? PAIR_HELD : 0;
        if (verdict.impact)
            return time;
        if (verdict.resting || !(verdict.wait <= left))
            return INFINITY;
        time += verdict.wait;
    }
    pair->flags |= PAIR_HELD;
    return INFINITY;
}
