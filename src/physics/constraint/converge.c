// The strategy: PGS first, then augmented Lagrangian rounds if the matrix is cheap to factor.
#include "physics/constraint/converge.h"

// PGS iterations at the start, after a round that fails, and in a run when Newton steps cost too
// much.
enum { FIRST_ITERATIONS = 50, RECOVERY_ITERATIONS = 20, LONG_ITERATIONS = 300 };

// At its wider tolerance a tall wall would jitter. So a large island spends a few iterations on
// doing better, and Newton steps too if they need few products and its speed is near `min_speed`.
enum { SPARE_ITERATIONS = 8, SPARE_PRODUCTS = 25, MAX_QUIET_SPEEDS = 4 };

// So would a stack at a pile's tolerance, and its Newton steps need very few products.
enum { STACK_PRODUCTS = 3 };

// The work allowed for reaching the tolerance and for going beyond it, in Newton steps.
enum {
    MAX_STEPS = 2000,
    MAX_QUICK_STEPS = 200,
    FEW_STEPS = 24,
    MAX_FINE_STEPS = 60,
    STEPS_PER_RUN = 100
};

// Mat6 products per row: a Newton step that needs more costs as much as hundreds of iterations.
#define MAX_PRODUCTS 150

// Stiffer penalties gain more in a round, but make it harder. So they stiffen after each easy
// round, and soften after each that fails.
#define FIRST_STIFFNESS 100
#define JOINT_STIFFNESS 1e5
#define MAX_STIFFNESS 1e8
#define STIFFENING 4
#define SOFTENING 0.3

// A quick solve that is proving hard may stop at this many times `min_speed`.
#define ROUGH_FRACTION_OF_MIN 2

// A round need only be solved to this fraction of the residual that it starts with.
#define ROUND_TOLERANCE 0.2

typedef struct {
    double tolerance, target, residual; // m/s
    double rough; // accepted after a few Newton steps, m/s; 0 unless the solve must be quick
    int max_steps;
    bool mostly_joints; // PGS is slow on joints' rows, and Newton steps are quick
} SolveStatus;

static void save_impulses(const ConstraintProblem *problem, Vec3 *impulses) {
    for (size_t i = 0; i < problem->rows.count; i++)
        impulses[i] = problem->rows.items[i].impulse;
}

static void restore_impulses(ConstraintProblem *problem, const Vec3 *impulses) {
    for (size_t i = 0; i < problem->rows.count; i++)
        problem->rows.items[i].impulse = impulses[i];
    problem_apply_impulses(problem);
}

static void keep_if_best(ConvergenceWorkspace *workspace, const ConstraintProblem *problem,
                         double residual, SolveStatus *status) {
    if (residual < status->residual) {
        status->residual = residual;
        save_impulses(problem, workspace->best.items);
    }
}

static void solve_by_newton(ConvergenceWorkspace *workspace, ConstraintProblem *problem,
                            SolveStatus *status) {
    double stiffness = status->mostly_joints ? JOINT_STIFFNESS : FIRST_STIFFNESS,
           residual = status->residual;
    for (int work = 0; status->residual > status->target;) {
        if (work >= status->max_steps || (status->residual <= status->rough && work >= FEW_STEPS) ||
            (status->residual <= status->tolerance && work >= MAX_FINE_STEPS))
            return;
        save_impulses(problem, workspace->last.items);
        double before = residual;
        int steps = newton_round(&workspace->newton, problem, stiffness, ROUND_TOLERANCE * before);
        residual = problem_residual(problem);
        work += steps + 1;
        if (steps == NEWTON_MAX_STEPS || isinf(residual)) {
            stiffness = scalar_max(stiffness * SOFTENING, 1);
            if (residual > before)
                restore_impulses(problem, workspace->last.items);
            residual = pgs_solve(&workspace->pgs, problem, status->target, RECOVERY_ITERATIONS);
        } else if (steps < NEWTON_MAX_STEPS / 2) {
            stiffness = scalar_min(stiffness * STIFFENING, MAX_STIFFNESS);
        }
        keep_if_best(workspace, problem, residual, status);
    }
}

static void solve_by_pgs(ConvergenceWorkspace *workspace, ConstraintProblem *problem,
                         SolveStatus *status) {
    for (int run = 0;
         run * STEPS_PER_RUN < status->max_steps && status->residual > status->tolerance; run++)
        keep_if_best(workspace, problem,
                     pgs_solve(&workspace->pgs, problem, status->tolerance, LONG_ITERATIONS),
                     status);
}

