// Projected Gauss-Seidel (PGS, sequential impulses): each point in turn gets the impulse that
// satisfies it alone. On stacks and high mass ratios that converges slowly, so it has Nesterov
// acceleration, with a restart whenever the iterations stop converging.
//
// This file is compiled once in doubles, and once in floats for each instruction set.
#include "physics/solvers/sequential/kernels/pack.h"
#include "physics/solvers/sequential/kernels/packed_body.h"

#ifndef TOPPLE_BUILD
#define TOPPLE_BUILD in_doubles
#endif

SolveKernel KERNEL_VARIANT(solve);

// Lanes are added up as a whole group's would be, however many the processor has.
enum { SLICES = LANES == 1 ? 1 : GROUP_SIZE / LANES };

// The search direction decays by at least e to this power over a solve's iterations. Otherwise a
// large pile, which gets few of them, overshoots and never comes to rest.
#define MIN_MOMENTUM_DECAY 5.0

// Much of what an unconverged solve changes is an impact that will not come again. A pile that warm
// started from all of it would bounce.
#define UNCONVERGED_WARM_START 0.4

// As a fraction of restitution's energy: floats keep this margin for rounding, and doubles overlook
// so much.
#define ENERGY_MARGIN (LANES == 1 ? -1e-12 : 2e-6)

typedef struct PgsSolve PgsSolve;
typedef void StageFunction(const PgsSolve *solve, SolverTask *task, LaneSums *lane_sums);

struct PgsSolve {
    PackContext context;
    ContactWorkspace *workspace;
    Pool *pool;
    // By body. `now` and `saved` then have a fixed body for each task, a cache line apart.
    PackedBody *now, *saved, *unconstrained, *previous, *direction;
    // For the stage that is running.
    StageFunction *stage;
    SolverTask *round;
    double fraction;
    bool first_iteration;
    bool unconverged;
};

#define FOR_EACH_BATCH(task) for (ContactBatch *batch = (task)->batches; batch; batch = batch->next)
#define FOR_EACH_BODY(task) for (size_t i = (task)->first_body; i < (task)->end_body; i++)

static void run_task(void *context, size_t index) {
    const PgsSolve *solve = context;
    SolverTask *task = &solve->round[index];
    LaneSums lane_sums[SLICES];
    memset(lane_sums, 0, sizeof lane_sums);
    task->sums = (TaskSums){0};
    solve->stage(solve, task, lane_sums);
    for (const LaneSums *sums = lane_sums; sums < lane_sums + SLICES; sums++) {
        for (int lane = 0; lane < LANES; lane++) {
            task->sums.max_change_squared = scalar_max(task->sums.max_change_squared,
                                                       real_lane(&sums->max_change_squared, lane));
            task->sums.change_energy += real_lane(&sums->change_energy, lane);
            task->sums.target_work += real_lane(&sums->target_work, lane);
        }
    }
}

static TaskSums run_stage(PgsSolve *solve, StageFunction *stage) {
    const ContactWorkspace *workspace = solve->workspace;
    solve->stage = stage;
    for (int round = 0; round < workspace->rounds; round++) {
        const size_t *starts = &workspace->round_starts[round];
        solve->round = workspace->tasks.items + starts[0];
        pool_run(solve->pool, starts[1] - starts[0], run_task, solve);
    }
    TaskSums total = workspace->tasks.items[0].sums;
    for (size_t i = 1; i < workspace_task_count(workspace); i++) {
        const TaskSums *sums = &workspace->tasks.items[i].sums;
        total.max_change_squared = scalar_max(total.max_change_squared, sums->max_change_squared);
        total.change_energy += sums->change_energy;
        total.target_work += sums->target_work;
        total.has_restitution |= sums->has_restitution;
        for (size_t k = 0; k < COUNT_OF(total.energy); k++)
            total.energy[k] += sums->energy[k];
    }
    return total;
}

static void apply_gravity(const PgsSolve *solve, const SolverTask *task, double fraction) {
    const ContactProblem *problem = solve->context.problem;
    FOR_EACH_BODY(task) {
        solve->now[i] = solve->unconstrained[i] = pack_body(
            &problem->bodies[i], vec3_scale(problem->gravity_kick, fraction), solve->context.units);
    }
}

// Only the change goes through floats, so that what contacts leave alone stays exact.
static Twist solved_motion(const PgsSolve *solve, const PackedBody *solved, size_t i,
                           double fraction) {
    const ContactProblem *problem = solve->context.problem;
    return twist_add_scaled(
        add_gravity(problem->bodies[i].start, vec3_scale(problem->gravity_kick, fraction)),
        packed_body_delta(&solve->unconstrained[i], &solved[i]), solve->context.units.speed);
}

