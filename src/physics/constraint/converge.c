#include "physics/constraint/converge.h"

// Sweeps at the start, after a round that fails, and in a run when Newton steps are too dear.
enum { FIRST_SWEEPS = 50, RECOVERY_SWEEPS = 20, LONG_SWEEPS = 300 };

// At its wider tolerance a tall wall would shiver. So a large island spends a few sweeps on doing
// better, and Newton steps too if they need few products and its speed is near the least.
enum { SPARE_SWEEPS = 8, SPARE_PRODUCTS = 25, CALM_SPEEDS = 4 };

// So would a stack at a crowd's tolerance, and its Newton steps need very few products.
enum { STACK_PRODUCTS = 3 };

// The work allowed for reaching the tolerance and for going beyond it, in Newton steps.
enum {
    MAX_STEPS = 2000,
    MAX_QUICK_STEPS = 200,
    FEW_STEPS = 24,
    MAX_FINE_STEPS = 60,
    STEPS_A_RUN = 100
};

// Block products for each row: a Newton step that needs more costs as much as hundreds of sweeps.
#define MAX_PRODUCTS 150

// Stiffer springs gain more in a round, but make it harder. So they stiffen after each easy round,
// and soften after each that fails.
#define FIRST_STIFFNESS 100
#define JOINED_STIFFNESS 1e5
#define MAX_STIFFNESS 1e8
#define STIFFENING 4
#define SOFTENING 0.3

// A quick solve that is proving hard may stop at this many times the least speed.
#define ROUGH_SHARE_OF_MIN 2

// A round need only be solved to this share of the residual that it starts with.
#define ROUND_ACCURACY 0.2

typedef struct {
    double tolerance, goal, residual; // m/s
    double rough; // what will do after a few Newton steps, m/s; 0 unless the solve must be quick
    int most_steps;
    bool is_joined; // most of its rows are joints', which sweeps are slow on and Newton steps quick
} Standing;

static void save_impulses(const Problem *problem, Vec3 *impulses) {
    for (size_t i = 0; i < problem->rows.count; i++)
        impulses[i] = problem->rows.items[i].impulse;
}

static void restore_impulses(Problem *problem, const Vec3 *impulses) {
    for (size_t i = 0; i < problem->rows.count; i++)
        problem->rows.items[i].impulse = impulses[i];
    problem_apply_impulses(problem);
}

static void keep_if_best(Convergence *convergence, const Problem *problem, double residual,
                         Standing *standing) {
    if (residual < standing->residual) {
        standing->residual = residual;
        save_impulses(problem, convergence->best.items);
    }
}

static void solve_by_rounds(Convergence *convergence, Problem *problem, Standing *standing) {
    double stiffness = standing->is_joined ? JOINED_STIFFNESS : FIRST_STIFFNESS,
           residual = standing->residual;
    for (int work = 0; standing->residual > standing->goal;) {
        if (work >= standing->most_steps ||
            (standing->residual <= standing->rough && work >= FEW_STEPS) ||
            (standing->residual <= standing->tolerance && work >= MAX_FINE_STEPS))
            return;
        save_impulses(problem, convergence->last.items);
        double before = residual;
        int steps = newton_round(&convergence->newton, problem, stiffness, ROUND_ACCURACY * before);
        residual = problem_residual(problem);
        work += steps + 1;
        if (steps == NEWTON_MAX_STEPS || isinf(residual)) {
            stiffness = scalar_max(stiffness * SOFTENING, 1);
            if (residual > before)
                restore_impulses(problem, convergence->last.items);
            residual = sweeps_solve(&convergence->sweeps, problem, standing->goal, RECOVERY_SWEEPS);
        } else if (steps < NEWTON_MAX_STEPS / 2) {
            stiffness = scalar_min(stiffness * STIFFENING, MAX_STIFFNESS);
        }
        keep_if_best(convergence, problem, residual, standing);
    }
}

static void solve_by_sweeps(Convergence *convergence, Problem *problem, Standing *standing) {
    for (int run = 0;
         run * STEPS_A_RUN < standing->most_steps && standing->residual > standing->tolerance;
         run++)
        keep_if_best(convergence, problem,
                     sweeps_solve(&convergence->sweeps, problem, standing->tolerance, LONG_SWEEPS),
                     standing);
}

