// Constraint graph colouring: the order in which a problem's contacts are solved. It follows from
// the problem alone, so every instruction set and any number of threads give the same bits.
//
// The bodies are cut into partitions. In the first round each task has the contacts within one
// partition; in later rounds, those within eight, then 64, and so on. A round's tasks share no
// body, so they can run in parallel. Within a task, a group's contacts have one colour and so share
// no body, and can fill the SIMD lanes.
#pragma once

#include "physics/solvers/sequential/contact_solver.h"

enum { GROUP_SIZE = 16, SCHEDULE_MAX_ROUNDS = 8, MIN_PARTITION_BODIES = 600 };

typedef struct {
    uint32_t first, count;          // in its task's `order`
    int point_count;                // the maximum over its contacts
    bool general, angular_friction; // for any of them
} ColorGroup;

// A kernel's reductions over a task.
typedef struct {
    double max_change_squared, change_energy; // of an iteration's velocity changes
    double target_work;                       // the sum of each impulse times its target speed
    double energy[3];
    bool has_restitution;
} TaskSums;

typedef struct {
    uint32_t first_body, end_body; // none, after the first round
    Indices constraints, order;
    Bytes colors;
    ARRAY(ColorGroup) groups;
    // The kernel's.
    Bytes memory;
    struct ContactBatch *batches;
    TaskSums sums;
} SolverTask;

struct ContactWorkspace {
    ARRAY(SolverTask) tasks; // it keeps spare ones
    size_t round_starts[SCHEDULE_MAX_ROUNDS + 1];
    int rounds;
    ARRAY(uint64_t) used_colors; // by body
    Bytes bodies;                // the kernel's
    struct DirectSolver *direct;
};

static inline size_t workspace_task_count(const ContactWorkspace *workspace) {
    return workspace->round_starts[workspace->rounds];
}

// One task, with each contact in a group of its own, in the order given.
void schedule_serial(const ContactProblem *problem, ContactWorkspace *workspace);

void schedule_colored(const ContactProblem *problem, ContactWorkspace *workspace, Pool *pool);

// Powers of two that bring a problem's masses and speeds near 1, so that their squares fit floats.
typedef struct {
    double mass, speed;
} SolverUnits;

// One build of kernels/solve.c. It returns what contact_solver_solve does.
typedef bool SolveKernel(const ContactProblem *problem, ContactWorkspace *workspace, Pool *pool,
                         SolverUnits units);
