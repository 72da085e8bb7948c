// The final round of a step: a damped spring, with friction, at each sample that the iterations
// have left heading for a place inside. docs/physics.md derives the impulse.
#include "physics/solvers/level_set/impulse.h"

// For a point of mass m and a longest step T, the spring has k = FIRMNESS m / T^2 and c = k T.
// They do not follow the present step: a loaded spring that stiffened would leap.
#define FIRMNESS 2

// The spring parts bodies no faster than this, in sqrt(size * gravity): a hop of 5% of their size.
#define TOP_SPEED 0.3

// The same with no gravity, in sizes a second.
#define WEIGHTLESS_TOP_SPEED 0.3

// A heavy body on a light one needs many sweeps, and shows it by sinking. So they are multiplied by
// how many times the deepest overlap exceeds this share of a half thickness, up to a limit.
#define SHALLOW 0.01
#define MAX_EFFORT 30

static double top_speed(const World *world, const RigidBody *a, const RigidBody *b) {
    double size = scalar_min(a->size, b->size);
    return world->gravity > 0 ? TOP_SPEED * sqrt(size * world->gravity)
                              : WEIGHTLESS_TOP_SPEED * size;
}

// The spring is taken at the end of the step, by backward Euler, so no stiffness is unstable. A
// point's impulse depends on its neighbours', so each visit corrects it for what they have done.
static double repel(LevelSet *solver, Touch *touch) {
    const World *world = solver->world;
    const Pair *pair = &world->broad.pairs.items[touch->pair];
    const RigidBody *a = &world->bodies.items[pair->a], *b = &world->bodies.items[pair->b];
    double slop = pair_slop(a, b), step = solver->step, lag = solver->longest_step;
    double gain = FIRMNESS * step * (lag + step) / (lag * lag), change = 0;
    for (size_t i = 0; i < touch->count; i++) {
        TouchPoint *point = &solver->points.items[touch->first + i];
        double depth = -point->sample.gap - slop;
        double parting = parting_speed(touch->a->motion, touch->b->motion, &point->sample);
        if (point->repulsion == 0 && depth <= parting * step)
            continue;
        double spring = gain * point->normal_mass * (depth / (lag + step) - parting);
        double push = scalar_min((spring - point->repulsion) / (1 + gain),
                                 point->normal_mass * (top_speed(world, a, b) - parting));
        push = scalar_max(push, -point->repulsion);
        if (push == 0 && point->repulsion == 0)
            continue;
        point->repulsion += push;
        change += point_push(touch->a, touch->b, point, push);
        change += point_rub(touch->a, touch->b, point, touch->grip.friction);
    }
    return change;
}

static double effort(const LevelSet *solver) {
    const World *world = solver->world;
    double deepest = SHALLOW;
    for (size_t i = 0; i < solver->touches.count; i++) {
        uint32_t index = solver->touches.items[i].pair;
        const Pair *pair = &world->broad.pairs.items[index];
        double thickness = scalar_min(world->bodies.items[pair->a].thickness,
                                      world->bodies.items[pair->b].thickness);
        deepest = scalar_max(deepest, -solver->separations.items[index] / thickness);
    }
    return scalar_min(deepest / SHALLOW, MAX_EFFORT);
}

void level_set_repel(LevelSet *solver) {
    touches_sweep(solver, solver->every_touch.items, solver->every_touch.count,
                  (int)(solver->sweeps * effort(solver)), repel);
}
