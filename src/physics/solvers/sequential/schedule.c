#include "physics/solvers/sequential/schedule.h"

enum {
    MERGE_BITS = 3, // a round's task spans eight of the round before
    COLOURS = 64,   // contacts that find them all taken go one to a group
};

static void add_to_group(Task *task, uint32_t position, uint8_t kind, bool starts_one) {
    if (starts_one)
        ARRAY_PUSH(task->groups, (Group){.first = position});
    Group *group = &task->groups.items[task->groups.count - 1];
    int points = 1 + kind / LINK_ONE_MORE_POINT;
    group->count++;
    group->points = points > group->points ? points : group->points;
    group->corners |= (kind & LINK_CORNERS) != 0;
    group->twists |= (kind & LINK_TWISTS) != 0;
}

// Body i is in part i * parts / body_count.
static void make_tasks(Workshop *workshop, size_t body_count, size_t parts) {
    workshop->rounds = 0;
    for (size_t tasks = parts;; tasks = piece_count(tasks, 1 << MERGE_BITS)) {
        workshop->round_starts[workshop->rounds + 1] =
            workshop->round_starts[workshop->rounds] + tasks;
        workshop->rounds++;
        if (tasks == 1)
            break;
    }
    ARRAY_EXTEND(workshop->tasks, workshop_task_count(workshop));
    for (size_t i = 0; i < workshop_task_count(workshop); i++) {
        Task *task = &workshop->tasks.items[i];
        task->first_body = i < parts ? (uint32_t)piece_count(i * body_count, parts) : 0;
        task->end_body = i < parts ? (uint32_t)piece_count((i + 1) * body_count, parts) : 0;
        task->links.count = task->order.count = task->groups.count = 0;
    }
}

void schedule_in_turn(const ImpulseProblem *problem, Workshop *workshop) {
    make_tasks(workshop, problem->body_count, 1);
    Task *task = workshop->tasks.items;
    for (uint32_t i = 0; i < problem->link_count; i++) {
        ARRAY_PUSH(task->order, i);
        add_to_group(task, i, problem->links[i].kind, true);
    }
}

// Gives each contact the lowest colour that neither of its bodies has yet.
static void colour_links(const Link *links, Task *task, uint64_t *taken) {
    ARRAY_RESIZE(task->colours, task->links.count);
    for (size_t i = 0; i < task->links.count; i++) {
        const Link *link = &links[task->links.items[i]];
        uint32_t a = link->a == FIXED_SLOT ? link->b : link->a;
        uint32_t b = link->b == FIXED_SLOT ? link->a : link->b;
        uint64_t open = ~(taken[a] | taken[b]), lowest = open & -open;
        task->colours.items[i] = (uint8_t)(open ? __builtin_ctzll(open) : COLOURS);
        taken[a] |= lowest;
        taken[b] |= lowest;
    }
    for (size_t i = 0; i < task->links.count; i++) {
        const Link *link = &links[task->links.items[i]];
        taken[link->a == FIXED_SLOT ? link->b : link->a] = 0;
        taken[link->b == FIXED_SLOT ? link->a : link->b] = 0;
    }
}

// A counting sort by colour and then kind, so that a group's contacts need much the same work.
static void group_links(const Link *links, Task *task) {
    uint32_t next[COLOURS + 1][LINK_KINDS] = {0}, colour_ends[COLOURS + 1], position = 0;
    for (size_t i = 0; i < task->links.count; i++)
        next[task->colours.items[i]][links[task->links.items[i]].kind]++;
    for (int colour = 0; colour <= COLOURS; colour++) {
        for (int kind = 0; kind < LINK_KINDS && position < task->links.count; kind++) {
            position += next[colour][kind];
            next[colour][kind] = position - next[colour][kind];
        }
        colour_ends[colour] = position;
    }
    ARRAY_RESIZE(task->order, task->links.count);
    for (size_t i = 0; i < task->links.count; i++) {
        uint32_t link = task->links.items[i];
        task->order.items[next[task->colours.items[i]][links[link].kind]++] = link;
    }
    position = 0;
    for (int colour = 0; colour <= COLOURS; colour++)
        for (uint32_t first = position; position < colour_ends[colour]; position++)
            add_to_group(task, position, links[task->order.items[position]].kind,
                         colour == COLOURS || (position - first) % GROUP_LINKS == 0);
}

typedef struct {
    const Link *links;
    Task *tasks;
    uint64_t *taken;
} Round;

static void arrange_task(void *context, size_t index) {
    const Round *round = context;
    colour_links(round->links, &round->tasks[index], round->taken);
    group_links(round->links, &round->tasks[index]);
}

void schedule_in_lanes(const ImpulseProblem *problem, Workshop *workshop, Pool *pool) {
    size_t parts = 1;
    while (2 * parts * MIN_PART_BODIES <= problem->body_count)
        parts *= 2;
    make_tasks(workshop, problem->body_count, parts);
    ARRAY_EXTEND(workshop->colours_taken, problem->body_count);
    // It holds each body's part for a moment, which saves two divisions for each contact.
    uint64_t *part_of = workshop->colours_taken.items;
    for (size_t part = 0; part < parts; part++)
        for (size_t i = workshop->tasks.items[part].first_body;
             i < workshop->tasks.items[part].end_body; i++)
            part_of[i] = part;
    for (uint32_t i = 0; i < problem->link_count; i++) {
        const Link *link = &problem->links[i];
        size_t a = part_of[link->a == FIXED_SLOT ? link->b : link->a];
        size_t b = part_of[link->b == FIXED_SLOT ? link->a : link->b];
        int round = 0;
        for (; a != b; a >>= MERGE_BITS, b >>= MERGE_BITS)
            round++;
        Task *task = &workshop->tasks.items[workshop->round_starts[round] + a];
        ARRAY_PUSH(task->links, i);
    }
    memset(part_of, 0, problem->body_count * sizeof *part_of);
    for (int round = 0; round < workshop->rounds; round++) {
        const size_t *starts = &workshop->round_starts[round];
        pool_run(pool, starts[1] - starts[0], arrange_task,
                 &(Round){problem->links, workshop->tasks.items + starts[0],
                          workshop->colours_taken.items});
    }
}
