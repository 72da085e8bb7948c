// PGS iterations, accelerated by nonsmooth nonlinear conjugate gradients (NNCG).
#include "physics/constraint/pgs.h"

typedef struct {
    double energy;             // of the changes, each taken alone; twice over, J
    double max_change_squared; // the square of the greatest change of speed
} IterationResult;

static IterationResult iterate(ConstraintProblem *problem, Vec3 *deltas) {
    IterationResult progress = {0};
    ProblemBody *bodies = problem->bodies.items;
    for (size_t i = 0; i < problem->rows.count; i++) {
        ConstraintRow *row = &problem->rows.items[i];
        Vec3 velocity = row_velocity(row, bodies);
        double old = vec3_dot(row->impulse, row->normal);
        double error = vec3_dot(velocity, row->normal) - row->target_speed;
        double load = row->is_angular ? row_load(row) : 0;
        double normal = row_clamp_normal(row, old - row->normal_mass * error, load);
        if (normal == 0 && !row->is_angular && !row->limits && vec3_is_zero(row->impulse)) {
            deltas[i] = vec3_splat(0);
            continue;
        }
        velocity = vec3_add_scaled(velocity, row->normal_response, normal - old);
        Vec3 tangent =
            vec3_reject(vec3_add_scaled(row->impulse, velocity, -row->tangent_mass), row->normal);
        Vec3 impulse = vec3_add_scaled(
            vec3_clamp_length(tangent, row_tangent_limit(row, row->is_angular ? load : normal)),
            row->normal, normal);
        deltas[i] = vec3_sub(impulse, row->impulse);
        row->impulse = impulse;
        row_apply_impulse(row, bodies, deltas[i]);
        double inverse_mass = 1 / row->normal_mass;
        double energy = vec3_dot(deltas[i], deltas[i]) * inverse_mass;
        progress.energy += energy;
        progress.max_change_squared =
            scalar_max(progress.max_change_squared, energy * inverse_mass);
    }
    return progress;
}

void pgs_relax(PgsSolver *pgs, ConstraintProblem *problem, int count) {
    ARRAY_RESIZE(pgs->deltas, problem->rows.count);
    for (int i = 0; i < count; i++)
        if (iterate(problem, pgs->deltas.items).energy == 0)
            break;
}

// Goes on by a fraction of the last search direction, and adds the latest iteration's change to it.
static void extrapolate(PgsSolver *pgs, ConstraintProblem *problem, double fraction) {
    for (size_t i = 0; i < problem->rows.count; i++) {
        Vec3 extra = fraction > 0 ? vec3_scale(pgs->directions.items[i], fraction) : vec3_splat(0);
        problem->rows.items[i].impulse = vec3_add(problem->rows.items[i].impulse, extra);
        pgs->directions.items[i] = vec3_add(extra, pgs->deltas.items[i]);
    }
    for (size_t i = 0; i < problem->bodies.count; i++) {
        Twist *motion = &problem->bodies.items[i].motion;
        if (fraction > 0)
            *motion = twist_add_scaled(*motion, pgs->body_directions.items[i], fraction);
        pgs->body_directions.items[i] = twist_add_scaled(*motion, pgs->starts.items[i], -1);
    }
}

// An iteration's change serves as the gradient in Fletcher-Reeves conjugate gradients, which
// restart whenever it grows (Silcowitz-Hansen, Niebe and Erleben, 2010).
double pgs_solve(PgsSolver *pgs, ConstraintProblem *problem, double target, int max_iterations) {
    ARRAY_RESIZE(pgs->deltas, problem->rows.count);
    ARRAY_RESIZE(pgs->directions, problem->rows.count);
    ARRAY_RESIZE(pgs->starts, problem->bodies.count);
    ARRAY_RESIZE(pgs->body_directions, problem->bodies.count);
    double last_energy = 0;
    for (int done = 1;; done++) {
        for (size_t i = 0; i < problem->bodies.count; i++)
            pgs->starts.items[i] = problem->bodies.items[i].motion;
        IterationResult progress = iterate(problem, pgs->deltas.items);
        if (done >= max_iterations ||
            (progress.max_change_squared <= target * target && problem_residual(problem) <= target))
            break;
        extrapolate(pgs, problem,
                    progress.energy < last_energy ? progress.energy / last_energy : 0);
        last_energy = progress.energy;
    }
    problem_apply_impulses(problem);
    return problem_residual(problem);
}

void pgs_free(PgsSolver *pgs) {
    free(pgs->deltas.items);
    free(pgs->directions.items);
    free(pgs->starts.items);
    free(pgs->body_directions.items);
    *pgs = (PgsSolver){0};
}