static void iterate_to_target(ConvergenceWorkspace *workspace, ConstraintProblem *problem,
                              SolveStatus *status, int max_iterations) {
    if (status->residual > status->target)
        status->residual = pgs_solve(&workspace->pgs, problem, status->target, max_iterations);
}

static bool analyze_newton(ConvergenceWorkspace *workspace, const ConstraintProblem *problem,
                           double products_per_row) {
    return newton_analyze(&workspace->newton, problem,
                          products_per_row * (double)problem->rows.count);
}

static bool is_mostly_joints(const ConstraintProblem *problem) {
    size_t joints = 0;
    for (size_t i = 0; i < problem->rows.count; i++)
        joints += problem->rows.items[i].limits != NULL;
    return 2 * joints > problem->rows.count;
}

// A chain is left out: Newton steps solve it exactly, and cheaply.
static bool is_pile(const ConstraintProblem *problem, bool mostly_joints) {
    size_t rows = problem->rows.count;
    return rows > PILE_ROWS && !(mostly_joints && rows <= 2 * problem->bodies.count);
}

// Most solves need no more than this.
static SolveStatus begin_with_pgs(ConvergenceWorkspace *workspace, ConstraintProblem *problem,
                                  SolveAccuracy accuracy) {
    double speed = scalar_max(problem_speed(problem), accuracy.min_speed);
    bool large = problem->bodies.count - 1 > LARGE_ISLAND;
    SolveStatus status = {.tolerance = (large ? LARGE_TOLERANCE : TOLERANCE) * speed,
                          .target = (accuracy.fine && !large ? FINE_TOLERANCE : TOLERANCE) * speed,
                          .residual = problem_residual(problem),
                          .rough =
                              accuracy.is_quick ? ROUGH_FRACTION_OF_MIN * accuracy.min_speed : 0,
                          .max_steps = accuracy.is_quick ? MAX_QUICK_STEPS : MAX_STEPS,
                          .mostly_joints = is_mostly_joints(problem)};
    if (accuracy.is_quick && is_pile(problem, status.mostly_joints)) {
        iterate_to_target(workspace, problem, &status, SPARE_ITERATIONS);
        if (status.residual <= status.target ||
            (speed <= MAX_QUIET_SPEEDS * accuracy.min_speed &&
             analyze_newton(workspace, problem, STACK_PRODUCTS)))
            return status;
        double tolerance =
            scalar_min(PILE_TOLERANCE * speed, PILE_FRACTION_OF_MIN * accuracy.min_speed);
        tolerance = scalar_max(tolerance, CRASH_TOLERANCE * speed);
        status.target = status.tolerance = scalar_max(status.tolerance, tolerance);
        status.rough = scalar_max(status.rough, LARGE_TOLERANCE * speed);
        iterate_to_target(workspace, problem, &status,
                          large ? LONG_ITERATIONS : 2 * FIRST_ITERATIONS);
        return status;
    }
    iterate_to_target(workspace, problem, &status,
                      large || status.mostly_joints ? SPARE_ITERATIONS : FIRST_ITERATIONS);
    if (!large || status.residual <= status.target)
        return status;
    if (speed > MAX_QUIET_SPEEDS * accuracy.min_speed ||
        !analyze_newton(workspace, problem, SPARE_PRODUCTS)) {
        status.target = status.tolerance;
        iterate_to_target(workspace, problem, &status, LONG_ITERATIONS);
    }
    return status;
}

double converge(ConvergenceWorkspace *workspace, ConstraintProblem *problem,
                SolveAccuracy accuracy) {
    SolveStatus status = begin_with_pgs(workspace, problem, accuracy);
    if (status.residual <= status.target)
        return 0;
    ARRAY_RESIZE(workspace->best, problem->rows.count);
    ARRAY_RESIZE(workspace->last, problem->rows.count);
    save_impulses(problem, workspace->best.items);
    if (analyze_newton(workspace, problem, MAX_PRODUCTS))
        solve_by_newton(workspace, problem, &status);
    else
        solve_by_pgs(workspace, problem, &status);
    restore_impulses(problem, workspace->best.items);
    return status.residual <= status.tolerance ? 0 : status.residual;
}

void convergence_workspace_free(ConvergenceWorkspace *workspace) {
    pgs_free(&workspace->pgs);
    newton_free(&workspace->newton);
    free(workspace->best.items);
    free(workspace->last.items);
    *workspace = (ConvergenceWorkspace){0};
}
