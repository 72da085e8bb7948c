// Partitions the bodies, and colours each task's constraints greedily.
#include "physics/constraint/graph_coloring.h"

enum {
    MIN_COLORED = 12, // fewer constraints would leave most SIMD lanes empty
    MIN_PARTITION_BODIES = 1000,
    MERGE_BITS = 3, // a round's task spans eight of the round before
    COLORS = 64,    // constraints that find them all used go one to a group
};

static void add_to_group(SolverTask *task, uint32_t position, uint8_t kind, bool starts_group) {
    if (starts_group)
        ARRAY_PUSH(task->groups, (ColorGroup){.first = position});
    ColorGroup *group = &task->groups.items[task->groups.count - 1];
    int points = 1 + kind % CONSTRAINT_ANGULAR / CONSTRAINT_EXTRA_POINT;
    group->count++;
    group->point_count = points > group->point_count ? points : group->point_count;
    group->general |= (kind & CONSTRAINT_GENERAL) != 0;
    group->angular |= (kind & CONSTRAINT_ANGULAR) != 0;
}

// Body i is in partition i * partitions / body_count.
static void make_tasks(Schedule *schedule, size_t body_count, size_t partitions) {
    schedule->rounds = 0;
    for (size_t tasks = partitions;; tasks = pool_range_count(tasks, 1 << MERGE_BITS)) {
        schedule->round_starts[schedule->rounds + 1] =
            schedule->round_starts[schedule->rounds] + tasks;
        schedule->rounds++;
        if (tasks == 1)
            break;
    }
    ARRAY_EXTEND(schedule->tasks, schedule_task_count(schedule));
    for (size_t i = 0; i < schedule_task_count(schedule); i++) {
        SolverTask *task = &schedule->tasks.items[i];
        task->first_body =
            i < partitions ? (uint32_t)pool_range_count(i * body_count, partitions) : 0;
        task->end_body =
            i < partitions ? (uint32_t)pool_range_count((i + 1) * body_count, partitions) : 0;
        task->links.count = task->order.count = task->groups.count = 0;
    }
}

static void schedule_serial(Schedule *schedule, const ConstraintProblem *problem) {
    make_tasks(schedule, problem->bodies.count, 1);
    SolverTask *task = schedule->tasks.items;
    for (uint32_t i = 0; i < problem->links.count; i++) {
        ARRAY_PUSH(task->order, i);
        add_to_group(task, i, problem->links.items[i].kind, true);
    }
}

// Gives each constraint the lowest colour that neither of its bodies has yet.
static void color_constraints(const ConstraintLink *links, SolverTask *task, uint64_t *used) {
    ARRAY_RESIZE(task->colors, task->links.count);
    for (size_t i = 0; i < task->links.count; i++) {
        const ConstraintLink *link = &links[task->links.items[i]];
        uint32_t a = link->a == FIXED_SLOT ? link->b : link->a;
        uint32_t b = link->b == FIXED_SLOT ? link->a : link->b;
        uint64_t unused = ~(used[a] | used[b]), lowest = unused & -unused;
        task->colors.items[i] = (uint8_t)(unused ? __builtin_ctzll(unused) : COLORS);
        used[a] |= lowest;
        used[b] |= lowest;
    }
    for (size_t i = 0; i < task->links.count; i++) {
        const ConstraintLink *link = &links[task->links.items[i]];
        used[link->a == FIXED_SLOT ? link->b : link->a] = 0;
        used[link->b == FIXED_SLOT ? link->a : link->b] = 0;
    }
}

// A counting sort by colour and then kind, so that a group's constraints need much the same work.
static void group_constraints(const ConstraintLink *links, SolverTask *task) {
    uint32_t next[COLORS + 1][CONSTRAINT_KINDS], color_ends[COLORS + 1], position = 0;
    int colors = 0;
    for (size_t i = 0; i < task->links.count; i++)
        colors = task->colors.items[i] < colors ? colors : task->colors.items[i] + 1;
    memset(next, 0, (size_t)colors * sizeof *next);
    for (size_t i = 0; i < task->links.count; i++)
        next[task->colors.items[i]][links[task->links.items[i]].kind]++;
    for (int color = 0; color < colors; color++) {
        for (int kind = 0; kind < CONSTRAINT_KINDS && position < task->links.count; kind++) {
            position += next[color][kind];
            next[color][kind] = position - next[color][kind];
        }
        color_ends[color] = position;
    }
    ARRAY_RESIZE(task->order, task->links.count);
    for (size_t i = 0; i < task->links.count; i++) {
        uint32_t link = task->links.items[i];
        task->order.items[next[task->colors.items[i]][links[link].kind]++] = link;
    }
    position = 0;
    for (int color = 0; color < colors; color++)
        for (uint32_t first = position; position < color_ends[color]; position++)
            add_to_group(task, position, links[task->order.items[position]].kind,
                         color == COLORS || (position - first) % GROUP_SIZE == 0);
}

