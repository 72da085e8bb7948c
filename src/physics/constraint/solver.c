// The choice of back end.
#include "physics/constraint/workspace.h"

#include <float.h>

// Sweeps: before Newton steps are considered, and beyond the budget at most.
enum { TRIAL_SWEEPS = 24, EXTRA_SWEEPS = 500 };

// Beyond this, a light body's part of an impulse would be lost in a float's rounding.
#define MAX_SIMD_MASS_RATIO 1e5
#define MAX_ROUGH_MASS_RATIO 1e12

// Much of what an unconverged solve changes is an impact that will not come again. A pile that warm
// started from all of it would bounce.
#define UNCONVERGED_WEIGHT 0.4

DECLARE_KERNEL(SolveKernel, sweep);

SolverWorkspace *solver_workspace_create(void) { return memory_new(1, sizeof(SolverWorkspace)); }

void solver_workspace_destroy(SolverWorkspace *workspace) {
    schedule_free(&workspace->schedule);
    block_matrix_free(&workspace->matrix);
    free(workspace->bodies.items);
    free(workspace->newton_rows.items);
    free(workspace->newton_bodies.items);
    free(workspace);
}

void solver_schedule(SolverWorkspace *workspace, const ConstraintProblem *problem, Pool *pool) {
    workspace->newton_state = NEWTON_UNTRIED;
    schedule_build(&workspace->schedule, problem, pool);
}

void solver_drop_links(SolverWorkspace *workspace, const ConstraintProblem *problem, Pool *pool) {
    schedule_drop_links(&workspace->schedule, problem, pool);
}

bool solver_refused_newton(const SolverWorkspace *workspace) {
    return workspace->newton_state == NEWTON_TOO_COSTLY;
}

// An even one, so that its square root is exact.
static double power_of_two_near(double x) {
    int exponent = 0;
    if (x > 1e-100 && x < 1e100)
        frexp(x, &exponent);
    return ldexp(1, exponent & ~1);
}

// Returns whether floats will do.
static bool scale_for_floats(SolveJob *job) {
    const ConstraintProblem *problem = job->problem;
    double min_inverse_mass = INFINITY, max_inverse_mass = 0, max_speed = 0;
    for (size_t i = 0; i < problem->bodies.count; i++) {
        const SolverBody *body = &problem->bodies.items[i];
        min_inverse_mass = scalar_min(min_inverse_mass, body->inverse_mass);
        max_inverse_mass = scalar_max(max_inverse_mass, body->inverse_mass);
        max_speed = scalar_max(max_speed, vec3_max_component(vec3_abs(body->start.velocity)));
    }
    // The tolerance is a small fraction of the speeds that the constraints must change.
    job->units = (SolverUnits){power_of_two_near(1 / sqrt(min_inverse_mass * max_inverse_mass)),
                               power_of_two_near(max_speed + 1e4 * job->budget.tolerance)};
    job->budget.tolerance += 2 * FLT_EPSILON * max_speed;
    return max_inverse_mass <=
           (job->budget.in_floats ? MAX_ROUGH_MASS_RATIO : MAX_SIMD_MASS_RATIO) * min_inverse_mass;
}

SolveResult solver_solve(SolverWorkspace *workspace, const ConstraintProblem *problem,
                         SolveBudget budget, Cpu cpu) {
    SolveJob job = {workspace, problem, budget, cpu.pool, {1, 1}, budget.iterations + EXTRA_SWEEPS,
                    1};
    SolveJob in_floats = job;
    bool tries_newton = budget.newton_products > 0 && !solver_refused_newton(workspace);
    if (budget.in_doubles || !workspace->schedule.is_colored || !scale_for_floats(&in_floats))
        return newton_solve(&job);
    if (tries_newton) {
        SolveJob trial = in_floats;
        trial.max_sweeps = TRIAL_SWEEPS;
        SolveResult result = sweep[cpu.isa](&trial);
        if (result.converged)
            return result;
        SolveJob rest = job;
        rest.budget.iterations = 1;
        if (newton_prepare(&rest))
            return newton_solve(&rest);
    }
    in_floats.unconverged_weight = problem->kind == SOLVE_IMPACT ? 1 : UNCONVERGED_WEIGHT;
    return sweep[cpu.isa](&in_floats);
}
