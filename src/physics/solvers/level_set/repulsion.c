// Repulsion, the last stage of a step: a damped penalty spring, with friction, at each sample that
// the iterations have left heading for a position inside.
#include "physics/solvers/level_set/impulse.h"

// For a point of mass m and a longest step T, the spring has k = STIFFNESS m / T^2 and c = k T.
// They do not follow the present step: a loaded spring that stiffened would leap.
#define STIFFNESS 2

// The spring separates bodies no faster than this, in sqrt(size * gravity): a hop of 5% of their
// size.
#define MAX_SPEED 0.3

// The same with no gravity, in sizes a second.
#define WEIGHTLESS_MAX_SPEED 0.3

enum { ITERATIONS = 10 };

// A heavy body on a light one needs many iterations, and shows it by sinking. So they are
// multiplied by how many times the deepest overlap exceeds this fraction of a `min_extent`, up to a
// limit.
#define SHALLOW 0.01
#define MAX_ITERATION_SCALE 30

static double max_separation_speed(const World *world, const RigidBody *a, const RigidBody *b) {
    double size = scalar_min(a->size, b->size);
    return world->gravity > 0 ? MAX_SPEED * sqrt(size * world->gravity)
                              : WEIGHTLESS_MAX_SPEED * size;
}

// The spring is taken at the end of the step, by backward Euler, so no stiffness is unstable. A
// point's impulse depends on its neighbours', so each visit corrects it for what they have done.
static double repel(LevelSet *solver, LevelSetContact *contact) {
    const World *world = solver->world;
    const Pair *pair = &world->broad_phase.pairs.items[contact->pair];
    const RigidBody *a = &world->bodies.items[pair->a], *b = &world->bodies.items[pair->b];
    double slop = pair_slop(a, b), step = solver->step, time_constant = solver->max_step;
    double gain = STIFFNESS * step * (time_constant + step) / (time_constant * time_constant),
           change = 0;
    for (size_t i = 0; i < contact->count; i++) {
        LevelSetPoint *point = &solver->points.items[contact->first + i];
        double depth = -point->sample.gap - slop;
        double normal_speed =
            sample_normal_speed(contact->a->motion, contact->b->motion, &point->sample);
        if (point->repulsion == 0 && depth <= normal_speed * step)
            continue;
        double spring = gain * point->normal_mass * (depth / (time_constant + step) - normal_speed);
        double impulse =
            scalar_min((spring - point->repulsion) / (1 + gain),
                       point->normal_mass * (max_separation_speed(world, a, b) - normal_speed));
        impulse = scalar_max(impulse, -point->repulsion);
        if (impulse == 0 && point->repulsion == 0)
            continue;
        point->repulsion += impulse;
        change += point_apply_normal(contact->a, contact->b, point, impulse);
        change += point_solve_friction(contact->a, contact->b, point, contact->material.friction);
    }
    return change;
}

static double iteration_scale(const LevelSet *solver) {
    const World *world = solver->world;
    double deepest = SHALLOW;
    for (size_t i = 0; i < solver->contacts.count; i++) {
        uint32_t index = solver->contacts.items[i].pair;
        const Pair *pair = &world->broad_phase.pairs.items[index];
        double min_extent = scalar_min(world->bodies.items[pair->a].min_extent,
                                       world->bodies.items[pair->b].min_extent);
        deepest = scalar_max(deepest, -solver->separations.items[index] / min_extent);
    }
    return scalar_min(deepest / SHALLOW, MAX_ITERATION_SCALE);
}

void level_set_repel(LevelSet *solver) {
    contacts_iterate(solver, solver->all_contacts.items, solver->all_contacts.count,
                     (int)(ITERATIONS * iteration_scale(solver)), repel);
}