static void sweep_toward_goal(Convergence *convergence, Problem *problem, Standing *standing,
                              int most) {
    if (standing->residual > standing->goal)
        standing->residual = sweeps_solve(&convergence->sweeps, problem, standing->goal, most);
}

static bool plan_newton(Convergence *convergence, const Problem *problem, double products_a_row) {
    return newton_plan(&convergence->newton, problem, products_a_row * (double)problem->rows.count);
}

static bool is_mostly_joints(const Problem *problem) {
    size_t joints = 0;
    for (size_t i = 0; i < problem->rows.count; i++)
        joints += problem->rows.items[i].bounds != NULL;
    return 2 * joints > problem->rows.count;
}

// A chain is left out: Newton steps solve it exactly, and cheaply.
static bool is_crowd(const Problem *problem, bool is_joined) {
    size_t rows = problem->rows.count;
    return rows > CROWD_ROWS && !(is_joined && rows <= 2 * problem->bodies.count);
}

// Most solves need no more than this.
static Standing begin_with_sweeps(Convergence *convergence, Problem *problem, Accuracy accuracy) {
    double speed = scalar_max(problem_speed(problem), accuracy.least_speed);
    bool large = problem->bodies.count - 1 > LARGE_ISLAND;
    Standing standing = {.tolerance = (large ? LARGE_TOLERANCE : TOLERANCE) * speed,
                         .goal = (accuracy.fine && !large ? FINE_TOLERANCE : TOLERANCE) * speed,
                         .residual = problem_residual(problem),
                         .rough = accuracy.is_quick ? ROUGH_SHARE_OF_MIN * accuracy.least_speed : 0,
                         .most_steps = accuracy.is_quick ? MAX_QUICK_STEPS : MAX_STEPS,
                         .is_joined = is_mostly_joints(problem)};
    if (accuracy.is_quick && is_crowd(problem, standing.is_joined)) {
        sweep_toward_goal(convergence, problem, &standing, SPARE_SWEEPS);
        if (standing.residual <= standing.goal ||
            (speed <= CALM_SPEEDS * accuracy.least_speed &&
             plan_newton(convergence, problem, STACK_PRODUCTS)))
            return standing;
        double enough =
            scalar_min(CROWD_TOLERANCE * speed, CROWD_SHARE_OF_MIN * accuracy.least_speed);
        enough = scalar_max(enough, CRASH_TOLERANCE * speed);
        standing.goal = standing.tolerance = scalar_max(standing.tolerance, enough);
        standing.rough = scalar_max(standing.rough, LARGE_TOLERANCE * speed);
        sweep_toward_goal(convergence, problem, &standing, large ? LONG_SWEEPS : 2 * FIRST_SWEEPS);
        return standing;
    }
    sweep_toward_goal(convergence, problem, &standing,
                      large || standing.is_joined ? SPARE_SWEEPS : FIRST_SWEEPS);
    if (!large || standing.residual <= standing.goal)
        return standing;
    if (speed > CALM_SPEEDS * accuracy.least_speed ||
        !plan_newton(convergence, problem, SPARE_PRODUCTS)) {
        standing.goal = standing.tolerance;
        sweep_toward_goal(convergence, problem, &standing, LONG_SWEEPS);
    }
    return standing;
}

double converge(Convergence *convergence, Problem *problem, Accuracy accuracy) {
    Standing standing = begin_with_sweeps(convergence, problem, accuracy);
    if (standing.residual <= standing.goal)
        return 0;
    ARRAY_RESIZE(convergence->best, problem->rows.count);
    ARRAY_RESIZE(convergence->last, problem->rows.count);
    save_impulses(problem, convergence->best.items);
    if (plan_newton(convergence, problem, MAX_PRODUCTS))
        solve_by_rounds(convergence, problem, &standing);
    else
        solve_by_sweeps(convergence, problem, &standing);
    restore_impulses(problem, convergence->best.items);
    return standing.residual <= standing.tolerance ? 0 : standing.residual;
}

void convergence_free(Convergence *convergence) {
    sweeps_free(&convergence->sweeps);
    newton_free(&convergence->newton);
    free(convergence->best.items);
    free(convergence->last.items);
    *convergence = (Convergence){0};
}
