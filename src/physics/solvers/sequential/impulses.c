// Chooses how to solve a problem: in doubles, or, if it is large, in lanes of floats.
#include "physics/solvers/sequential/direct_solve.h"
#include "physics/solvers/sequential/schedule.h"

#include <float.h>

enum { MIN_LINKS_FOR_LANES = 32, MAX_BODIES_TO_BALANCE = 4000, MAX_TURNS = 8 };

// Beyond this, a light body's share of an impulse would be lost in a float's rounding.
#define MAX_MASS_RATIO_FOR_LANES 1e5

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

bool impulses_are_shared(size_t bodies) { return bodies >= 2 * MIN_PART_BODIES; }

static double power_of_two_near(double x) {
    int exponent = 0;
    if (x > 1e-100 && x < 1e100)
        frexp(x, &exponent);
    return ldexp(1, exponent);
}

static bool run_sweeps(const ImpulseProblem *problem, Workshop *workshop, Cpu cpu) {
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
    if (problem->link_count < MIN_LINKS_FOR_LANES || most > MAX_MASS_RATIO_FOR_LANES * least) {
        schedule_in_turn(problem, workshop);
        return solve_in_doubles(problem, workshop, cpu.pool, units);
    }
    ImpulseProblem in_floats = *problem;
    in_floats.tolerance += 2 * FLT_EPSILON * fastest;
    schedule_in_lanes(problem, workshop, cpu.pool);
    return solve[cpu.isa](&in_floats, workshop, cpu.pool, units);
}

// Sweeps find which points bear, and balancing finds how much, so the two take turns.
static bool solve_in_turns(const ImpulseProblem *problem, Workshop *workshop, Cpu cpu) {
    if (vec3_is_zero(problem->fall) || problem->body_count < 2 ||
        problem->body_count > MAX_BODIES_TO_BALANCE)
        return false;
    double budget = problem->balancing_sweeps;
    int turns =
        (int)scalar_min(budget / balance_begin(problem, workshop->balance, budget), MAX_TURNS);
    ImpulseProblem trial = *problem;
    for (trial.is_trial = true; turns--; trial.cold = false) {
        balance_forces(&trial, workshop->balance);
        if (run_sweeps(&trial, workshop, cpu))
            return true;
    }
    return false;
}

bool impulses_solve(const ImpulseProblem *problem, Workshop *workshop, Cpu cpu) {
    return solve_in_turns(problem, workshop, cpu) || run_sweeps(problem, workshop, cpu);
}
