// The step loop of the `repulsion` and `shock` solvers.
#include "physics/solvers/level_set/level_set.h"

#include "physics/solvers/solvers.h"

static void *create_repulsion(World *world) {
    LevelSet *solver = memory_new(1, sizeof *solver);
    solver->world = world;
    solver->sims = memory_new(world->bodies.count, sizeof *solver->sims);
    solver->sleep_states = memory_new(world->bodies.count, sizeof *solver->sleep_states);
    solver->overloads = memory_new(world->bodies.count, sizeof *solver->overloads);
    return solver;
}

static void *create_shock(World *world) {
    LevelSet *solver = create_repulsion(world);
    solver->shock = true;
    solver->graph.nodes = memory_new(world->bodies.count, sizeof *solver->graph.nodes);
    return solver;
}

static void destroy(void *state) {
    LevelSet *solver = state;
    free(solver->sims);
    free(solver->sleep_states);
    free(solver->overloads);
    free(solver->separations.items);
    free(solver->contacts.items);
    free(solver->points.items);
    free(solver->overloaded.items);
    free(solver->pending.items);
    free(solver->forces.items);
    free(solver->all_contacts.items);
    free(solver->cached_pairs.items);
    free(solver->cached_points.items);
    free(solver->graph.nodes);
    free(solver->graph.edges.items);
    free(solver->graph.sorted.items);
    free(solver->graph.level_ends.items);
    free(solver->graph.contacts.items);
    free(solver);
}

static void load_bodies(LevelSet *solver) {
    const World *world = solver->world;
    for (size_t i = 0; i < world->moving.count; i++) {
        uint32_t id = world->moving.items[i];
        const RigidBody *body = &world->bodies.items[id];
        if (!is_active(solver, id))
            continue;
        solver->sims[id] = (LevelSetBody){.motion = body->motion};
        body_set_mass(&solver->sims[id], body);
    }
}

static void update_velocities(LevelSet *solver) {
    const World *world = solver->world;
    for (size_t i = 0; i < world->moving.count; i++) {
        Vec3 *velocity = &solver->sims[world->moving.items[i]].motion.velocity;
        *velocity = vec3_add_scaled(*velocity, world->physics->gravity, solver->step);
    }
}

static void mark_supported(LevelSet *solver) {
    for (size_t i = 0; i < solver->contacts.count; i++) {
        const LevelSetContact *contact = &solver->contacts.items[i];
        const LevelSetPoint *points = &solver->points.items[contact->first];
        for (size_t k = 0; k < contact->count; k++)
            if (points[k].normal_impulse + points[k].repulsion > 0)
                contact->a->is_supported = contact->b->is_supported = true;
    }
}

static void record_bounce(LevelSet *solver, uint32_t id) {
    const RigidBody *body = &solver->world->bodies.items[id];
    const LevelSetBody *sim = &solver->sims[id];
    Pose pose = body->collider.pose;
    pose.position = vec3_add_scaled(pose.position, sim->motion.velocity, sim->impact_delay);
    pose.orientation =
        quat_integrate(pose.orientation, vec3_scale(sim->motion.spin, sim->impact_delay));
    world_record_bounce(solver->world, (Bounce){id, solver->step_start + sim->impact_delay, pose,
                                                body->motion, sim->motion});
}

// A body in free flight follows its parabola.
static void update_positions(LevelSet *solver) {
    World *world = solver->world;
    mark_supported(solver);
    for (size_t i = 0; i < world->moving.count; i++) {
        uint32_t id = world->moving.items[i];
        if (!is_active(solver, id))
            continue;
        RigidBody *body = &world->bodies.items[id];
        const LevelSetBody *sim = &solver->sims[id];
        Twist motion = sim->motion;
        Pose *to = &body->collider.pose;
        if (sim->had_impact)
            record_bounce(solver, id);
        Vec3 mean = vec3_add_scaled(motion.velocity, world->physics->gravity,
                                    sim->is_supported ? 0 : -solver->step / 2);
        to->position = vec3_add_scaled(to->position, mean, solver->step);
        rigid_body_integrate_rotation(body, solver->step, &to->orientation, &motion.spin);
        body->motion = motion;
        body->grew = false;
        world_clamp_to_bounds(world, body);
    }
}

static void resolve_contacts_with_shock(LevelSet *solver) {
    warm_start_apply(solver);
    level_set_resolve_contacts(solver);
    warm_start_store(solver);
    double energy = level_set_kinetic_energy(solver);
    level_set_propagate_shock(solver);
    diagnostics_check_shock(solver, energy);
    warm_start_limit(solver);
}

static void take_step(LevelSet *solver) {
    load_bodies(solver);
    contacts_generate(solver);
    level_set_resolve_collisions(solver);
    update_velocities(solver);
    if (solver->shock)
        resolve_contacts_with_shock(solver);
    else
        level_set_resolve_contacts(solver);
    level_set_repel(solver);
    diagnostics_check_overlaps(solver);
    diagnostics_check_loads(solver);
    update_positions(solver);
}

// Returns whether any body is awake.
static bool wake_resized_bodies(LevelSet *solver) {
    const World *world = solver->world;
    bool any = false;
    for (size_t i = 0; i < world->moving.count; i++) {
        uint32_t id = world->moving.items[i];
        RigidBody *body = &world->bodies.items[id];
        if (body->resized && solver->sleep_states[id].asleep)
            level_set_wake(solver, id);
        solver->sleep_states[id].anchored &= !body->resized;
        body->resized = false;
        any |= is_active(solver, id);
    }
    return any;
}

static void advance(void *state) {
    LevelSet *solver = state;
    const World *world = solver->world;
    if (solver->max_step == 0) // the length of a tick is not known before the first
        solver->max_step = level_set_max_step(world);
    if (!wake_resized_bodies(solver))
        return;
    double tick = world->tick_end - world->tick_start, done = 0;
    for (bool last = false; !last; done += solver->step) {
        solver->step_start = world->tick_start + done;
        last = level_set_choose_step(solver, tick - done);
        take_step(solver);
    }
    level_set_store_forces(solver);
    level_set_update_sleep(solver);
}

const Solver REPULSION_SOLVER = {create_repulsion, advance, destroy, level_set_export_forces};
const Solver SHOCK_SOLVER = {create_shock, advance, destroy, level_set_export_forces,
                             warm_start_forget};
