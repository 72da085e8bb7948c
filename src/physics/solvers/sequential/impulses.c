// Chooses how to solve a problem: in doubles, or, if it is large, in lanes of floats.
#include "physics/solvers/sequential/direct_solve.h"
#include "physics/solvers/sequential/schedule.h"

#include <float.h>

enum { LEAST_LINKS_FOR_LANES = 32, MOST_BODIES_TO_BALANCE = 4000, MOST_TURNS = 8 };

// Beyond this, a light body's share of an impulse would be lost in a float's rounding.
#define MOST_MASS_RATIO_FOR_LANES 1e5

KERNEL_BUILDS(SolveKernel, solve);
SolveKernel solve_in_doubles;

Workshop *workshop_create(void) {
    Workshop *workshop = memory_new(1, sizeof *workshop);
    workshop->balance = memory_new(1, sizeof(Balance));
    return workshop;
}

void workshop_destroy(Workshop *workshop) {
    for (size_t i = 0; i < workshop->tasks.count; i++) {
        Task *task = &workshop->tasks.items[i];
        free(task->links.items);
        free(task->order.items);
        free(task->colours.items);
        free(task->groups.items);
        free(task->memory.items);
    }
    free(workshop->tasks.items);
    free(workshop->colours_taken.items);
    free(workshop->bodies.items);
    balance_free(workshop->balance);
    free(workshop->balance);
    free(workshop);
}

bool impulses_are_shared(size_t bodies) { return bodies >= 2 * LEAST_PART_BODIES; }

static double power_of_two_near(double x) {
    int exponent = 0;
    if (x > 1e-100 && x < 1e100)
        frexp(x, &exponent);
    return ldexp(1, exponent);
}

static bool run_sweeps(const ImpulseProblem *problem, Workshop *workshop, Machine machine) {
    double least = INFINITY, most = 0, fastest = 0;
    for (size_t i = 0; i < problem->body_count; i++) {
        const ImpulseBody *body = &problem->bodies[i];
        least = scalar_min(least, body->inverse_mass);
        most = scalar_max(most, body->inverse_mass);
        fastest = scalar_max(fastest, vec3_greatest(vec3_abs(body->start.velocity)));
    }
    // The tolerance is a small share of the speeds that the contacts must change.
    Units units = {power_of_two_near(1 / sqrt(least * most)),
                   power_of_two_near(fastest + 1e4 * problem->tolerance)};
    if (problem->link_count < LEAST_LINKS_FOR_LANES || most > MOST_MASS_RATIO_FOR_LANES * least) {
        schedule_in_turn(problem, workshop);
        return solve_in_doubles(problem, workshop, machine.pool, units);
    }
    ImpulseProblem in_floats = *problem;
    in_floats.tolerance += 2 * FLT_EPSILON * fastest;
    schedule_in_lanes(problem, workshop, machine.pool);
    return solve[machine.isa](&in_floats, workshop, machine.pool, units);
}

// Sweeps find which points bear, and balancing finds how much, so the two take turns.
static bool solve_in_turns(const ImpulseProblem *problem, Workshop *workshop, Machine machine) {
    if (vec3_is_zero(problem->fall) || problem->body_count < 2 ||
        problem->body_count > MOST_BODIES_TO_BALANCE)
        return false;
    double budget = problem->balancing_sweeps;
    int turns =
        (int)scalar_min(budget / balance_begin(problem, workshop->balance, budget), MOST_TURNS);
    ImpulseProblem trial = *problem;
    for (trial.is_trial = true; turns--; trial.cold = false) {
        balance_forces(&trial, workshop->balance);
        if (run_sweeps(&trial, workshop, machine))
            return true;
    }
    return false;
}

bool impulses_solve(const ImpulseProblem *problem, Workshop *workshop, Machine machine) {
    return solve_in_turns(problem, workshop, machine) || run_sweeps(problem, workshop, machine);
}
