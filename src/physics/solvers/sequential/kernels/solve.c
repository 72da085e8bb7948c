// Projected Gauss-Seidel: each point in turn gets the push that satisfies it alone. On stacks and
// unequal masses that converges slowly, so each sweep starts further along the way that the last
// one went, by Nesterov's schedule, which starts again if the sweeps stop settling.
//
// This file is compiled once in doubles, and once in floats for each instruction set.
#include "physics/solvers/sequential/kernels/body_state.h"
#include "physics/solvers/sequential/kernels/pack.h"

#ifndef TOPPLE_BUILD
#define TOPPLE_BUILD in_doubles
#endif

SolveKernel THIS_BUILD(solve);

// Lanes are added up as a whole group's would be, however many the processor has.
enum { SLICES = LANES == 1 ? 1 : GROUP_LINKS / LANES };

// A heading fades by at least e to this power over a solve's sweeps. Otherwise a large pile, which
// gets few of them, overshoots and never comes to rest.
#define MIN_FADING 5.0

// Much of what an unfinished solve changes is a blow that will not come again. A pile that kept it
// all as force would bounce.
#define UNFINISHED_TRUST 0.4

// Of a rebound's energy: floats keep so much in hand for rounding, and doubles overlook so much.
#define ENERGY_DOUBT (LANES == 1 ? -1e-12 : 2e-6)

typedef struct Solve Solve;
typedef void Stage(const Solve *solve, Task *task, Tally *tallies);

struct Solve {
    Packing packing;
    Workshop *workshop;
    Pool *pool;
    // By body. `now` and `kept` then have a fixed body for each task, a cache line apart.
    Mobile *now, *kept, *unpushed, *before_sweep, *heading;
    // For the stage that is running.
    Stage *stage;
    Task *round;
    double share;
    bool first_sweep;
    bool fell_short;
};

#define FOR_EACH_BLOCK(task) for (Block *block = (task)->blocks; block; block = block->next)
#define FOR_EACH_BODY(task) for (size_t i = (task)->first_body; i < (task)->end_body; i++)

static void run_task(void *context, size_t index) {
    const Solve *solve = context;
    Task *task = &solve->round[index];
    Tally tallies[SLICES];
    memset(tallies, 0, sizeof tallies);
    task->sums = (Sums){0};
    solve->stage(solve, task, tallies);
    for (const Tally *tally = tallies; tally < tallies + SLICES; tally++) {
        for (int lane = 0; lane < LANES; lane++) {
            task->sums.worst = scalar_max(task->sums.worst, real_lane(&tally->worst, lane));
            task->sums.work += real_lane(&tally->work, lane);
            task->sums.promised += real_lane(&tally->promised, lane);
        }
    }
}

static Sums run_stage(Solve *solve, Stage *stage) {
    const Workshop *workshop = solve->workshop;
    solve->stage = stage;
    for (int round = 0; round < workshop->rounds; round++) {
        const size_t *starts = &workshop->round_starts[round];
        solve->round = workshop->tasks.items + starts[0];
        pool_run(solve->pool, starts[1] - starts[0], run_task, solve);
    }
    Sums total = workshop->tasks.items[0].sums;
    for (size_t i = 1; i < workshop_task_count(workshop); i++) {
        const Sums *sums = &workshop->tasks.items[i].sums;
        total.worst = scalar_max(total.worst, sums->worst);
        total.work += sums->work;
        total.promised += sums->promised;
        total.rebounds |= sums->rebounds;
        for (size_t k = 0; k < COUNT_OF(total.energy); k++)
            total.energy[k] += sums->energy[k];
    }
    return total;
}

static void let_fall(const Solve *solve, const Task *task, double share) {
    const ImpulseProblem *problem = solve->packing.problem;
    FOR_EACH_BODY(task) {
        solve->now[i] = solve->unpushed[i] =
            mobile_of(&problem->bodies[i], vec3_scale(problem->fall, share), solve->packing.units);
    }
}

// Only the change goes through floats, so that what contacts leave alone stays exact.
static Twist solved_motion(const Solve *solve, const Mobile *solved, size_t i, double share) {
    const ImpulseProblem *problem = solve->packing.problem;
    return motion_add_scaled(fallen(problem->bodies[i].start, vec3_scale(problem->fall, share)),
                             mobile_change(&solve->unpushed[i], &solved[i]),
                             solve->packing.units.speed);
}

