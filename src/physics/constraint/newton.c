// The back end in doubles: PGS sweeps, and then an augmented Lagrangian (method of multipliers)
// with a semismooth Newton method inside.
//
// A round puts a stiff penalty spring in each row, preloaded with the row's impulse and clamped to
// the row's limits, and finds the velocities at which the springs balance the bodies' inertia.
// Their impulses there are the next estimate of the multipliers. A Newton step takes in the whole
// island, so stack height and mass ratios hardly slow it.
#include "physics/constraint/kernels/pgs.h"
#include "physics/constraint/penalty.h"

enum { MAX_BODIES = 4096, MAX_ROUND_STEPS = 12, MAX_LINE_SEARCH_STEPS = 30 };

// Sweeps: before the first round, and after one that fails.
enum { FIRST_SWEEPS = 40, RECOVERY_SWEEPS = 20 };

// Stiffer penalties gain more in a round, but make it harder. So they stiffen after each easy
// round, and soften after each that fails.
#define FIRST_STIFFNESS 1e2
#define JOINT_STIFFNESS 1e5
#define NEAR_STIFFNESS 1e7 // at the tolerance, where few rows will change state
#define MAX_STIFFNESS 1e10
#define STIFFENING 10
#define SOFTENING 0.1

// A failure is put down to friction if the solve began within this multiple of its limit.
#define SMALL_START 10

// A round is solved to this fraction of the residual that it starts with, and a line search to this
// fraction of its first slope.
#define ROUND_TOLERANCE 0.2
#define LINE_SEARCH_TOLERANCE 0.02

typedef struct {
    Pgs pgs;
    size_t body_count, row_count;
    BlockMatrix *matrix;
    double stiffness;
    double *penalties, *steps, *best, *last; // by row; the last two are impulses
    Vec6 *residuals, *direction;             // by body
} Newton;

// `first` is the index of the batch's first row.
#define FOR_ALL_BATCHES(newton)                                                                    \
    for (size_t task = 0, first = 0; task < schedule_task_count((newton)->pgs.schedule); task++)   \
        for (Batch *batch = (newton)->pgs.schedule->tasks.items[task].batches; batch;              \
             first += (size_t)batch->row_count, batch = batch->next)

#define FOR_EACH_ROW(k) for (size_t k = 0; (k) < (size_t)batch->row_count; (k)++)

bool newton_prepare(const SolveJob *job) {
    SolverWorkspace *workspace = job->workspace;
    const ConstraintProblem *problem = job->problem;
    if (workspace->newton_state != NEWTON_UNTRIED)
        return workspace->newton_state == NEWTON_READY;
    workspace->newton_state = NEWTON_TOO_COSTLY;
    if (problem->bodies.count > MAX_BODIES)
        return false;
    block_matrix_reset(&workspace->matrix, problem->bodies.count);
    for (size_t i = 0; i < problem->links.count; i++) {
        const ConstraintLink *link = &problem->links.items[i];
        if (link->a != FIXED_SLOT && link->b != FIXED_SLOT)
            block_matrix_add_edge(&workspace->matrix, link->a, link->b);
    }
    if (block_matrix_analyze(&workspace->matrix,
                             job->budget.newton_products * (double)problem->links.count))
        workspace->newton_state = NEWTON_READY;
    return workspace->newton_state == NEWTON_READY;
}

static void set_motion(PackedBody *body, Twist motion) {
    memcpy(body->velocity, &motion.velocity, sizeof body->velocity);
    memcpy(body->spin, &motion.spin, sizeof body->spin);
}

static Twist twist_from_vector(const Vec6 *vector) {
    const double *at = vector->at;
    return (Twist){{at[0], at[1], at[2]}, {at[3], at[4], at[5]}};
}

static void set_penalties(Newton *newton, double stiffness) {
    newton->stiffness = stiffness;
    FOR_ALL_BATCHES(newton) {
        double speeds[MAX_ROWS];
        batch_speeds(batch, newton->pgs.now, speeds);
        FOR_EACH_ROW(k) {
            const Row *row = &batch->rows[k];
            newton->penalties[first + k] =
                row->impulse + stiffness * row->mass * (row->target - speeds[k]);
        }
    }
}

// A row meets its conditions exactly when a step against its velocity, projected onto the limits,
// leaves its impulse unchanged (Alart and Curnier, 1991). Returns the worst, m/s.
static double row_residual(Newton *newton) {
    set_penalties(newton, 1);
    double worst = 0, sum = 0;
    FOR_ALL_BATCHES(newton) {
        double impulses[MAX_ROWS];
        penalties_project(batch, newton->penalties + first, impulses);
        FOR_EACH_ROW(k) {
            double error = fabs(impulses[k] - batch->rows[k].impulse) * batch->rows[k].response;
            worst = scalar_max(worst, error);
            sum += error;
        }
    }
    return isnan(sum) ? INFINITY : worst;
}

