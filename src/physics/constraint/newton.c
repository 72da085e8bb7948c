#include "physics/constraint/newton.h"

enum { MAX_SEARCHES = 30, MAX_BODIES = 4096 };

// A line search ends when the slope is this share of what it was.
#define FLAT_ENOUGH 0.02

// The matrix leaves out body 0, so body i is node i - 1.
bool newton_plan(Newton *newton, const Problem *problem, double most) {
    size_t count = problem->bodies.count;
    if (count > MAX_BODIES)
        return false;
    ARRAY_RESIZE(newton->springs, problem->rows.count);
    ARRAY_RESIZE(newton->inertias, count);
    ARRAY_RESIZE(newton->imbalances, count);
    ARRAY_RESIZE(newton->strides, count);
    for (size_t i = 1; i < count; i++)
        newton->inertias.items[i] =
            mat3_invert_symmetric(&problem->bodies.items[i].inverse_inertia);
    block_matrix_start(&newton->matrix, count - 1);
    for (size_t i = 0; i < problem->rows.count; i++) {
        const Row *row = &problem->rows.items[i];
        if (row->a && row->b)
            block_matrix_join(&newton->matrix, row->a - 1, row->b - 1);
    }
    return block_matrix_plan(&newton->matrix, most);
}

static Twist motion_of(BlockVector vector) {
    const double *at = vector.at;
    return (Twist){{at[0], at[1], at[2]}, {at[3], at[4], at[5]}};
}

static Twist momentum_of(const Newton *newton, const Problem *problem, size_t body, Twist motion) {
    return (Twist){vec3_scale(motion.velocity, 1 / problem->bodies.items[body].inverse_mass),
                   mat3_apply(&newton->inertias.items[body], motion.spin)};
}

// Returns the worst, as the speed that it would give its body.
static double find_imbalances(Newton *newton, const Problem *problem) {
    const ProblemBody *bodies = problem->bodies.items;
    Twist *imbalances = newton->imbalances.items;
    imbalances[0] = (Twist){0};
    for (size_t i = 1; i < problem->bodies.count; i++)
        imbalances[i] = momentum_of(newton, problem, i,
                                    motion_add_scaled(bodies[i].free, bodies[i].motion, -1));
    for (size_t i = 0; i < problem->rows.count; i++) {
        const Row *row = &problem->rows.items[i];
        Vec3 impulse = spring_impulse(&newton->springs.items[i], row);
        imbalances[row->a] =
            motion_add_scaled(imbalances[row->a], row_wrench(row, row->arm_a, impulse), -1);
        imbalances[row->b] =
            motion_add_scaled(imbalances[row->b], row_wrench(row, row->arm_b, impulse), 1);
    }
    double worst = 0;
    for (size_t i = 1; i < problem->bodies.count; i++) {
        Twist response = problem_body_response(&bodies[i], imbalances[i]);
        worst = scalar_max(worst, motion_dot(response, imbalances[i]) * bodies[i].inverse_mass);
    }
    return sqrt(worst);
}

static bool find_strides(Newton *newton, const Problem *problem, double stiffness) {
    block_matrix_zero(&newton->matrix);
    newton->strides.items[0] = (BlockVector){0};
    for (uint32_t body = 1; body < problem->bodies.count; body++) {
        Block *block = block_matrix_at(&newton->matrix, body - 1, body - 1);
        for (int i = 0; i < 3; i++) {
            block->at[i][i] = 1 / problem->bodies.items[body].inverse_mass;
            for (int k = 0; k < 3; k++)
                block->at[3 + i][3 + k] = vec3_at(newton->inertias.items[body].column[i], k);
        }
        newton->strides.items[body] = block_vector_of(newton->imbalances.items[body]);
    }
    for (size_t i = 0; i < problem->rows.count; i++)
        spring_add_to_matrix(&newton->springs.items[i], &problem->rows.items[i], stiffness,
                             &newton->matrix);
    if (!block_matrix_factor(&newton->matrix))
        return false;
    block_matrix_solve(&newton->matrix, newton->strides.items + 1);
    for (size_t i = 0; i < problem->rows.count; i++) {
        const Row *row = &problem->rows.items[i];
        Twist a = motion_of(newton->strides.items[row->a]);
        Twist b = motion_of(newton->strides.items[row->b]);
        Vec3 change = vec3_scale(row_velocity_from(row, &a, &b), -stiffness);
        Spring *spring = &newton->springs.items[i];
        spring->along_change = row->normal_mass * vec3_dot(change, row->normal);
        spring->across_change = vec3_scale(vec3_across(change, row->normal), row->cross_mass);
    }
    return true;
}

