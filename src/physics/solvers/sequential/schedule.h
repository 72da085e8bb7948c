// The order in which a problem's contacts are solved. It follows from the problem alone, so every
// instruction set and any number of threads give the same bits.
//
// The bodies are cut into parts. In the first round each task has the contacts within one part; in
// later rounds, those within eight parts, then 64, and so on. A round's tasks share no body, so
// they can run at once. Within a task, a group's contacts share no body, so they can fill the
// lanes.
#pragma once

#include "physics/solvers/sequential/impulses.h"

enum { GROUP_LINKS = 16, SCHEDULE_MAX_ROUNDS = 8, MIN_PART_BODIES = 600 };

typedef struct {
    uint32_t first, count; // in its task's `order`
    int points;            // the most that any of its contacts has
    bool corners, twists;  // for any of them
} Group;

// What a kernel adds up over a task.
typedef struct {
    double worst, work; // of a sweep's changes: the greatest squared speed, and the energy
    double promised;    // the sum of each push times its target
    double energy[3];
    bool rebounds;
} Sums;

typedef struct {
    uint32_t first_body, end_body; // none, after the first round
    Indices links, order;
    Bytes colours;
    ARRAY(Group) groups;
    // The kernel's.
    Bytes memory;
    struct Block *blocks;
    Sums sums;
} Task;

struct Workshop {
    ARRAY(Task) tasks; // it keeps spare ones
    size_t round_starts[SCHEDULE_MAX_ROUNDS + 1];
    int rounds;
    ARRAY(uint64_t) colours_taken; // by body
    Bytes bodies;                  // the kernel's
    struct Balance *balance;
};

static inline size_t workshop_task_count(const Workshop *workshop) {
    return workshop->round_starts[workshop->rounds];
}

// One task, with each contact in a group of its own, in the order given.
void schedule_in_turn(const ImpulseProblem *problem, Workshop *workshop);

void schedule_in_lanes(const ImpulseProblem *problem, Workshop *workshop, Pool *pool);

// Powers of two that bring a problem's masses and speeds near 1, so that their squares fit floats.
typedef struct {
    double mass, speed;
} Units;

// One build of kernels/solve.c. It returns what impulses_solve does.
typedef bool SolveKernel(const ImpulseProblem *problem, Workshop *workshop, Pool *pool,
                         Units units);
