// The `simultaneous` solver's step loop and sleeping.
#include "physics/solvers/simultaneous/simultaneous.h"

#include "physics/solvers/solvers.h"

// A body may sleep after staying below this fraction of sqrt(gravity * size) for this many times
// sqrt(size / gravity).
#define SLEEP_SPEED 1e-4
#define ROLLING_SLEEP_SPEED 1e-6
#define TIME_TO_SLEEP 2

static ContactTable contact_table_create(size_t bodies) {
    ContactTable table = {0};
    ARRAY_RESERVE(table.contacts, 1);
    ARRAY_RESIZE(table.heads, bodies);
    for (size_t id = 0; id < bodies; id++)
        table.heads.items[id] = NO_CONTACT;
    return table;
}

static void contact_table_free(ContactTable *table) {
    free(table->contacts.items);
    free(table->points.items);
    free(table->heads.items);
}

static void *create(World *world) {
    Simultaneous *solver = memory_new(1, sizeof *solver);
    solver->world = world;
    solver->sims = memory_new(world->bodies.count, sizeof *solver->sims);
    for (uint32_t id = 0; id < world->bodies.count; id++) {
        if (rigid_body_is_fixed(body_at(solver, id)))
            solver->sims[id].asleep = true;
        else
            solver->sims[id].acceleration = world->physics->gravity;
    }
    solver->current = contact_table_create(world->bodies.count);
    solver->previous = contact_table_create(world->bodies.count);
    ARRAY_RESERVE(solver->sources, 1);
    return solver;
}

static void destroy(void *state) {
    Simultaneous *solver = state;
    free(solver->sims);
    free(solver->pair_bounds.items);
    contact_table_free(&solver->current);
    contact_table_free(&solver->previous);
    free(solver->island.items);
    problem_free(&solver->problem);
    free(solver->sources.items);
    island_solver_free(&solver->island_solver);
    free(solver);
}

static bool update_sleep_time(Simultaneous *solver, uint32_t id) {
    const RigidBody *body = body_at(solver, id);
    SimultaneousBody *sim = &solver->sims[id];
    double gravity = solver->world->gravity, speed_scale = sqrt(gravity * body->size);
    double speed = vec3_length(body->motion.velocity) +
                   scalar_max(body->sweep_radius, body->size) * vec3_length(body->motion.spin);
    double fraction = rigid_body_rolls_freely(body) ? ROLLING_SLEEP_SPEED : SLEEP_SPEED;
    bool still = sim->supported && speed < fraction * speed_scale;
    sim->sleep_time = still ? sim->sleep_time + solver->step : 0;
    return sim->sleep_time * gravity > TIME_TO_SLEEP * speed_scale;
}

// Bodies that penetrate deeply are still being pushed apart.
static bool has_no_penetration(const Simultaneous *solver) {
    FOR_EACH_CONTACT(contact, solver) {
        FOR_EACH_POINT(point, solver, contact) {
            if (point->gap < -2 * contact->slop)
                return false;
        }
    }
    return true;
}

static void try_sleep_island(Simultaneous *solver) {
    bool can_sleep = true;
    for (size_t i = 0; i < solver->island.count; i++)
        can_sleep &= update_sleep_time(solver, solver->island.items[i]);
    if (!can_sleep || !has_no_penetration(solver))
        return;
    for (size_t i = 0; i < solver->island.count; i++) {
        uint32_t id = solver->island.items[i];
        solver->sims[id].asleep = true;
        body_at(solver, id)->motion = (Twist){0};
    }
}

static void wake(Simultaneous *solver, uint32_t id) {
    solver->sims[id].asleep = rigid_body_is_fixed(body_at(solver, id));
    solver->sims[id].sleep_time = 0;
}

// A ball that shrinks may leave its neighbours with no support. Returns whether any body is awake.
static bool wake_near_resized_bodies(Simultaneous *solver) {
    const World *world = solver->world;
    bool any = false;
    for (size_t i = 0; i < world->moving.count; i++) {
        uint32_t id = world->moving.items[i];
        if (body_at(solver, id)->resized) {
            body_at(solver, id)->resized = false;
            wake(solver, id);
            FOR_EACH_PAIR_OF(index, &world->broad_phase, id) {
                wake(solver, pair_other(&world->broad_phase.pairs.items[index], id));
            }
        }
        any |= !solver->sims[id].asleep;
    }
    return any;
}

static void take_step(Simultaneous *solver, double start) {
    const World *world = solver->world;
    contacts_begin_step(solver);
    for (size_t i = 0; i < world->moving.count; i++) {
        const SimultaneousBody *sim = &solver->sims[world->moving.items[i]];
        if (sim->asleep || sim->in_island)
            continue;
        solver->time = start;
        contacts_build_island(solver, world->moving.items[i]);
        substeps_advance_island(solver);
        if (world->physics->sleep)
            try_sleep_island(solver);
        for (size_t k = 0; k < solver->island.count; k++)
            solver->sims[solver->island.items[k]].slot = 0;
    }
    for (size_t i = 0; i < world->moving.count; i++) {
        uint32_t id = world->moving.items[i];
        solver->sims[id].in_island = body_at(solver, id)->grew = false;
    }
}

static void advance(void *state) {
    Simultaneous *solver = state;
    const World *world = solver->world;
    double tick = world->tick_end - world->tick_start, done = 0;
    for (bool last = !wake_near_resized_bodies(solver); !last; done += solver->step) {
        last = simultaneous_choose_step(solver, tick - done);
        take_step(solver, world->tick_start + done);
    }
}

const Solver SIMULTANEOUS_SOLVER = {create, advance, destroy};
