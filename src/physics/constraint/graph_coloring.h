// Constraint graph colouring: the order in which a problem's constraints are solved. It follows
// from the problem alone, so every instruction set and any number of threads give the same bits.
//
// The bodies are cut into partitions. In the first round each task has the constraints within one
// partition; in later rounds, those within eight, then 64, and so on. A round's tasks share no
// body, so they can run in parallel. Within a task, a group's constraints have one colour and so
// share no body, and can fill the SIMD lanes.
#pragma once

#include "core/base/pool.h"
#include "physics/constraint/constraint.h"

enum { GROUP_SIZE = 16, SCHEDULE_MAX_ROUNDS = 8 };

typedef struct {
    uint32_t first, count; // in its task's `order`
    int point_count;       // the maximum over its constraints
    bool general, angular; // for any of them
} ColorGroup;

// A kernel's reductions over a task.
typedef struct {
    double max_change_squared, change_energy; // of a sweep's velocity changes
    double target_work;                       // the sum of each impulse times its target speed
    double slope, curvature;                  // as in a SolveResult
} TaskSums;

typedef struct {
    uint32_t first_body, end_body; // none, after the first round
    Indices links, order;
    Bytes colors;
    ARRAY(ColorGroup) groups;

    // The kernel's.
    Bytes memory;
    struct Batch *batches;
    TaskSums sums;
    char padding[CACHE_LINE];
} SolverTask;

// A zeroed one is empty.
typedef struct {
    ARRAY(SolverTask) tasks; // it keeps spare ones
    size_t round_starts[SCHEDULE_MAX_ROUNDS + 1];
    int rounds;
    bool is_colored;             // a few constraints are not: each is a group of its own
    ARRAY(uint64_t) used_colors; // by body
} Schedule;

static inline size_t schedule_task_count(const Schedule *schedule) {
    return schedule->round_starts[schedule->rounds];
}

void schedule_build(Schedule *schedule, const ConstraintProblem *problem, Pool *pool);

// The rest keep their colours.
void schedule_drop_links(Schedule *schedule, const ConstraintProblem *problem, Pool *pool);

void schedule_free(Schedule *schedule);