// The springs' part of the slope, times their stiffness.
static double springs_slope(const Newton *newton, const Problem *problem, double share) {
    double slope = 0;
    for (size_t i = 0; i < problem->rows.count; i++) {
        const Row *row = &problem->rows.items[i];
        const Spring *spring = &newton->springs.items[i];
        double load = spring_load(spring, row, share);
        if (load == 0 && !row->bounds)
            continue;
        double along = row_limit_along(row, spring->along + share * spring->along_change, load);
        slope += along * spring->along_change / row->normal_mass;
        Vec3 across = vec3_limit(vec3_add_scaled(spring->across, spring->across_change, share),
                                 row_limit_across(row, load));
        slope += vec3_dot(across, spring->across_change) / row->cross_mass;
    }
    return slope;
}

// The slope is minus the imbalances' work along the step. With no friction it is that of a convex
// function, which is least where the slope is zero. This finds that share of the step by false
// position; halving the end that stays put keeps it from stalling.
static double search_line(const Newton *newton, const Problem *problem, double stiffness) {
    double first = 0, curvature = 0;
    for (size_t i = 1; i < problem->bodies.count; i++) {
        Twist stride = motion_of(newton->strides.items[i]);
        first -= motion_dot(stride, newton->imbalances.items[i]);
        curvature += motion_dot(stride, momentum_of(newton, problem, i, stride));
    }
    double springs_first = springs_slope(newton, problem, 0);
    double shares[2] = {0, 1}, slopes[2] = {first, 0}, share = 1;
    for (int i = 0, last_end = 1; i < MAX_SEARCHES && first < 0; i++) {
        double slope = first + share * curvature +
                       (springs_slope(newton, problem, share) - springs_first) / stiffness;
        if (fabs(slope) <= -FLAT_ENOUGH * first || (i == 0 && slope < 0))
            break;
        int end = slope > 0;
        if (i > 0 && end == last_end)
            slopes[!end] /= 2;
        shares[end] = share;
        slopes[end] = slope;
        last_end = end;
        share = shares[0] + (shares[1] - shares[0]) * slopes[0] / (slopes[0] - slopes[1]);
    }
    return share;
}

static void take_step(Newton *newton, Problem *problem, double share) {
    for (size_t i = 1; i < problem->bodies.count; i++) {
        Twist *motion = &problem->bodies.items[i].motion;
        *motion = motion_add_scaled(*motion, motion_of(newton->strides.items[i]), share);
    }
    for (size_t i = 0; i < problem->rows.count; i++) {
        Spring *spring = &newton->springs.items[i];
        spring->along += share * spring->along_change;
        spring->across = vec3_add_scaled(spring->across, spring->across_change, share);
    }
}

int newton_round(Newton *newton, Problem *problem, double stiffness, double goal) {
    for (size_t i = 0; i < problem->rows.count; i++)
        newton->springs.items[i] =
            spring_create(&problem->rows.items[i], problem->bodies.items, stiffness);
    int steps = 0;
    for (; steps < NEWTON_MAX_STEPS && find_imbalances(newton, problem) > goal; steps++) {
        if (!find_strides(newton, problem, stiffness))
            return NEWTON_MAX_STEPS;
        take_step(newton, problem, search_line(newton, problem, stiffness));
    }
    for (size_t i = 0; i < problem->rows.count; i++) {
        Row *row = &problem->rows.items[i];
        row->impulse = spring_impulse(&newton->springs.items[i], row);
    }
    problem_apply_impulses(problem);
    return steps;
}

void newton_free(Newton *newton) {
    block_matrix_free(&newton->matrix);
    free(newton->springs.items);
    free(newton->inertias.items);
    free(newton->imbalances.items);
    free(newton->strides.items);
    *newton = (Newton){0};
}