__attribute__((flatten)) static void begin_moving(const Solve *solve, Task *task, Tally *tallies) {
    size_t fixed =
        solve->packing.problem->body_count + 2 * (size_t)(task - solve->workshop->tasks.items) + 1;
    solve->now[fixed] = solve->kept[fixed] = (Mobile){.inverse_mass = 0};
    let_fall(solve, task, 0.5);
    lay_out_blocks(task);
    FOR_EACH_BLOCK(task) {
        block_pack(&solve->packing, block, solve->now, (uint32_t)fixed);
        block_apply(block, solve->now, &tallies[block->slice]);
    }
}

__attribute__((flatten)) static void begin_ending(const Solve *solve, Task *task, Tally *tallies) {
    FOR_EACH_BODY(task) {
        solve->packing.problem->bodies[i].mean = solved_motion(solve, solve->kept, i, 0.5);
    }
    let_fall(solve, task, 1);
    FOR_EACH_BLOCK(task) {
        task->sums.rebounds |= block_close(block, solve->kept);
        block_apply(block, solve->now, &tallies[block->slice]);
    }
}

__attribute__((flatten)) static void sweep(const Solve *solve, Task *task, Tally *tallies) {
    size_t first = task->first_body, count = task->end_body - first;
    if (solve->first_sweep) {
        memcpy(solve->before_sweep + first, solve->now + first, count * sizeof(Mobile));
        memset(solve->heading + first, 0, count * sizeof(Mobile));
    } else {
        mobiles_follow_heading(solve->now + first, solve->before_sweep + first,
                               solve->heading + first, count, (Scalar)solve->share);
    }
    Real share = real_all((Scalar)solve->share);
    Mobile *bodies = solve->now;
    FOR_EACH_BLOCK(task) {
        if (block->corners)
            block_relax(block, block->corners, bodies, share, &tallies[block->slice]);
        else
            block_relax(block, NULL, bodies, share, &tallies[block->slice]);
    }
}

// It always ends on a plain sweep, which leaves every push within its limits.
static Sums iterate(Solve *solve, int last_sweep) {
    const ImpulseProblem *problem = solve->packing.problem;
    double tolerance = problem->tolerance / solve->packing.units.speed;
    double allowed = problem->worst_allowed / solve->packing.units.speed;
    double most_share = 1 - MIN_FADING / problem->most_sweeps, least_work = INFINITY;
    solve->share = 0;
    for (int count = 1, run = 0;; count++, run++) {
        solve->first_sweep = count == 1;
        Sums sums = run_stage(solve, sweep);
        double enough = count < problem->most_sweeps ? tolerance : scalar_max(tolerance, allowed);
        if (!(sums.worst > enough * enough) || count == last_sweep) {
            solve->fell_short |= sums.worst > tolerance * tolerance;
            return sums;
        }
        run = sums.work > 2 * least_work ? 0 : run;
        least_work = run ? scalar_min(least_work, sums.work) : sums.work;
        solve->share = scalar_min(run / (run + 3.0), most_share);
    }
}

// Going a share s of the way from `from` to `now` adds energy[0] s^2 / 2 + energy[1] s.
static void weigh_change(const Solve *solve, Task *task, const Mobile *from, const Mobile *to,
                         double *energy) {
    double square = 0, slope = 0;
    FOR_EACH_BODY(task) {
        Twist change = mobile_change(&from[i], &to[i]);
        Twist momentum = mobile_momentum(&from[i], &solve->packing.problem->bodies[i],
                                         solve->packing.units, change);
        square += motion_dot(momentum, change);
        slope += motion_dot(momentum, mobile_motion(&from[i]));
    }
    energy[0] = square;
    energy[1] = slope;
}

static void weigh_pushes(const Solve *solve, Task *task, Tally *tallies) {
    (void)tallies;
    weigh_change(solve, task, solve->unpushed, solve->now, task->sums.energy);
}

static void move_back(const Solve *solve, const Task *task, const Mobile *toward) {
    FOR_EACH_BODY(task) {
        mobile_set_motion(&solve->now[i], motion_lerp(mobile_motion(&toward[i]),
                                                      mobile_motion(&solve->now[i]), solve->share));
    }
}

static void scale_pushes(const Solve *solve, Task *task, Tally *tallies) {
    (void)tallies;
    move_back(solve, task, solve->unpushed);
    FOR_EACH_BLOCK(task) { block_scale(block, real_all((Scalar)solve->share)); }
}

