// Projected Gauss-Seidel (PGS, sequential impulses) over a schedule's batches. On stacks and high
// mass ratios it converges slowly, so it has Nesterov acceleration, with a restart whenever the
// sweeps stop converging. It is compiled in doubles, and in floats for each instruction set.
#pragma once

#include "physics/constraint/kernels/pack.h"

// Lanes are added up as a whole group's would be, however many the processor has.
enum { SLICES = LANES == 1 ? 1 : GROUP_SIZE / LANES };

// Momentum decays by at least e to this power over a solve's sweeps. Otherwise a large pile, which
// gets few of them, overshoots and never comes to rest.
#define MIN_MOMENTUM_DECAY 5.0

typedef struct Pgs Pgs;
typedef void PgsStage(const Pgs *pgs, SolverTask *task, LaneSums *lane_sums);

struct Pgs {
    const SolveJob *job;
    Schedule *schedule;
    PackContext context;

    // By body. `now` and `inertias` then have a fixed body for each task, a cache line apart.
    PackedBody *now, *start, *previous;
    PackedInertia *inertias;

    // For the stage that is running.
    PgsStage *stage;
    SolverTask *round;
    double fraction;
};

#define FOR_EACH_BATCH(task) for (Batch *batch = (task)->batches; batch; batch = batch->next)
#define FOR_EACH_BODY(task) for (size_t i = (task)->first_body; i < (task)->end_body; i++)

static void run_task(void *context, size_t index) {
    const Pgs *pgs = context;
    SolverTask *task = &pgs->round[index];
    LaneSums lane_sums[SLICES];
    memset(lane_sums, 0, sizeof lane_sums);
    task->sums = (TaskSums){0};
    pgs->stage(pgs, task, lane_sums);
    TaskSums total = task->sums;
    for (const LaneSums *sums = lane_sums; sums < lane_sums + SLICES; sums++) {
        for (int lane = 0; lane < LANES; lane++) {
            total.max_change_squared =
                scalar_max(total.max_change_squared, real_lane(&sums->max_change_squared, lane));
            total.change_energy += real_lane(&sums->change_energy, lane);
            total.target_work += real_lane(&sums->target_work, lane);
        }
    }
    task->sums = total;
}

// A stage that works only on bodies needs only the first round.
static TaskSums run_stage(Pgs *pgs, PgsStage *stage, int rounds) {
    const Schedule *schedule = pgs->schedule;
    pgs->stage = stage;
    for (int round = 0; round < rounds; round++) {
        const size_t *starts = &schedule->round_starts[round];
        pgs->round = schedule->tasks.items + starts[0];
        if (starts[1] - starts[0] == 1)
            run_task(pgs, 0);
        else
            pool_run(pgs->job->pool, starts[1] - starts[0], run_task, pgs);
    }
    TaskSums total = schedule->tasks.items[0].sums;
    for (size_t i = 1; i < schedule->round_starts[rounds]; i++) {
        const TaskSums *sums = &schedule->tasks.items[i].sums;
        total.max_change_squared = scalar_max(total.max_change_squared, sums->max_change_squared);
        total.change_energy += sums->change_energy;
        total.target_work += sums->target_work;
        total.slope += sums->slope;
        total.curvature += sums->curvature;
    }
    return total;
}

static inline bool is_isotropic(const SolverBody *body) {
    return vec3_min_component(body->inverse_inertia) == vec3_max_component(body->inverse_inertia);
}

static inline void pack_body(const Pgs *pgs, size_t i) {
    const SolverBody *body = &pgs->job->problem->bodies.items[i];
    SolverUnits units = pgs->job->units;
    Quat axes = is_isotropic(body) ? QUAT_IDENTITY : body->axes;
    Vec3 inverse = vec3_scale(body->inverse_inertia, units.mass);
    Vec3 scales = {sqrt(inverse.x), sqrt(inverse.y), sqrt(inverse.z)};
    double scale = sqrt(body->inverse_mass * units.mass);
    Vec3 velocity = vec3_scale(body->start.velocity, 1 / (scale * units.speed));
    Vec3 spin =
        vec3_div(is_isotropic(body) ? body->start.spin : quat_unrotate(axes, body->start.spin),
                 vec3_scale(scales, units.speed));
    pgs->now[i] = pgs->start[i] =
        (PackedBody){{(Scalar)velocity.x, (Scalar)velocity.y, (Scalar)velocity.z},
                     (Scalar)scale,
                     {(Scalar)spin.x, (Scalar)spin.y, (Scalar)spin.z},
                     (Scalar)scales.x};
    pgs->inertias[i] =
        (PackedInertia){{(Scalar)axes.w, (Scalar)axes.x, (Scalar)axes.y, (Scalar)axes.z},
                        {(Scalar)scales.x, (Scalar)scales.y, (Scalar)scales.z}};
}