// The penalties' impulses less the change of momentum. Returns the worst, as a speed.
static double body_residual(Newton *newton) {
    const PackedBody *bodies = newton->pgs.now;
    for (size_t i = 0; i < newton->body_count; i++) {
        Twist change = twist_add_scaled((Twist){0}, packed_change(&newton->pgs, i), -1);
        memcpy(&newton->residuals[i], &change, sizeof change);
    }
    FOR_ALL_BATCHES(newton) {
        double impulses[MAX_ROWS];
        penalties_project(batch, newton->penalties + first, impulses);
        batch_add_impulses(batch, bodies, newton->body_count, impulses, newton->residuals);
    }
    double worst = 0;
    for (size_t i = 0; i < newton->body_count; i++) {
        Twist residual = twist_from_vector(&newton->residuals[i]);
        worst =
            scalar_max(worst, twist_dot(residual, residual) * bodies[i].scale * bodies[i].scale);
    }
    return sqrt(worst);
}

static bool find_direction(Newton *newton) {
    const Pgs *pgs = &newton->pgs;
    block_matrix_zero(newton->matrix);
    for (uint32_t i = 0; i < newton->body_count; i++) {
        Mat6 *block = block_matrix_at(newton->matrix, i, i);
        for (int k = 0; k < BLOCK_DIM; k++)
            block->at[k][k] = 1;
        newton->direction[i] = newton->residuals[i];
    }
    FOR_ALL_BATCHES(newton) {
        penalties_add_to_matrix(batch, pgs->now, newton->penalties + first, newton->stiffness,
                                newton->matrix);
    }
    if (!block_matrix_factor(newton->matrix))
        return false;
    block_matrix_solve(newton->matrix, newton->direction);
    // The sweeps' `previous` bodies are free meanwhile.
    memcpy(pgs->previous, pgs->now, (size_t)(pgs->start - pgs->now) * sizeof(PackedBody));
    for (size_t i = 0; i < newton->body_count; i++)
        set_motion(&pgs->previous[i], twist_from_vector(&newton->direction[i]));
    FOR_ALL_BATCHES(newton) {
        batch_speeds(batch, pgs->previous, newton->steps + first);
        FOR_EACH_ROW(k) { newton->steps[first + k] *= -newton->stiffness * batch->rows[k].mass; }
    }
    return true;
}

// The penalties' part of the slope, a fraction of the way along the step.
static double penalty_slope(const Newton *newton, double fraction) {
    double slope = 0;
    FOR_ALL_BATCHES(newton) {
        double penalties[MAX_ROWS], impulses[MAX_ROWS];
        const double *steps = newton->steps + first;
        FOR_EACH_ROW(k) { penalties[k] = newton->penalties[first + k] + fraction * steps[k]; }
        penalties_project(batch, penalties, impulses);
        FOR_EACH_ROW(k) { slope += impulses[k] * steps[k] * batch->rows[k].response; }
    }
    return slope / newton->stiffness;
}

// The slope is minus the residuals' work along the step. With no friction it is that of a convex
// function, whose minimum is where the slope is zero. This finds that fraction of the step by the
// Illinois method: false position, halving the end that stays put so that it cannot stall.
static double line_search(const Newton *newton) {
    double first = 0, curvature = 0;
    for (size_t i = 0; i < newton->body_count; i++) {
        Twist step = twist_from_vector(&newton->direction[i]);
        first -= twist_dot(step, twist_from_vector(&newton->residuals[i]));
        curvature += twist_dot(step, step);
    }
    double offset = first - penalty_slope(newton, 0);
    double fractions[2] = {0, 1}, slopes[2] = {first, 0}, fraction = 1;
    for (int i = 0, last_end = 1; i < MAX_LINE_SEARCH_STEPS && first < 0; i++) {
        double slope = offset + fraction * curvature + penalty_slope(newton, fraction);
        if (fabs(slope) <= -LINE_SEARCH_TOLERANCE * first || (i == 0 && slope < 0))
            break;
        int end = slope > 0;
        if (i > 0 && end == last_end)
            slopes[!end] /= 2;
        fractions[end] = fraction;
        slopes[end] = slope;
        last_end = end;
        fraction =
            fractions[0] + (fractions[1] - fractions[0]) * slopes[0] / (slopes[0] - slopes[1]);
    }
    return fraction;
}

static void save_impulses(const Newton *newton, double *impulses) {
    FOR_ALL_BATCHES(newton) {
        FOR_EACH_ROW(k) { impulses[first + k] = batch->rows[k].impulse; }
    }
}

// And the velocities that they give.
static void set_impulses(const Newton *newton, const double *impulses) {
    memcpy(newton->pgs.now, newton->pgs.start, newton->body_count * sizeof(PackedBody));
    FOR_ALL_BATCHES(newton) {
        FOR_EACH_ROW(k) { batch->rows[k].impulse = impulses[first + k]; }
        batch_warm_start(batch, newton->pgs.now);
    }
}