__attribute__((flatten)) static void begin_mean_solve(const PgsSolve *solve, SolverTask *task,
                                                      LaneSums *lane_sums) {
    size_t fixed =
        solve->context.problem->body_count + 2 * (size_t)(task - solve->workspace->tasks.items) + 1;
    solve->now[fixed] = solve->saved[fixed] = (PackedBody){.inverse_mass = 0};
    apply_gravity(solve, task, 0.5);
    lay_out_batches(task);
    FOR_EACH_BATCH(task) {
        batch_pack(&solve->context, batch, solve->now, (uint32_t)fixed);
        batch_warm_start(batch, solve->now, &lane_sums[batch->slice]);
    }
}

__attribute__((flatten)) static void begin_end_solve(const PgsSolve *solve, SolverTask *task,
                                                     LaneSums *lane_sums) {
    FOR_EACH_BODY(task) {
        solve->context.problem->bodies[i].mean = solved_motion(solve, solve->saved, i, 0.5);
    }
    apply_gravity(solve, task, 1);
    FOR_EACH_BATCH(task) {
        task->sums.has_restitution |= batch_begin_end_solve(batch, solve->saved);
        batch_warm_start(batch, solve->now, &lane_sums[batch->slice]);
    }
}

__attribute__((flatten)) static void pgs_iteration(const PgsSolve *solve, SolverTask *task,
                                                   LaneSums *lane_sums) {
    size_t first = task->first_body, count = task->end_body - first;
    if (solve->first_iteration) {
        memcpy(solve->previous + first, solve->now + first, count * sizeof(PackedBody));
        memset(solve->direction + first, 0, count * sizeof(PackedBody));
    } else {
        packed_bodies_extrapolate(solve->now + first, solve->previous + first,
                                  solve->direction + first, count, (Scalar)solve->fraction);
    }
    Real fraction = real_splat((Scalar)solve->fraction);
    PackedBody *bodies = solve->now;
    FOR_EACH_BATCH(task) {
        if (batch->general)
            batch_solve(batch, batch->general, bodies, fraction, &lane_sums[batch->slice]);
        else
            batch_solve(batch, NULL, bodies, fraction, &lane_sums[batch->slice]);
    }
}

// It always ends on a plain iteration, which leaves every impulse within its limits.
static TaskSums iterate(PgsSolve *solve, int last_iteration) {
    const ContactProblem *problem = solve->context.problem;
    double tolerance = problem->tolerance / solve->context.units.speed;
    double allowed = problem->max_residual / solve->context.units.speed;
    double max_fraction = 1 - MIN_MOMENTUM_DECAY / problem->max_iterations, min_energy = INFINITY;
    solve->fraction = 0;
    for (int count = 1, since_restart = 0;; count++, since_restart++) {
        solve->first_iteration = count == 1;
        TaskSums sums = run_stage(solve, pgs_iteration);
        double threshold =
            count < problem->max_iterations ? tolerance : scalar_max(tolerance, allowed);
        if (!(sums.max_change_squared > threshold * threshold) || count == last_iteration) {
            solve->unconverged |= sums.max_change_squared > tolerance * tolerance;
            return sums;
        }
        since_restart = sums.change_energy > 2 * min_energy ? 0 : since_restart;
        min_energy =
            since_restart ? scalar_min(min_energy, sums.change_energy) : sums.change_energy;
        solve->fraction = scalar_min(since_restart / (since_restart + 3.0), max_fraction);
    }
}

// Going a fraction s of the way from `from` to `to` adds energy[0] s^2 / 2 + energy[1] s.
static void measure_energy(const PgsSolve *solve, SolverTask *task, const PackedBody *from,
                           const PackedBody *to, double *energy) {
    double curvature = 0, slope = 0;
    FOR_EACH_BODY(task) {
        Twist change = packed_body_delta(&from[i], &to[i]);
        Twist momentum = packed_body_momentum(&from[i], &solve->context.problem->bodies[i],
                                              solve->context.units, change);
        curvature += twist_dot(momentum, change);
        slope += twist_dot(momentum, packed_body_motion(&from[i]));
    }
    energy[0] = curvature;
    energy[1] = slope;
}

static void measure_impulse_energy(const PgsSolve *solve, SolverTask *task, LaneSums *lane_sums) {
    (void)lane_sums;
    measure_energy(solve, task, solve->unconstrained, solve->now, task->sums.energy);
}

static void blend_bodies(const PgsSolve *solve, const SolverTask *task, const PackedBody *toward) {
    FOR_EACH_BODY(task) {
        packed_body_set_motion(&solve->now[i],
                               twist_lerp(packed_body_motion(&toward[i]),
                                          packed_body_motion(&solve->now[i]), solve->fraction));
    }
}

static void scale_impulses(const PgsSolve *solve, SolverTask *task, LaneSums *lane_sums) {
    (void)lane_sums;
    blend_bodies(solve, task, solve->unconstrained);
    FOR_EACH_BATCH(task) { batch_scale(batch, real_splat((Scalar)solve->fraction)); }
}