static inline Twist packed_motion(const PackedBody *packed) {
    return (Twist){{packed->velocity[0], packed->velocity[1], packed->velocity[2]},
                   {packed->spin[0], packed->spin[1], packed->spin[2]}};
}

static inline Twist packed_change(const Pgs *pgs, size_t i) {
    return twist_add_scaled(packed_motion(&pgs->now[i]), packed_motion(&pgs->start[i]), -1);
}

// Only the change goes through floats, so that what constraints leave alone stays exact.
static inline void unpack_body(const Pgs *pgs, size_t i) {
    SolverBody *body = &pgs->job->problem->bodies.items[i];
    const Scalar *scales = pgs->inertias[i].scales;
    Twist change = packed_change(pgs, i);
    Vec3 spin = vec3_mul(change.spin, (Vec3){scales[0], scales[1], scales[2]});
    change = (Twist){vec3_scale(change.velocity, pgs->now[i].scale),
                     is_isotropic(body) ? spin : quat_rotate(body->axes, spin)};
    body->motion = twist_add_scaled(body->start, change, pgs->job->units.speed);
}

__attribute__((flatten)) static void pack_task(const Pgs *pgs, SolverTask *task,
                                               LaneSums *lane_sums) {
    size_t fixed =
        pgs->job->problem->bodies.count + 2 * (size_t)(task - pgs->schedule->tasks.items) + 1;
    pgs->now[fixed] = (PackedBody){.scale = 0};
    pgs->inertias[fixed] = (PackedInertia){.unused = 0};
    FOR_EACH_BODY(task) { pack_body(pgs, i); }
    lay_out_batches(task);
    FOR_EACH_BATCH(task) {
        batch_pack(&pgs->context, batch, (uint32_t)fixed);
        lane_sums[batch->slice].target_work += batch_warm_start(batch, pgs->now);
    }
}

// Velocities are linear in the impulses, so the bodies can be extrapolated without the rows. Their
// scales do not change.
static inline void extrapolate_bodies(Scalar *restrict now, Scalar *restrict previous, size_t count,
                                      Scalar fraction) {
    if (fraction == 0) {
        memcpy(previous, now, count * sizeof(PackedBody));
        return;
    }
    for (size_t i = 0; i < count; i++, now += 8, previous += 8) {
        for (int k = 0; k < 8; k++) {
            Scalar value = now[k];
            now[k] = value + fraction * (value - previous[k]);
            previous[k] = value;
        }
    }
}

__attribute__((flatten)) static void sweep_task(const Pgs *pgs, SolverTask *task,
                                                LaneSums *lane_sums) {
    extrapolate_bodies((Scalar *)(pgs->now + task->first_body),
                       (Scalar *)(pgs->previous + task->first_body),
                       task->end_body - task->first_body, (Scalar)pgs->fraction);
    Real fraction = real_splat((Scalar)pgs->fraction);
    PackedBody *bodies = pgs->now;
    FOR_EACH_BATCH(task) {
        LaneSums sums = lane_sums[batch->slice];
        batch_solve(batch, bodies, fraction, &sums);
        lane_sums[batch->slice] = sums;
    }
}

static void measure_energy(const Pgs *pgs, SolverTask *task, LaneSums *lane_sums) {
    (void)lane_sums;
    double slope = 0, curvature = 0;
    FOR_EACH_BODY(task) {
        Twist change = packed_change(pgs, i);
        slope += twist_dot(change, packed_motion(&pgs->start[i]));
        curvature += twist_dot(change, change);
    }
    task->sums.slope = slope;
    task->sums.curvature = curvature;
}