// Solving lowers the kinetic energy less the pushes' work against their targets. Pushes that raise
// it are worse than none, as when a guess still holds the last step's blow, or a large island runs
// out of sweeps. Those are scaled to where it is least, so no solve can add energy.
static void temper(Solve *solve, double promised) {
    Sums sums = run_stage(solve, weigh_pushes);
    double square = sums.energy[0], slope = promised - sums.energy[1];
    if (square == 0 || slope >= square / 2)
        return;
    solve->share = scalar_max(slope / square, 0);
    run_stage(solve, scale_pushes);
}

static void converge(Solve *solve, double promised) {
    const ImpulseProblem *problem = solve->packing.problem;
    temper(solve, promised);
    int last_sweep = problem->is_trial ? TRIAL_SWEEPS : OVERTIME_SWEEPS + problem->most_sweeps;
    temper(solve, iterate(solve, last_sweep).promised);
}

static void hand_over_bodies(const Solve *solve, const Task *task) {
    FOR_EACH_BODY(task) {
        solve->packing.problem->bodies[i].end = solved_motion(solve, solve->now, i, 1);
    }
}

__attribute__((flatten)) static void finish(const Solve *solve, Task *task, Tally *tallies) {
    (void)tallies;
    hand_over_bodies(solve, task);
    FOR_EACH_BLOCK(task) { block_unpack(&solve->packing, block); }
}

static void begin_rebound(const Solve *solve, Task *task, Tally *tallies) {
    (void)tallies;
    FOR_EACH_BODY(task) { solve->kept[i] = solve->now[i]; }
    FOR_EACH_BLOCK(task) { block_aim_at_rebound(block); }
}

static void weigh_rebound(const Solve *solve, Task *task, Tally *tallies) {
    (void)tallies;
    double *energy = task->sums.energy;
    weigh_change(solve, task, solve->unpushed, solve->kept, energy);
    energy[2] = energy[0] / 2 + energy[1];
    weigh_change(solve, task, solve->kept, solve->now, energy);
}

static void finish_rebound(const Solve *solve, Task *task, Tally *tallies) {
    (void)tallies;
    if (solve->share < 1)
        move_back(solve, task, solve->kept);
    hand_over_bodies(solve, task);
    FOR_EACH_BLOCK(task) { block_unpack_rebound(&solve->packing, block, solve->share); }
}

// Newton's rule of restitution can create energy when friction or several contacts are involved.
// Going a share s of the way from the inelastic result leaves a gain of a s^2 + b s + c.
static void rebound(Solve *solve) {
    run_stage(solve, begin_rebound);
    iterate(solve, OVERTIME_SWEEPS + solve->packing.problem->most_sweeps);
    Sums sums = run_stage(solve, weigh_rebound);
    double a = sums.energy[0] / 2, b = sums.energy[1], c = sums.energy[2] + ENERGY_DOUBT * a;
    solve->share = a + b + c <= 0   ? 1
                   : c < 0 && a > 0 ? (sqrt(b * b - 4 * a * c) - b) / (2 * a)
                                    : 0;
    run_stage(solve, finish_rebound);
}

bool THIS_BUILD(solve)(const ImpulseProblem *problem, Workshop *workshop, Pool *pool, Units units) {
    size_t count = (problem->body_count + 2 * workshop_task_count(workshop) + 3) / 2 * 2;
    Mobile *room = bytes_aligned_room(&workshop->bodies, 5 * count * sizeof *room);
    Solve solve = {{problem, units, problem->step > 0 ? problem->step : 1},
                   workshop,
                   pool,
                   room,
                   room + count,
                   room + 2 * count,
                   room + 3 * count,
                   room + 4 * count};
    Sums sums = run_stage(&solve, begin_moving);
    if (problem->step > 0)
        converge(&solve, sums.promised);
    solve.kept = room;
    solve.now = room + count;
    sums = run_stage(&solve, begin_ending);
    converge(&solve, sums.promised);
    bool unfinished = LANES > 1 && solve.fell_short && !problem->is_trial && !problem->cold;
    solve.packing.trust = unfinished ? UNFINISHED_TRUST : 1;
    run_stage(&solve, finish);
    bool solved = !solve.fell_short;
    if (sums.rebounds && (solved || !problem->is_trial))
        rebound(&solve);
    return solved;
}