// Solving minimises the kinetic energy less the impulses' work against their targets. Impulses that
// raise it are worse than none, as when a warm start still holds the last step's impact, or a large
// island runs out of iterations. Those are scaled to the minimum, so no solve can add energy.
static void limit_energy(PgsSolve *solve, double target_work) {
    TaskSums sums = run_stage(solve, measure_impulse_energy);
    double curvature = sums.energy[0], slope = target_work - sums.energy[1];
    if (curvature == 0 || slope >= curvature / 2)
        return;
    solve->fraction = scalar_max(slope / curvature, 0);
    run_stage(solve, scale_impulses);
}

static void solve_velocities(PgsSolve *solve, double target_work) {
    const ContactProblem *problem = solve->context.problem;
    limit_energy(solve, target_work);
    int last_iteration =
        problem->is_trial ? TRIAL_ITERATIONS : EXTRA_ITERATIONS + problem->max_iterations;
    limit_energy(solve, iterate(solve, last_iteration).target_work);
}

static void store_bodies(const PgsSolve *solve, const SolverTask *task) {
    FOR_EACH_BODY(task) {
        solve->context.problem->bodies[i].end = solved_motion(solve, solve->now, i, 1);
    }
}

__attribute__((flatten)) static void store_results(const PgsSolve *solve, SolverTask *task,
                                                   LaneSums *lane_sums) {
    (void)lane_sums;
    store_bodies(solve, task);
    FOR_EACH_BATCH(task) { batch_unpack(&solve->context, batch); }
}

static void begin_restitution(const PgsSolve *solve, SolverTask *task, LaneSums *lane_sums) {
    (void)lane_sums;
    FOR_EACH_BODY(task) { solve->saved[i] = solve->now[i]; }
    FOR_EACH_BATCH(task) { batch_target_restitution(batch); }
}

static void measure_restitution_energy(const PgsSolve *solve, SolverTask *task,
                                       LaneSums *lane_sums) {
    (void)lane_sums;
    double *energy = task->sums.energy;
    measure_energy(solve, task, solve->unconstrained, solve->saved, energy);
    energy[2] = energy[0] / 2 + energy[1];
    measure_energy(solve, task, solve->saved, solve->now, energy);
}

static void finish_restitution(const PgsSolve *solve, SolverTask *task, LaneSums *lane_sums) {
    (void)lane_sums;
    if (solve->fraction < 1)
        blend_bodies(solve, task, solve->saved);
    store_bodies(solve, task);
    FOR_EACH_BATCH(task) { batch_unpack_restitution(&solve->context, batch, solve->fraction); }
}

// Newton restitution can create energy when friction or several contacts are involved. Going a
// fraction s of the way from the inelastic result leaves a gain of a s^2 + b s + c.
static void apply_restitution(PgsSolve *solve) {
    run_stage(solve, begin_restitution);
    iterate(solve, EXTRA_ITERATIONS + solve->context.problem->max_iterations);
    TaskSums sums = run_stage(solve, measure_restitution_energy);
    double a = sums.energy[0] / 2, b = sums.energy[1], c = sums.energy[2] + ENERGY_MARGIN * a;
    solve->fraction = a + b + c <= 0   ? 1
                      : c < 0 && a > 0 ? (sqrt(b * b - 4 * a * c) - b) / (2 * a)
                                       : 0;
    run_stage(solve, finish_restitution);
}

bool KERNEL_VARIANT(solve)(const ContactProblem *problem, ContactWorkspace *workspace, Pool *pool,
                           SolverUnits units) {
    size_t count = (problem->body_count + 2 * workspace_task_count(workspace) + 3) / 2 * 2;
    PackedBody *memory = bytes_reserve_aligned(&workspace->bodies, 5 * count * sizeof *memory);
    PgsSolve solve = {{problem, units, problem->step > 0 ? problem->step : 1},
                      workspace,
                      pool,
                      memory,
                      memory + count,
                      memory + 2 * count,
                      memory + 3 * count,
                      memory + 4 * count};
    TaskSums sums = run_stage(&solve, begin_mean_solve);
    if (problem->step > 0)
        solve_velocities(&solve, sums.target_work);
    solve.saved = memory;
    solve.now = memory + count;
    sums = run_stage(&solve, begin_end_solve);
    solve_velocities(&solve, sums.target_work);
    bool unconverged = LANES > 1 && solve.unconverged && !problem->is_trial && !problem->cold_start;
    solve.context.warm_start_weight = unconverged ? UNCONVERGED_WARM_START : 1;
    run_stage(&solve, store_results);
    bool converged = !solve.unconverged;
    if (sums.has_restitution && (converged || !problem->is_trial))
        apply_restitution(&solve);
    return converged;
}
