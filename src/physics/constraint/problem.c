// Effective masses, velocity scales and the residual of a constraint problem.
#include "physics/constraint/problem.h"

void problem_clear(ConstraintProblem *problem) {
    problem->bodies.count = problem->rows.count = 0;
    ARRAY_PUSH(problem->bodies, (ProblemBody){0});
}

void problem_free(ConstraintProblem *problem) {
    free(problem->bodies.items);
    free(problem->rows.items);
    *problem = (ConstraintProblem){0};
}

// The row's own block of A, times an impulse.
static Vec3 row_response(const ConstraintRow *row, const ProblemBody *bodies, Vec3 impulse) {
    Twist a =
        problem_body_response(&bodies[row->a], row_wrench(row, row->arm_a, vec3_negate(impulse)));
    Twist b = problem_body_response(&bodies[row->b], row_wrench(row, row->arm_b, impulse));
    return row_velocity_from(row, &a, &b);
}

// One effective mass serves every tangent direction, which keeps friction opposed to the slip. It
// is the smallest of them, so that no update overshoots.
static double row_tangent_mass(const ConstraintRow *row, const ProblemBody *bodies) {
    Vec3 first = vec3_perpendicular(row->normal), second = vec3_cross(row->normal, first);
    Vec3 response = row_response(row, bodies, first);
    double xx = vec3_dot(response, first), xy = vec3_dot(response, second);
    double yy = vec3_dot(row_response(row, bodies, second), second);
    return min_tangent_mass(xx, xy, yy);
}

void problem_prepare(ConstraintProblem *problem) {
    for (size_t i = 0; i < problem->rows.count; i++) {
        ConstraintRow *row = &problem->rows.items[i];
        row->normal_response = row_response(row, problem->bodies.items, row->normal);
        row->normal_mass = 1 / vec3_dot(row->normal_response, row->normal);
        row->tangent_mass = row_tangent_mass(row, problem->bodies.items);
    }
    problem_apply_impulses(problem);
}

void problem_apply_impulses(ConstraintProblem *problem) {
    ProblemBody *bodies = problem->bodies.items;
    for (size_t i = 0; i < problem->bodies.count; i++)
        bodies[i].motion = bodies[i].unconstrained;
    for (size_t i = 0; i < problem->rows.count; i++)
        row_apply_impulse(&problem->rows.items[i], bodies, problem->rows.items[i].impulse);
}

static double joint_speed_error(const ConstraintRow *row, Vec3 velocity) {
    const RowLimits *limits = row->limits;
    double error = row->target_speed - vec3_dot(velocity, row->normal);
    double normal = (error > 0 ? limits->high > 0 : limits->low < 0) ? fabs(error) : 0;
    Vec3 tangent = vec3_sub(vec3_reject(velocity, row->normal), limits->tangent_target);
    return normal + (limits->tangent > 0 ? vec3_length(tangent) : 0);
}

double problem_speed(const ConstraintProblem *problem) {
    const ProblemBody *bodies = problem->bodies.items;
    double speed = 0;
    for (size_t i = 0; i < problem->rows.count; i++) {
        const ConstraintRow *row = &problem->rows.items[i];
        Vec3 velocity =
            row_velocity_from(row, &bodies[row->a].unconstrained, &bodies[row->b].unconstrained);
        if (row->limits) // only the directions that it constrains count
            speed = scalar_max(speed, joint_speed_error(row, velocity));
        else
            speed = scalar_max(speed, vec3_length(velocity) + scalar_max(row->target_speed, 0));
    }
    return speed;
}

// Small errors in a joint's position are left out: where they cannot be corrected, it must yield.
static double joint_speed_scale(const ConstraintRow *row, Vec3 velocity) {
    RowLimits still = *row->limits;
    still.tangent_target = vec3_splat(0);
    ConstraintRow held = {.normal = row->normal, .limits = &still};
    return scalar_min(joint_speed_error(&held, velocity), joint_speed_error(row, velocity)) +
           still.speed_allowance;
}

double problem_impulse_scale(const ConstraintProblem *problem) {
    const ProblemBody *bodies = problem->bodies.items;
    double speed = 0, mass = 0;
    for (const ConstraintRow *row = problem->rows.items;
         row < problem->rows.items + problem->rows.count; row++) {
        Vec3 velocity =
            row_velocity_from(row, &bodies[row->a].unconstrained, &bodies[row->b].unconstrained);
        if (row->limits)
            speed = scalar_max(speed, joint_speed_scale(row, velocity));
        else if (!row->is_angular)
            speed = scalar_max(speed, row->target_speed - vec3_dot(velocity, row->normal));
    }
    for (size_t i = 1; i < problem->bodies.count; i++)
        mass += 1 / bodies[i].inverse_mass;
    return mass * speed;
}

// A row meets its conditions exactly when a step against its velocity, projected onto the limits,
// leaves its impulse unchanged (Alart and Curnier, 1991).
double problem_residual(const ConstraintProblem *problem) {
    double worst = 0;
    for (size_t i = 0; i < problem->rows.count; i++) {
        const ConstraintRow *row = &problem->rows.items[i];
        Vec3 velocity = row_velocity(row, problem->bodies.items);
        double load = row_load(row), normal = vec3_dot(row->impulse, row->normal);
        double excess = vec3_dot(velocity, row->normal) - row->target_speed;
        double normal_error =
            (normal - row_clamp_normal(row, normal - row->normal_mass * excess, load)) /
            row->normal_mass;
        Vec3 tangent = vec3_reject(row->impulse, row->normal);
        Vec3 stepped =
            vec3_add_scaled(tangent, vec3_reject(velocity, row->normal), -row->tangent_mass);
        Vec3 tangent_error =
            vec3_scale(vec3_sub(tangent, vec3_clamp_length(stepped, row_tangent_limit(row, load))),
                       1 / row->tangent_mass);
        double error_squared = normal_error * normal_error + vec3_dot(tangent_error, tangent_error);
        if (isnan(error_squared))
            return INFINITY;
        worst = scalar_max(worst, error_squared);
    }
    return sqrt(worst);
}
