#include "physics/solvers/simultaneous/simultaneous.h"

#include "physics/solvers/solver.h"

// A body is still below this share of sqrt(gravity * size), and may sleep when it has been so for
// this many times sqrt(size / gravity).
#define STILL_SPEED 1e-4
#define FREE_STILL_SPEED 1e-6
#define STILL_TIME 2

static LinkSet link_set_create(size_t bodies) {
    LinkSet set = {0};
    ARRAY_RESERVE(set.links, 1);
    ARRAY_RESIZE(set.firsts, bodies);
    for (size_t id = 0; id < bodies; id++)
        set.firsts.items[id] = NO_LINK;
    return set;
}

static void link_set_free(LinkSet *set) {
    free(set->links.items);
    free(set->touches.items);
    free(set->firsts.items);
}

static void *create(World *world) {
    Simultaneous *solver = memory_new(1, sizeof *solver);
    solver->world = world;
    solver->members = memory_new(world->bodies.count, sizeof *solver->members);
    for (uint32_t id = 0; id < world->bodies.count; id++) {
        if (rigid_body_is_fixed(body_of(solver, id)))
            solver->members[id].asleep = true;
        else
            solver->members[id].acceleration = world->physics->gravity;
    }
    solver->now = link_set_create(world->bodies.count);
    solver->before = link_set_create(world->bodies.count);
    ARRAY_RESERVE(solver->sources, 1);
    return solver;
}

static void destroy(void *state) {
    Simultaneous *solver = state;
    free(solver->members);
    free(solver->approaches.items);
    link_set_free(&solver->now);
    link_set_free(&solver->before);
    free(solver->group.items);
    problem_free(&solver->problem);
    free(solver->sources.items);
    islands_free(&solver->islands);
    free(solver);
}

static bool is_drowsy(Simultaneous *solver, uint32_t id) {
    const RigidBody *body = body_of(solver, id);
    Member *member = &solver->members[id];
    double gravity = solver->world->gravity, pace = sqrt(gravity * body->size);
    double speed = vec3_length(body->motion.velocity) +
                   scalar_max(body->lever, body->size) * vec3_length(body->motion.spin);
    double share = rigid_body_rolls_freely(body) ? FREE_STILL_SPEED : STILL_SPEED;
    bool still = member->held && speed < share * pace;
    member->still_time = still ? member->still_time + solver->step : 0;
    return member->still_time * gravity > STILL_TIME * pace;
}

// Bodies that overlap deeply are still being eased apart.
static bool is_clear(const Simultaneous *solver) {
    FOR_EACH_LINK(link, solver) {
        FOR_EACH_TOUCH(touch, solver, link) {
            if (touch->gap < -2 * link->slop)
                return false;
        }
    }
    return true;
}

static void let_group_sleep(Simultaneous *solver) {
    bool drowsy = true;
    for (size_t i = 0; i < solver->group.count; i++)
        drowsy &= is_drowsy(solver, solver->group.items[i]);
    if (!drowsy || !is_clear(solver))
        return;
    for (size_t i = 0; i < solver->group.count; i++) {
        uint32_t id = solver->group.items[i];
        solver->members[id].asleep = true;
        body_of(solver, id)->motion = (Twist){0};
    }
}

static void wake(Simultaneous *solver, uint32_t id) {
    solver->members[id].asleep = rigid_body_is_fixed(body_of(solver, id));
    solver->members[id].still_time = 0;
}

// A ball that shrinks may leave its neighbours with no support. Returns whether any body is awake.
static bool wake_round_resized_bodies(Simultaneous *solver) {
    const World *world = solver->world;
    bool any = false;
    for (size_t i = 0; i < world->moving.count; i++) {
        uint32_t id = world->moving.items[i];
        if (body_of(solver, id)->resized) {
            body_of(solver, id)->resized = false;
            wake(solver, id);
            FOR_EACH_PAIR_OF(index, &world->broad, id) {
                wake(solver, pair_other(&world->broad.pairs.items[index], id));
            }
        }
        any |= !solver->members[id].asleep;
    }
    return any;
}

static void take_step(Simultaneous *solver, double start) {
    const World *world = solver->world;
    links_begin_step(solver);
    for (size_t i = 0; i < world->moving.count; i++) {
        const Member *member = &solver->members[world->moving.items[i]];
        if (member->asleep || member->grouped)
            continue;
        solver->time = start;
        links_gather_group(solver, world->moving.items[i]);
        spans_advance_group(solver);
        if (world->physics->sleep)
            let_group_sleep(solver);
        for (size_t k = 0; k < solver->group.count; k++)
            solver->members[solver->group.items[k]].place = 0;
    }
    for (size_t i = 0; i < world->moving.count; i++) {
        uint32_t id = world->moving.items[i];
        solver->members[id].grouped = body_of(solver, id)->grew = false;
    }
}

static void advance(void *state) {
    Simultaneous *solver = state;
    const World *world = solver->world;
    double tick = world->tick_end - world->tick_start, done = 0;
    for (bool last = !wake_round_resized_bodies(solver); !last; done += solver->step) {
        last = steps_plan(solver, tick - done);
        take_step(solver, world->tick_start + done);
    }
}

const Solver SIMULTANEOUS_SOLVER = {create, advance, destroy};
