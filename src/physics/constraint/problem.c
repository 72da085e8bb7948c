#include "physics/constraint/problem.h"

void problem_clear(Problem *problem) {
    problem->bodies.count = problem->rows.count = 0;
    ARRAY_PUSH(problem->bodies, (ProblemBody){0});
}

void problem_free(Problem *problem) {
    free(problem->bodies.items);
    free(problem->rows.items);
    *problem = (Problem){0};
}

// The row's own block of A, times an impulse.
static Vec3 respond(const Row *row, const ProblemBody *bodies, Vec3 impulse) {
    Twist a =
        problem_body_response(&bodies[row->a], row_wrench(row, row->arm_a, vec3_negate(impulse)));
    Twist b = problem_body_response(&bodies[row->b], row_wrench(row, row->arm_b, impulse));
    return row_velocity_from(row, &a, &b);
}

// One mass serves every direction across the normal, which keeps friction opposed to the slip.
// It is the least of them, so that no update overshoots.
static double least_cross_mass(const Row *row, const ProblemBody *bodies) {
    Vec3 first = vec3_perpendicular(row->normal), second = vec3_cross(row->normal, first);
    Vec3 response = respond(row, bodies, first);
    double xx = vec3_dot(response, first), xy = vec3_dot(response, second);
    double yy = vec3_dot(respond(row, bodies, second), second);
    return least_mass_in_plane(xx, xy, yy);
}

void problem_prepare(Problem *problem) {
    for (size_t i = 0; i < problem->rows.count; i++) {
        Row *row = &problem->rows.items[i];
        row->normal_response = respond(row, problem->bodies.items, row->normal);
        row->normal_mass = 1 / vec3_dot(row->normal_response, row->normal);
        row->cross_mass = least_cross_mass(row, problem->bodies.items);
    }
    problem_apply_impulses(problem);
}

void problem_apply_impulses(Problem *problem) {
    ProblemBody *bodies = problem->bodies.items;
    for (size_t i = 0; i < problem->bodies.count; i++)
        bodies[i].motion = bodies[i].free;
    for (size_t i = 0; i < problem->rows.count; i++)
        row_push(&problem->rows.items[i], bodies, problem->rows.items[i].impulse);
}

static double speed_to_take(const Row *row, Vec3 velocity) {
    const Bounds *bounds = row->bounds;
    double lack = row->least_speed - vec3_dot(velocity, row->normal);
    double along = (lack > 0 ? bounds->high > 0 : bounds->low < 0) ? fabs(lack) : 0;
    Vec3 across = vec3_sub(vec3_across(velocity, row->normal), bounds->drift);
    return along + (bounds->across > 0 ? vec3_length(across) : 0);
}

double problem_speed(const Problem *problem) {
    const ProblemBody *bodies = problem->bodies.items;
    double speed = 0;
    for (size_t i = 0; i < problem->rows.count; i++) {
        const Row *row = &problem->rows.items[i];
        Vec3 velocity = row_velocity_from(row, &bodies[row->a].free, &bodies[row->b].free);
        if (row->bounds) // only the ways that it holds count
            speed = scalar_max(speed, speed_to_take(row, velocity));
        else
            speed = scalar_max(speed, vec3_length(velocity) + scalar_max(row->least_speed, 0));
    }
    return speed;
}

// Small errors in a joint's place are left out: where they cannot be mended, they must yield.
static double joint_demand(const Row *row, Vec3 velocity) {
    Bounds still = *row->bounds;
    still.drift = vec3_all(0);
    Row held = {.normal = row->normal, .bounds = &still};
    return scalar_min(speed_to_take(&held, velocity), speed_to_take(row, velocity)) + still.unrest;
}

double problem_demand(const Problem *problem) {
    const ProblemBody *bodies = problem->bodies.items;
    double speed = 0, mass = 0;
    for (const Row *row = problem->rows.items; row < problem->rows.items + problem->rows.count;
         row++) {
        Vec3 velocity = row_velocity_from(row, &bodies[row->a].free, &bodies[row->b].free);
        if (row->bounds)
            speed = scalar_max(speed, joint_demand(row, velocity));
        else if (!row->turns)
            speed = scalar_max(speed, row->least_speed - vec3_dot(velocity, row->normal));
    }
    for (size_t i = 1; i < problem->bodies.count; i++)
        mass += 1 / bodies[i].inverse_mass;
    return mass * speed;
}

// A row meets its conditions exactly when a step against its velocity, brought back within the
// limits, leaves its impulse unchanged (Alart and Curnier, 1991).
double problem_residual(const Problem *problem) {
    double worst = 0;
    for (size_t i = 0; i < problem->rows.count; i++) {
        const Row *row = &problem->rows.items[i];
        Vec3 velocity = row_velocity(row, problem->bodies.items);
        double load = row_load(row), along = vec3_dot(row->impulse, row->normal);
        double excess = vec3_dot(velocity, row->normal) - row->least_speed;
        double normal_error =
            (along - row_limit_along(row, along - row->normal_mass * excess, load)) /
            row->normal_mass;
        Vec3 across = vec3_across(row->impulse, row->normal);
        Vec3 stepped =
            vec3_add_scaled(across, vec3_across(velocity, row->normal), -row->cross_mass);
        Vec3 cross_error =
            vec3_scale(vec3_sub(across, vec3_limit(stepped, row_limit_across(row, load))),
                       1 / row->cross_mass);
        double square = normal_error * normal_error + vec3_dot(cross_error, cross_error);
        if (isnan(square))
            return INFINITY;
        worst = scalar_max(worst, square);
    }
    return sqrt(worst);
}
