// Newton steps on the augmented Lagrangian: a sparse block factorisation, and a line search.
#include "physics/constraint/newton.h"

enum { MAX_LINE_SEARCH_STEPS = 30, MAX_BODIES = 4096 };

// A line search ends when the slope is this fraction of what it was.
#define LINE_SEARCH_TOLERANCE 0.02

// The matrix leaves out body 0, so body i is node i - 1.
bool newton_analyze(NewtonSolver *newton, const ConstraintProblem *problem, double max_products) {
    size_t count = problem->bodies.count;
    if (count > MAX_BODIES)
        return false;
    ARRAY_RESIZE(newton->penalties, problem->rows.count);
    ARRAY_RESIZE(newton->inertias, count);
    ARRAY_RESIZE(newton->residuals, count);
    ARRAY_RESIZE(newton->direction, count);
    for (size_t i = 1; i < count; i++)
        newton->inertias.items[i] =
            mat3_invert_symmetric(&problem->bodies.items[i].inverse_inertia);
    block_matrix_reset(&newton->matrix, count - 1);
    for (size_t i = 0; i < problem->rows.count; i++) {
        const ConstraintRow *row = &problem->rows.items[i];
        if (row->a && row->b)
            block_matrix_add_edge(&newton->matrix, row->a - 1, row->b - 1);
    }
    return block_matrix_analyze(&newton->matrix, max_products);
}

static Twist twist_from_block_vector(Vec6 vector) {
    const double *at = vector.at;
    return (Twist){{at[0], at[1], at[2]}, {at[3], at[4], at[5]}};
}

static Twist body_momentum(const NewtonSolver *newton, const ConstraintProblem *problem,
                           size_t body, Twist motion) {
    return (Twist){vec3_scale(motion.velocity, 1 / problem->bodies.items[body].inverse_mass),
                   mat3_apply(&newton->inertias.items[body], motion.spin)};
}

// Returns the worst, as the speed that it would give its body.
static double compute_residuals(NewtonSolver *newton, const ConstraintProblem *problem) {
    const ProblemBody *bodies = problem->bodies.items;
    Twist *residuals = newton->residuals.items;
    residuals[0] = (Twist){0};
    for (size_t i = 1; i < problem->bodies.count; i++)
        residuals[i] = body_momentum(
            newton, problem, i, twist_add_scaled(bodies[i].unconstrained, bodies[i].motion, -1));
    for (size_t i = 0; i < problem->rows.count; i++) {
        const ConstraintRow *row = &problem->rows.items[i];
        Vec3 impulse = penalty_impulse(&newton->penalties.items[i], row);
        residuals[row->a] =
            twist_add_scaled(residuals[row->a], row_wrench(row, row->arm_a, impulse), -1);
        residuals[row->b] =
            twist_add_scaled(residuals[row->b], row_wrench(row, row->arm_b, impulse), 1);
    }
    double worst = 0;
    for (size_t i = 1; i < problem->bodies.count; i++) {
        Twist response = problem_body_response(&bodies[i], residuals[i]);
        worst = scalar_max(worst, twist_dot(response, residuals[i]) * bodies[i].inverse_mass);
    }
    return sqrt(worst);
}

static bool compute_direction(NewtonSolver *newton, const ConstraintProblem *problem,
                              double stiffness) {
    block_matrix_zero(&newton->matrix);
    newton->direction.items[0] = (Vec6){0};
    for (uint32_t body = 1; body < problem->bodies.count; body++) {
        Mat6 *block = block_matrix_at(&newton->matrix, body - 1, body - 1);
        for (int i = 0; i < 3; i++) {
            block->at[i][i] = 1 / problem->bodies.items[body].inverse_mass;
            for (int k = 0; k < 3; k++)
                block->at[3 + i][3 + k] = vec3_at(newton->inertias.items[body].column[i], k);
        }
        newton->direction.items[body] = vec6_from_twist(newton->residuals.items[body]);
    }
    for (size_t i = 0; i < problem->rows.count; i++)
        penalty_add_to_matrix(&newton->penalties.items[i], &problem->rows.items[i], stiffness,
                              &newton->matrix);
    if (!block_matrix_factor(&newton->matrix))
        return false;
    block_matrix_solve(&newton->matrix, newton->direction.items + 1);
    for (size_t i = 0; i < problem->rows.count; i++) {
        const ConstraintRow *row = &problem->rows.items[i];
        Twist a = twist_from_block_vector(newton->direction.items[row->a]);
        Twist b = twist_from_block_vector(newton->direction.items[row->b]);
        Vec3 change = vec3_scale(row_velocity_from(row, &a, &b), -stiffness);
        Penalty *penalty = &newton->penalties.items[i];
        penalty->normal_delta = row->normal_mass * vec3_dot(change, row->normal);
        penalty->tangent_delta = vec3_scale(vec3_reject(change, row->normal), row->tangent_mass);
    }
    return true;
}