typedef struct {
    const ConstraintLink *links;
    SolverTask *tasks;
    uint64_t *used;
} ColoringJob;

static void color_task(void *context, size_t index) {
    const ColoringJob *job = context;
    color_constraints(job->links, &job->tasks[index], job->used);
    group_constraints(job->links, &job->tasks[index]);
}

static size_t schedule_partitions(size_t bodies) {
    size_t partitions = bodies < MIN_SPLIT_BODIES ? 1 : 2;
    while (2 * partitions * MIN_PARTITION_BODIES <= bodies)
        partitions *= 2;
    return partitions;
}

static void schedule_colored(Schedule *schedule, const ConstraintProblem *problem, Pool *pool) {
    size_t partitions = schedule_partitions(problem->bodies.count);
    make_tasks(schedule, problem->bodies.count, partitions);
    ARRAY_EXTEND(schedule->used_colors, problem->bodies.count);
    // It holds each body's partition for a moment, which saves two divisions per constraint.
    uint64_t *partition_of = schedule->used_colors.items;
    for (size_t partition = 0; partition < partitions; partition++)
        for (size_t i = schedule->tasks.items[partition].first_body;
             i < schedule->tasks.items[partition].end_body; i++)
            partition_of[i] = partition;
    for (uint32_t i = 0; i < problem->links.count; i++) {
        const ConstraintLink *link = &problem->links.items[i];
        size_t a = partition_of[link->a == FIXED_SLOT ? link->b : link->a];
        size_t b = partition_of[link->b == FIXED_SLOT ? link->a : link->b];
        int round = 0;
        for (; a != b; a >>= MERGE_BITS, b >>= MERGE_BITS)
            round++;
        SolverTask *task = &schedule->tasks.items[schedule->round_starts[round] + a];
        ARRAY_PUSH(task->links, i);
    }
    memset(partition_of, 0, problem->bodies.count * sizeof *partition_of);
    for (int round = 0; round < schedule->rounds; round++) {
        const size_t *starts = &schedule->round_starts[round];
        pool_run(pool, starts[1] - starts[0], color_task,
                 &(ColoringJob){problem->links.items, schedule->tasks.items + starts[0],
                                schedule->used_colors.items});
    }
}

void schedule_build(Schedule *schedule, const ConstraintProblem *problem, Pool *pool) {
    schedule->is_colored = problem->links.count >= MIN_COLORED;
    if (schedule->is_colored)
        schedule_colored(schedule, problem, pool);
    else
        schedule_serial(schedule, problem);
}

static void drop_task(void *context, size_t index) {
    const ColoringJob *job = context;
    SolverTask *task = &job->tasks[index];
    size_t kept = 0;
    for (size_t i = 0; i < task->links.count; i++) {
        task->links.items[kept] = task->links.items[i];
        task->colors.items[kept] = task->colors.items[i];
        kept += !job->links[task->links.items[i]].is_off;
    }
    if (kept == task->links.count)
        return;
    task->links.count = kept;
    task->groups.count = 0;
    group_constraints(job->links, task);
}

void schedule_drop_links(Schedule *schedule, const ConstraintProblem *problem, Pool *pool) {
    if (schedule->is_colored)
        pool_run(pool, schedule_task_count(schedule), drop_task,
                 &(ColoringJob){problem->links.items, schedule->tasks.items});
}

void schedule_free(Schedule *schedule) {
    for (size_t i = 0; i < schedule->tasks.count; i++) {
        SolverTask *task = &schedule->tasks.items[i];
        free(task->links.items);
        free(task->order.items);
        free(task->colors.items);
        free(task->groups.items);
        free(task->memory.items);
    }
    free(schedule->tasks.items);
    free(schedule->used_colors.items);
}