static void scale_impulses(const Pgs *pgs, SolverTask *task, LaneSums *lane_sums) {
    (void)lane_sums;
    Scalar fraction = (Scalar)pgs->fraction;
    FOR_EACH_BODY(task) {
        Scalar *now = (Scalar *)&pgs->now[i], *start = (Scalar *)&pgs->start[i];
        for (int k = 0; k < 8; k++)
            now[k] = start[k] + fraction * (now[k] - start[k]);
    }
    FOR_EACH_BATCH(task) { batch_scale(batch, real_splat(fraction)); }
}

// Solving minimises the kinetic energy less the impulses' work against their targets. Impulses that
// raise it are worse than none, as when a warm start still holds the last step's impact, or a large
// island runs out of sweeps. Those are scaled to the minimum, so no solve can add energy.
static void limit_energy(Pgs *pgs, double target_work) {
    TaskSums sums = run_stage(pgs, measure_energy, 1);
    double descent = target_work - sums.slope;
    if (sums.curvature == 0 || descent >= sums.curvature / 2)
        return;
    pgs->fraction = scalar_max(descent / sums.curvature, 0);
    run_stage(pgs, scale_impulses, pgs->schedule->rounds);
}

// Packs the problem, and warm starts it.
static inline void pgs_begin(Pgs *pgs, const SolveJob *job) {
    Schedule *schedule = &job->workspace->schedule;
    size_t count = (job->problem->bodies.count + 2 * schedule_task_count(schedule) + 3) / 2 * 2;
    PackedBody *memory = bytes_reserve_aligned(&job->workspace->bodies, 4 * count * sizeof *memory);
    PackedInertia *inertias = (PackedInertia *)(memory + 3 * count);
    double impulse = 1 / (job->units.mass * job->units.speed);
    PackContext context = {
        job->problem, memory, inertias, 1 / job->units.speed, job->problem->duration * impulse,
        impulse};
    *pgs = (Pgs){job, schedule, context, memory, memory + count, memory + 2 * count, inertias};
    limit_energy(pgs, run_stage(pgs, pack_task, schedule->rounds).target_work);
}

// Returns the last sweep's greatest change of speed, m/s. That sweep leaves every impulse within
// its limits.
static inline double pgs_iterate(Pgs *pgs, int max_sweeps) {
    const SolveBudget *budget = &pgs->job->budget;
    double min_energy = INFINITY;
    pgs->fraction = 0;
    for (int count = 1, since_restart = 0;; count++, since_restart++) {
        TaskSums sums = run_stage(pgs, sweep_task, pgs->schedule->rounds);
        double change = sqrt(sums.max_change_squared) * pgs->job->units.speed;
        if (!(change > budget->tolerance))
            return change;
        if (count >= max_sweeps ||
            (count >= budget->iterations && change <= budget->max_residual)) {
            limit_energy(pgs, sums.target_work);
            return change;
        }
        since_restart = sums.change_energy > 2 * min_energy ? 0 : since_restart;
        min_energy =
            since_restart ? scalar_min(min_energy, sums.change_energy) : sums.change_energy;
        double max_fraction =
            scalar_max(1 - MIN_MOMENTUM_DECAY / scalar_max(budget->iterations, count), 0.5);
        pgs->fraction = scalar_min(since_restart / (since_restart + 3.0), max_fraction);
    }
}

__attribute__((flatten)) static void unpack_task(const Pgs *pgs, SolverTask *task,
                                                 LaneSums *lane_sums) {
    measure_energy(pgs, task, lane_sums);
    FOR_EACH_BODY(task) { unpack_body(pgs, i); }
    FOR_EACH_BATCH(task) { batch_unpack(&pgs->context, batch, pgs->fraction); }
}

static inline SolveResult pgs_finish(Pgs *pgs, double residual) {
    const SolveJob *job = pgs->job;
    bool converged = residual <= job->budget.tolerance;
    pgs->fraction = converged ? 1 : job->unconverged_weight;
    TaskSums sums = run_stage(pgs, unpack_task, pgs->schedule->rounds);
    double energy = job->units.mass * job->units.speed * job->units.speed;
    return (SolveResult){residual, converged, sums.slope * energy, sums.curvature * energy,
                         LANES == 1 ? -1e-12 : 2e-6};
}
