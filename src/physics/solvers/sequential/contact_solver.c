// Chooses how to solve a problem: in scalar doubles or, if it is large, in SIMD floats; and with or
// without direct solves.
#include "physics/solvers/sequential/direct_solve.h"
#include "physics/solvers/sequential/graph_coloring.h"

#include <float.h>

enum { MIN_SIMD_CONSTRAINTS = 32, MAX_DIRECT_BODIES = 4000, MAX_DIRECT_SOLVES = 8 };

// Beyond this, a light body's part of an impulse would be lost in a float's rounding.
#define MAX_SIMD_MASS_RATIO 1e5

DECLARE_KERNEL(SolveKernel, solve);
SolveKernel solve_in_doubles;

ContactWorkspace *contact_workspace_create(void) {
    ContactWorkspace *workspace = memory_new(1, sizeof *workspace);
    workspace->direct = memory_new(1, sizeof(DirectSolver));
    return workspace;
}

void contact_workspace_destroy(ContactWorkspace *workspace) {
    for (size_t i = 0; i < workspace->tasks.count; i++) {
        SolverTask *task = &workspace->tasks.items[i];
        free(task->constraints.items);
        free(task->order.items);
        free(task->colors.items);
        free(task->groups.items);
        free(task->memory.items);
    }
    free(workspace->tasks.items);
    free(workspace->used_colors.items);
    free(workspace->bodies.items);
    direct_solver_free(workspace->direct);
    free(workspace->direct);
    free(workspace);
}

bool contact_solver_is_parallel(size_t bodies) { return bodies >= 2 * MIN_PARTITION_BODIES; }

static double power_of_two_near(double x) {
    int exponent = 0;
    if (x > 1e-100 && x < 1e100)
        frexp(x, &exponent);
    return ldexp(1, exponent);
}

static bool solve_iteratively(const ContactProblem *problem, ContactWorkspace *workspace, Cpu cpu) {
    double min_inverse_mass = INFINITY, max_inverse_mass = 0, max_speed = 0;
    for (size_t i = 0; i < problem->body_count; i++) {
        const SolverBody *body = &problem->bodies[i];
        min_inverse_mass = scalar_min(min_inverse_mass, body->inverse_mass);
        max_inverse_mass = scalar_max(max_inverse_mass, body->inverse_mass);
        max_speed = scalar_max(max_speed, vec3_max_component(vec3_abs(body->start.velocity)));
    }
    // The tolerance is a small fraction of the speeds that the contacts must change.
    SolverUnits units = {power_of_two_near(1 / sqrt(min_inverse_mass * max_inverse_mass)),
                         power_of_two_near(max_speed + 1e4 * problem->tolerance)};
    if (problem->constraint_count < MIN_SIMD_CONSTRAINTS ||
        max_inverse_mass > MAX_SIMD_MASS_RATIO * min_inverse_mass) {
        schedule_serial(problem, workspace);
        return solve_in_doubles(problem, workspace, cpu.pool, units);
    }
    ContactProblem in_floats = *problem;
    in_floats.tolerance += 2 * FLT_EPSILON * max_speed;
    schedule_colored(problem, workspace, cpu.pool);
    return solve[cpu.isa](&in_floats, workspace, cpu.pool, units);
}

// Iterations find the active set, and the direct solve finds its forces, so the two alternate.
static bool solve_with_direct(const ContactProblem *problem, ContactWorkspace *workspace, Cpu cpu) {
    if (vec3_is_zero(problem->gravity_kick) || problem->body_count < 2 ||
        problem->body_count > MAX_DIRECT_BODIES)
        return false;
    double budget = problem->direct_budget;
    int rounds = (int)scalar_min(budget / direct_solver_begin(problem, workspace->direct, budget),
                                 MAX_DIRECT_SOLVES);
    ContactProblem trial = *problem;
    for (trial.is_trial = true; rounds--; trial.cold_start = false) {
        direct_solver_solve(&trial, workspace->direct);
        if (solve_iteratively(&trial, workspace, cpu))
            return true;
    }
    return false;
}

bool contact_solver_solve(const ContactProblem *problem, ContactWorkspace *workspace, Cpu cpu) {
    return solve_with_direct(problem, workspace, cpu) || solve_iteratively(problem, workspace, cpu);
}