// Returns the number of steps, which is MAX_ROUND_STEPS if it failed.
static int newton_round(Newton *newton, double stiffness, double tolerance) {
    set_penalties(newton, stiffness);
    int steps = 0;
    for (; steps < MAX_ROUND_STEPS && body_residual(newton) > tolerance; steps++) {
        if (!find_direction(newton))
            return MAX_ROUND_STEPS;
        double fraction = line_search(newton);
        for (size_t i = 0; i < newton->body_count; i++) {
            PackedBody *body = &newton->pgs.now[i];
            set_motion(body, twist_add_scaled(packed_motion(body),
                                              twist_from_vector(&newton->direction[i]), fraction));
        }
        for (size_t i = 0; i < newton->row_count; i++)
            newton->penalties[i] += fraction * newton->steps[i];
    }
    FOR_ALL_BATCHES(newton) {
        penalties_project(batch, newton->penalties + first, newton->steps + first);
    }
    set_impulses(newton, newton->steps);
    return steps;
}

// Returns the first stiffness. Joints are linear, so they can take a high one.
static double newton_begin(Newton *newton) {
    const SolveJob *job = newton->pgs.job;
    SolverWorkspace *workspace = job->workspace;
    size_t joints = 0, rows = 0, bodies = job->problem->bodies.count;
    FOR_ALL_BATCHES(newton) {
        rows = first + (size_t)batch->row_count;
        joints += batch->limits && batch->friction == 0;
    }
    double *by_row = ARRAY_RESERVE(workspace->newton_rows, 4 * rows);
    Vec6 *by_body = ARRAY_RESERVE(workspace->newton_bodies, 2 * bodies);
    *newton = (Newton){newton->pgs,
                       bodies,
                       rows,
                       &workspace->matrix,
                       1,
                       by_row,
                       by_row + rows,
                       by_row + 2 * rows,
                       by_row + 3 * rows,
                       by_body,
                       by_body + bodies};
    return 2 * joints > job->problem->links.count ? JOINT_STIFFNESS : FIRST_STIFFNESS;
}

// Returns the residual.
static double newton_iterate(Newton *newton) {
    const SolveBudget *budget = &newton->pgs.job->budget;
    double stiffness = newton_begin(newton), best = row_residual(newton), residual = best,
           first = best;
    save_impulses(newton, newton->best);
    bool is_mostly_joints = stiffness >= JOINT_STIFFNESS;
    double nearness = budget->tolerance / best;
    stiffness = scalar_clamp(NEAR_STIFFNESS * nearness * nearness, stiffness, NEAR_STIFFNESS);
    for (int work = 0; best > budget->polish * budget->tolerance;) {
        if (work >= (best <= budget->max_residual ? 1 : 8) * budget->newton_steps) {
            // Friction that keeps changing state defeats it, and will in the next steps too.
            if (!is_mostly_joints && best > budget->tolerance &&
                first <= SMALL_START * budget->max_residual)
                newton->pgs.job->workspace->newton_state = NEWTON_TOO_COSTLY;
            break;
        }
        save_impulses(newton, newton->last);
        double before = residual;
        int steps = newton_round(newton, stiffness, ROUND_TOLERANCE * before);
        residual = row_residual(newton);
        work += steps + 1;
        if (steps == MAX_ROUND_STEPS || isinf(residual)) {
            stiffness = scalar_max(stiffness * SOFTENING, 1);
            if (residual > before)
                set_impulses(newton, newton->last);
            pgs_iterate(&newton->pgs, RECOVERY_SWEEPS);
            residual = row_residual(newton);
        } else if (steps < MAX_ROUND_STEPS / 2) {
            stiffness = scalar_min(stiffness * STIFFENING, MAX_STIFFNESS);
        }
        if (residual < best) {
            best = residual;
            save_impulses(newton, newton->best);
        }
    }
    if (residual > best)
        set_impulses(newton, newton->best);
    return best;
}

SolveResult newton_solve(const SolveJob *job) {
    Newton newton;
    pgs_begin(&newton.pgs, job);
    bool may_step = job->budget.newton_products > 0 && !solver_refused_newton(job->workspace);
    int first_sweeps =
        job->budget.iterations < FIRST_SWEEPS ? job->budget.iterations : FIRST_SWEEPS;
    double residual = pgs_iterate(&newton.pgs, may_step ? first_sweeps : job->max_sweeps);
    if (may_step && residual > job->budget.tolerance)
        residual = newton_prepare(job) ? newton_iterate(&newton)
                                       : pgs_iterate(&newton.pgs, job->max_sweeps);
    return pgs_finish(&newton.pgs, residual);
}