// The penalties' part of the slope, times their stiffness.
static double penalty_slope(const NewtonSolver *newton, const ConstraintProblem *problem,
                            double fraction) {
    double slope = 0;
    for (size_t i = 0; i < problem->rows.count; i++) {
        const ConstraintRow *row = &problem->rows.items[i];
        const Penalty *penalty = &newton->penalties.items[i];
        double load = penalty_load(penalty, row, fraction);
        if (load == 0 && !row->limits)
            continue;
        double normal =
            row_clamp_normal(row, penalty->normal + fraction * penalty->normal_delta, load);
        slope += normal * penalty->normal_delta / row->normal_mass;
        Vec3 tangent =
            vec3_clamp_length(vec3_add_scaled(penalty->tangent, penalty->tangent_delta, fraction),
                              row_tangent_limit(row, load));
        slope += vec3_dot(tangent, penalty->tangent_delta) / row->tangent_mass;
    }
    return slope;
}

// The slope is minus the residuals' work along the step. With no friction it is that of a convex
// function, whose minimum is where the slope is zero. This finds that fraction of the step by the
// Illinois method: false position, halving the end that stays put so that it cannot stall.
static double line_search(const NewtonSolver *newton, const ConstraintProblem *problem,
                          double stiffness) {
    double first = 0, curvature = 0;
    for (size_t i = 1; i < problem->bodies.count; i++) {
        Twist step = twist_from_block_vector(newton->direction.items[i]);
        first -= twist_dot(step, newton->residuals.items[i]);
        curvature += twist_dot(step, body_momentum(newton, problem, i, step));
    }
    double first_penalty_slope = penalty_slope(newton, problem, 0);
    double fractions[2] = {0, 1}, slopes[2] = {first, 0}, fraction = 1;
    for (int i = 0, last_end = 1; i < MAX_LINE_SEARCH_STEPS && first < 0; i++) {
        double slope = first + fraction * curvature +
                       (penalty_slope(newton, problem, fraction) - first_penalty_slope) / stiffness;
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

static void take_step(NewtonSolver *newton, ConstraintProblem *problem, double fraction) {
    for (size_t i = 1; i < problem->bodies.count; i++) {
        Twist *motion = &problem->bodies.items[i].motion;
        *motion = twist_add_scaled(*motion, twist_from_block_vector(newton->direction.items[i]),
                                   fraction);
    }
    for (size_t i = 0; i < problem->rows.count; i++) {
        Penalty *penalty = &newton->penalties.items[i];
        penalty->normal += fraction * penalty->normal_delta;
        penalty->tangent = vec3_add_scaled(penalty->tangent, penalty->tangent_delta, fraction);
    }
}

int newton_round(NewtonSolver *newton, ConstraintProblem *problem, double stiffness,
                 double target) {
    for (size_t i = 0; i < problem->rows.count; i++)
        newton->penalties.items[i] =
            penalty_create(&problem->rows.items[i], problem->bodies.items, stiffness);
    int steps = 0;
    for (; steps < NEWTON_MAX_STEPS && compute_residuals(newton, problem) > target; steps++) {
        if (!compute_direction(newton, problem, stiffness))
            return NEWTON_MAX_STEPS;
        take_step(newton, problem, line_search(newton, problem, stiffness));
    }
    for (size_t i = 0; i < problem->rows.count; i++) {
        ConstraintRow *row = &problem->rows.items[i];
        row->impulse = penalty_impulse(&newton->penalties.items[i], row);
    }
    problem_apply_impulses(problem);
    return steps;
}

void newton_free(NewtonSolver *newton) {
    block_matrix_free(&newton->matrix);
    free(newton->penalties.items);
    free(newton->inertias.items);
    free(newton->residuals.items);
    free(newton->direction.items);
    *newton = (NewtonSolver){0};
}
