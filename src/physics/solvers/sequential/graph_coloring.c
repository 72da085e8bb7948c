// Partitions the bodies, and colours each task's constraints greedily.
#include "physics/solvers/sequential/graph_coloring.h"

enum {
    MERGE_BITS = 3, // a round's task spans eight of the round before
    COLORS = 64,    // contacts that find them all used go one to a group
};

static void add_to_group(SolverTask *task, uint32_t position, uint8_t kind, bool starts_group) {
    if (starts_group)
        ARRAY_PUSH(task->groups, (ColorGroup){.first = position});
    ColorGroup *group = &task->groups.items[task->groups.count - 1];
    int points = 1 + kind / CONSTRAINT_EXTRA_POINT;
    group->count++;
    group->point_count = points > group->point_count ? points : group->point_count;
    group->general |= (kind & CONSTRAINT_GENERAL) != 0;
    group->angular_friction |= (kind & CONSTRAINT_ANGULAR_FRICTION) != 0;
}

// Body i is in partition i * partitions / body_count.
static void make_tasks(ContactWorkspace *workspace, size_t body_count, size_t partitions) {
    workspace->rounds = 0;
    for (size_t tasks = partitions;; tasks = pool_range_count(tasks, 1 << MERGE_BITS)) {
        workspace->round_starts[workspace->rounds + 1] =
            workspace->round_starts[workspace->rounds] + tasks;
        workspace->rounds++;
        if (tasks == 1)
            break;
    }
    ARRAY_EXTEND(workspace->tasks, workspace_task_count(workspace));
    for (size_t i = 0; i < workspace_task_count(workspace); i++) {
        SolverTask *task = &workspace->tasks.items[i];
        task->first_body =
            i < partitions ? (uint32_t)pool_range_count(i * body_count, partitions) : 0;
        task->end_body =
            i < partitions ? (uint32_t)pool_range_count((i + 1) * body_count, partitions) : 0;
        task->constraints.count = task->order.count = task->groups.count = 0;
    }
}

void schedule_serial(const ContactProblem *problem, ContactWorkspace *workspace) {
    make_tasks(workspace, problem->body_count, 1);
    SolverTask *task = workspace->tasks.items;
    for (uint32_t i = 0; i < problem->constraint_count; i++) {
        ARRAY_PUSH(task->order, i);
        add_to_group(task, i, problem->constraints[i].kind, true);
    }
}

// Gives each contact the lowest colour that neither of its bodies has yet.
static void color_constraints(const ContactConstraint *constraints, SolverTask *task,
                              uint64_t *used) {
    ARRAY_RESIZE(task->colors, task->constraints.count);
    for (size_t i = 0; i < task->constraints.count; i++) {
        const ContactConstraint *constraint = &constraints[task->constraints.items[i]];
        uint32_t a = constraint->a == FIXED_SLOT ? constraint->b : constraint->a;
        uint32_t b = constraint->b == FIXED_SLOT ? constraint->a : constraint->b;
        uint64_t unused = ~(used[a] | used[b]), lowest = unused & -unused;
        task->colors.items[i] = (uint8_t)(unused ? __builtin_ctzll(unused) : COLORS);
        used[a] |= lowest;
        used[b] |= lowest;
    }
    for (size_t i = 0; i < task->constraints.count; i++) {
        const ContactConstraint *constraint = &constraints[task->constraints.items[i]];
        used[constraint->a == FIXED_SLOT ? constraint->b : constraint->a] = 0;
        used[constraint->b == FIXED_SLOT ? constraint->a : constraint->b] = 0;
    }
}

// A counting sort by colour and then kind, so that a group's contacts need much the same work.
static void group_constraints(const ContactConstraint *constraints, SolverTask *task) {
    uint32_t next[COLORS + 1][CONSTRAINT_KINDS] = {0}, color_ends[COLORS + 1], position = 0;
    for (size_t i = 0; i < task->constraints.count; i++)
        next[task->colors.items[i]][constraints[task->constraints.items[i]].kind]++;
    for (int color = 0; color <= COLORS; color++) {
        for (int kind = 0; kind < CONSTRAINT_KINDS && position < task->constraints.count; kind++) {
            position += next[color][kind];
            next[color][kind] = position - next[color][kind];
        }
        color_ends[color] = position;
    }
    ARRAY_RESIZE(task->order, task->constraints.count);
    for (size_t i = 0; i < task->constraints.count; i++) {
        uint32_t constraint = task->constraints.items[i];
        task->order.items[next[task->colors.items[i]][constraints[constraint].kind]++] = constraint;
    }
    position = 0;
    for (int color = 0; color <= COLORS; color++)
        for (uint32_t first = position; position < color_ends[color]; position++)
            add_to_group(task, position, constraints[task->order.items[position]].kind,
                         color == COLORS || (position - first) % GROUP_SIZE == 0);
}

typedef struct {
    const ContactConstraint *constraints;
    SolverTask *tasks;
    uint64_t *used;
} ColoringJob;

static void color_task(void *context, size_t index) {
    const ColoringJob *job = context;
    color_constraints(job->constraints, &job->tasks[index], job->used);
    group_constraints(job->constraints, &job->tasks[index]);
}

void schedule_colored(const ContactProblem *problem, ContactWorkspace *workspace, Pool *pool) {
    size_t partitions = 1;
    while (2 * partitions * MIN_PARTITION_BODIES <= problem->body_count)
        partitions *= 2;
    make_tasks(workspace, problem->body_count, partitions);
    ARRAY_EXTEND(workspace->used_colors, problem->body_count);
    // It holds each body's partition for a moment, which saves two divisions per contact.
    uint64_t *partition_of = workspace->used_colors.items;
    for (size_t partition = 0; partition < partitions; partition++)
        for (size_t i = workspace->tasks.items[partition].first_body;
             i < workspace->tasks.items[partition].end_body; i++)
            partition_of[i] = partition;
    for (uint32_t i = 0; i < problem->constraint_count; i++) {
        const ContactConstraint *constraint = &problem->constraints[i];
        size_t a = partition_of[constraint->a == FIXED_SLOT ? constraint->b : constraint->a];
        size_t b = partition_of[constraint->b == FIXED_SLOT ? constraint->a : constraint->b];
        int round = 0;
        for (; a != b; a >>= MERGE_BITS, b >>= MERGE_BITS)
            round++;
        SolverTask *task = &workspace->tasks.items[workspace->round_starts[round] + a];
        ARRAY_PUSH(task->constraints, i);
    }
    memset(partition_of, 0, problem->body_count * sizeof *partition_of);
    for (int round = 0; round < workspace->rounds; round++) {
        const size_t *starts = &workspace->round_starts[round];
        pool_run(pool, starts[1] - starts[0], color_task,
                 &(ColoringJob){problem->constraints, workspace->tasks.items + starts[0],
                                workspace->used_colors.items});
    }
}
