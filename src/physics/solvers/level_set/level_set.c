// The step of the `repulsion` and `shock` solvers.
#include "physics/solvers/level_set/level_set.h"

#include "physics/solvers/solver.h"

static void *create_repulsion(World *world) {
    LevelSet *solver = memory_new(1, sizeof *solver);
    solver->world = world;
    solver->movers = memory_new(world->bodies.count, sizeof *solver->movers);
    solver->sleepers = memory_new(world->bodies.count, sizeof *solver->sleepers);
    solver->overloads = memory_new(world->bodies.count, sizeof *solver->overloads);
    return solver;
}

static void *create_shock(World *world) {
    LevelSet *solver = create_repulsion(world);
    solver->shock = true;
    solver->graph.tiers = memory_new(world->bodies.count, sizeof *solver->graph.tiers);
    return solver;
}

static void destroy(void *state) {
    LevelSet *solver = state;
    free(solver->movers);
    free(solver->sleepers);
    free(solver->overloads);
    free(solver->separations.items);
    free(solver->touches.items);
    free(solver->points.items);
    free(solver->arrivals.items);
    free(solver->every_touch.items);
    free(solver->loads.items);
    free(solver->point_loads.items);
    free(solver->graph.tiers);
    free(solver->graph.riders.items);
    free(solver->graph.placed.items);
    free(solver->graph.level_ends.items);
    free(solver->graph.touches.items);
    free(solver);
}

static void load_movers(LevelSet *solver) {
    const World *world = solver->world;
    for (size_t i = 0; i < world->moving.count; i++) {
        uint32_t id = world->moving.items[i];
        const RigidBody *body = &world->bodies.items[id];
        if (!is_active(solver, id))
            continue;
        solver->movers[id] = (Mover){.motion = body->motion};
        mover_set_mass(&solver->movers[id], body);
    }
}

static void update_velocities(LevelSet *solver) {
    const World *world = solver->world;
    for (size_t i = 0; i < world->moving.count; i++) {
        Vec3 *velocity = &solver->movers[world->moving.items[i]].motion.velocity;
        *velocity = vec3_add_scaled(*velocity, world->physics->gravity, solver->step);
    }
}

static void update_positions(LevelSet *solver) {
    World *world = solver->world;
    for (size_t i = 0; i < world->moving.count; i++) {
        uint32_t id = world->moving.items[i];
        if (!is_active(solver, id))
            continue;
        RigidBody *body = &world->bodies.items[id];
        Twist motion = solver->movers[id].motion;
        Pose from = body->collider.pose, *to = &body->collider.pose;
        if (solver->movers[id].struck)
            world_note_bounce(world, (Bounce){id, solver->step_start, from, body->motion, motion});
        to->position = vec3_add_scaled(from.position, motion.velocity, solver->step);
        rigid_body_tumble(body, solver->step, &to->orientation, &motion.spin);
        body->motion = motion;
        body->grew = false;
        world_confine(world, body);
    }
}

static void resolve_contacts_with_shock(LevelSet *solver) {
    loads_apply(solver);
    level_set_resolve_contacts(solver);
    loads_note(solver);
    double energy = movers_kinetic_energy(solver);
    level_set_propagate_shock(solver);
    shortfalls_check_shock(solver, energy);
    loads_limit(solver);
}

static void take_step(LevelSet *solver) {
    load_movers(solver);
    touches_gather(solver);
    level_set_resolve_collisions(solver);
    update_velocities(solver);
    if (solver->shock)
        resolve_contacts_with_shock(solver);
    else
        level_set_resolve_contacts(solver);
    level_set_repel(solver);
    shortfalls_check_overlaps(solver);
    shortfalls_check_loads(solver);
    update_positions(solver);
}

// Returns whether any body is awake.
static bool wake_resized_bodies(LevelSet *solver) {
    const World *world = solver->world;
    bool any = false;
    for (size_t i = 0; i < world->moving.count; i++) {
        uint32_t id = world->moving.items[i];
        RigidBody *body = &world->bodies.items[id];
        if (body->resized && solver->sleepers[id].asleep)
            level_set_wake(solver, id);
        solver->sleepers[id].anchored &= !body->resized;
        body->resized = false;
        any |= is_active(solver, id);
    }
    return any;
}

static void advance(void *state) {
    LevelSet *solver = state;
    const World *world = solver->world;
    if (solver->longest_step == 0) // the length of a tick is not known before the first
        level_set_choose_scales(solver);
    if (!wake_resized_bodies(solver))
        return;
    double tick = world->tick_end - world->tick_start, done = 0;
    for (bool last = false; !last; done += solver->step) {
        solver->step_start = world->tick_start + done;
        last = level_set_plan_step(solver, tick - done);
        take_step(solver);
    }
    level_set_settle(solver);
}

const Solver REPULSION_SOLVER = {create_repulsion, advance, destroy};
const Solver SHOCK_SOLVER = {create_shock, advance, destroy, .forget_load = loads_forget};
