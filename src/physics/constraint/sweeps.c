#include "physics/constraint/sweeps.h"

typedef struct {
    double energy;  // of the changes, each taken alone; twice over, J
    double fastest; // the square of the greatest change of speed
} SweepResult;

static SweepResult sweep(Problem *problem, Vec3 *changes) {
    SweepResult progress = {0};
    ProblemBody *bodies = problem->bodies.items;
    for (size_t i = 0; i < problem->rows.count; i++) {
        Row *row = &problem->rows.items[i];
        Vec3 velocity = row_velocity(row, bodies);
        double old = vec3_dot(row->impulse, row->normal);
        double excess = vec3_dot(velocity, row->normal) - row->least_speed;
        double load = row->turns ? row_load(row) : 0;
        double along = row_limit_along(row, old - row->normal_mass * excess, load);
        if (along == 0 && !row->turns && !row->bounds && vec3_is_zero(row->impulse)) {
            changes[i] = vec3_all(0);
            continue;
        }
        velocity = vec3_add_scaled(velocity, row->normal_response, along - old);
        Vec3 across =
            vec3_across(vec3_add_scaled(row->impulse, velocity, -row->cross_mass), row->normal);
        Vec3 impulse =
            vec3_add_scaled(vec3_limit(across, row_limit_across(row, row->turns ? load : along)),
                            row->normal, along);
        changes[i] = vec3_sub(impulse, row->impulse);
        row->impulse = impulse;
        row_push(row, bodies, changes[i]);
        double lightness = 1 / row->normal_mass;
        double energy = vec3_dot(changes[i], changes[i]) * lightness;
        progress.energy += energy;
        progress.fastest = scalar_max(progress.fastest, energy * lightness);
    }
    return progress;
}

void sweeps_relax(Sweeps *sweeps, Problem *problem, int count) {
    ARRAY_RESIZE(sweeps->changes, problem->rows.count);
    for (int i = 0; i < count; i++)
        if (sweep(problem, sweeps->changes.items).energy == 0)
            break;
}

// Goes on by `share` of the last heading, and adds the latest sweep's change to that heading.
static void extrapolate(Sweeps *sweeps, Problem *problem, double share) {
    for (size_t i = 0; i < problem->rows.count; i++) {
        Vec3 extra = share > 0 ? vec3_scale(sweeps->headings.items[i], share) : vec3_all(0);
        problem->rows.items[i].impulse = vec3_add(problem->rows.items[i].impulse, extra);
        sweeps->headings.items[i] = vec3_add(extra, sweeps->changes.items[i]);
    }
    for (size_t i = 0; i < problem->bodies.count; i++) {
        Twist *motion = &problem->bodies.items[i].motion;
        if (share > 0)
            *motion = motion_add_scaled(*motion, sweeps->drifts.items[i], share);
        sweeps->drifts.items[i] = motion_add_scaled(*motion, sweeps->starts.items[i], -1);
    }
}

// A sweep's change serves as the gradient in Fletcher and Reeves's conjugate gradients, which start
// again whenever it grows (Silcowitz-Hansen, Niebe and Erleben, 2010).
double sweeps_solve(Sweeps *sweeps, Problem *problem, double goal, int most) {
    ARRAY_RESIZE(sweeps->changes, problem->rows.count);
    ARRAY_RESIZE(sweeps->headings, problem->rows.count);
    ARRAY_RESIZE(sweeps->starts, problem->bodies.count);
    ARRAY_RESIZE(sweeps->drifts, problem->bodies.count);
    double last_energy = 0;
    for (int done = 1;; done++) {
        for (size_t i = 0; i < problem->bodies.count; i++)
            sweeps->starts.items[i] = problem->bodies.items[i].motion;
        SweepResult progress = sweep(problem, sweeps->changes.items);
        if (done >= most || (progress.fastest <= goal * goal && problem_residual(problem) <= goal))
            break;
        extrapolate(sweeps, problem,
                    progress.energy < last_energy ? progress.energy / last_energy : 0);
        last_energy = progress.energy;
    }
    problem_apply_impulses(problem);
    return problem_residual(problem);
}

void sweeps_free(Sweeps *sweeps) {
    free(sweeps->changes.items);
    free(sweeps->headings.items);
    free(sweeps->starts.items);
    free(sweeps->drifts.items);
    *sweeps = (Sweeps){0};
}
