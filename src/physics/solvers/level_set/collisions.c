// The elastic iterations: Newton's impulse, one pair at a time, where a sample is about to be
// inside.
#include "physics/solvers/level_set/impulse.h"

// For each pair in a step. What is left after that is inelastic contact.
enum { MAX_STRIKES = 12 };

// Normals with a larger dot product belong to one face.
#define SAME_NORMAL 0.9999

// The level set's value at the predicted position, or infinity if the sample does not approach.
static double predicted_gap(const LevelSet *solver, const Touch *touch, const Sample *sample,
                            double slowest) {
    double parting = parting_speed(touch->a->motion, touch->b->motion, sample);
    if (parting >= -slowest)
        return INFINITY;
    // Gravity moves the predicted position, though the impulse sees only the old velocity.
    int falling = (touch->b->inverse_mass > 0) - (touch->a->inverse_mass > 0);
    double fall = falling * vec3_dot(solver->world->physics->gravity, sample->normal);
    return sample->gap + solver->step * (parting + solver->step * fall);
}

// The deepest approaching sample. Those that tie are averaged, so a box that lands flat stays flat.
static bool find_deepest(const LevelSet *solver, const Touch *touch, Sample *deepest) {
    const World *world = solver->world;
    const Pair *pair = &world->broad.pairs.items[touch->pair];
    double slop = pair_slop(&world->bodies.items[pair->a], &world->bodies.items[pair->b]);
    double rounding = 1e-12 * (vec3_greatest(vec3_abs(touch->a->motion.velocity)) +
                               vec3_greatest(vec3_abs(touch->b->motion.velocity)));
    double slowest = leftover_speed(solver) + rounding;
    const TouchPoint *points = &solver->points.items[touch->first];
    double gaps[MAX_SAMPLES_IN_A_PAIR], least = 0;
    const Sample *best = NULL;
    for (size_t i = 0; i < touch->count; i++) {
        gaps[i] = predicted_gap(solver, touch, &points[i].sample, slowest);
        if (gaps[i] < least) {
            least = gaps[i];
            best = &points[i].sample;
        }
    }
    if (!best)
        return false;
    *deepest = *best;
    int ties = 1;
    for (size_t i = 0; i < touch->count; i++) {
        const Sample *sample = &points[i].sample;
        if (sample == best || gaps[i] > least + 0.01 * slop ||
            vec3_dot(sample->normal, best->normal) < SAME_NORMAL)
            continue;
        ties++;
        deepest->arm_a = vec3_lerp(deepest->arm_a, sample->arm_a, 1.0 / ties);
        deepest->arm_b = vec3_lerp(deepest->arm_b, sample->arm_b, 1.0 / ties);
    }
    return true;
}

// Coulomb friction: against the slip, and enough to stop it, but no more than `most` N s.
static Vec3 friction_impulse(const Mover *a, const Mover *b, const Sample *sample, double most) {
    Vec3 slip = vec3_across(relative_velocity(a, b, sample), sample->normal);
    double speed = vec3_length(slip);
    if (speed == 0 || most == 0)
        return vec3_all(0);
    Vec3 along = vec3_unit(slip);
    return vec3_scale(along, -scalar_min(speed / mobility(a, b, sample, along, along), most));
}

// The normal impulse, then friction on the slip that it leaves. Neither can add energy.
static void strike(LevelSet *solver, Touch *touch) {
    Sample sample;
    if (!find_deepest(solver, touch, &sample))
        return;
    Mover *a = touch->a, *b = touch->b;
    double speed = -parting_speed(a->motion, b->motion, &sample);
    if (speed <= 0)
        return;
    double push = (1 + touch->grip.restitution) * speed /
                  mobility(a, b, &sample, sample.normal, sample.normal);
    impulse_apply(a, b, &sample, vec3_scale(sample.normal, push));
    impulse_apply(a, b, &sample, friction_impulse(a, b, &sample, touch->grip.friction * push));
    a->struck = b->struck = true;
    touch->strikes++;
    touch_mark_pushed(solver, touch);
    touches_note_meeting(solver, touch, &sample, speed, push);
}

static int compare_arrivals(const void *first, const void *second) {
    const Arrival *a = first, *b = second;
    if (a->time != b->time)
        return a->time < b->time ? -1 : 1;
    return (a->touch > b->touch) - (a->touch < b->touch);
}

// The earliest come first, or a ball could bounce off a body that lies just behind another.
static void list_arrivals(LevelSet *solver) {
    solver->arrivals.count = 0;
    for (uint32_t i = 0; i < solver->touches.count; i++) {
        Touch *touch = &solver->touches.items[i];
        Sample sample;
        if (touch->strikes == MAX_STRIKES || !touch_begin_visit(solver, touch) ||
            !find_deepest(solver, touch, &sample))
            continue;
        double speed = -parting_speed(touch->a->motion, touch->b->motion, &sample);
        if (speed > 0)
            ARRAY_PUSH(solver->arrivals, (Arrival){scalar_max(sample.gap, 0) / speed, i});
    }
    if (solver->arrivals.count)
        qsort(solver->arrivals.items, solver->arrivals.count, sizeof(Arrival), compare_arrivals);
}

void level_set_resolve_collisions(LevelSet *solver) {
    do {
        list_arrivals(solver);
        for (size_t i = 0; i < solver->arrivals.count; i++)
            strike(solver, &solver->touches.items[solver->arrivals.items[i].touch]);
    } while (solver->arrivals.count);
}
