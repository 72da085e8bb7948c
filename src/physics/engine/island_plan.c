// The start of an island's step: its length, and the mean solve, which gives its bodies' paths.
#include "physics/engine/island_loops.h"
#include "physics/engine/joints.h"

// A step is chosen again at most so often, after unexpected speeds or tensions.
enum { MAX_ATTEMPTS = 6 };

static void begin_mean_task(void *context, PoolRange range) {
    const IslandJob *job = context;
    Island *island = job->island;
    Twist gravity = {job->engine->world->physics->gravity};
    for (size_t i = range.first; i < range.end; i++) {
        Member *member = member_at(job->engine, island, i);
        const RigidBody *body = body_at(job->engine, member->id);
        *member = (Member){member->id, .start = body->motion};
        island->problem.bodies.items[i] =
            solver_body(body, twist_add_scaled(body->motion, gravity, island->step / 2));
    }
}

static void target_mean_task(void *context, PoolRange range) {
    const IslandJob *job = context;
    Island *island = job->island;
    for (size_t i = range.first; i < range.end; i++) {
        ContactEdge *edge = edge_at(island, i, range);
        edge->violation =
            (float)contact_target_mean(island_times(job->engine, island), edge->contact);
        edge->force = edge->contact->is_loaded;
        island_link_edge(island, edge);
    }
}

void island_add_impulses(Island *island) {
    for (size_t i = 0; i < island->members.count; i++) {
        SolverBody *body = &island->problem.bodies.items[i];
        Twist impulse = island->members.items[i].impulse;
        Vec3 spin = vec3_mul(quat_unrotate(body->axes, impulse.spin), body->inverse_inertia);
        body->start = twist_add_scaled(body->start,
                                       (Twist){vec3_scale(impulse.velocity, body->inverse_mass),
                                               quat_rotate(body->axes, spin)},
                                       1);
    }
}

void island_solve_mean(const Engine *engine, Island *island, bool is_first) {
    for_members(engine, island, begin_mean_task);
    for_edges(engine, island, target_mean_task);
    size_t loaded = 0;
    island->violation = 0;
    FOR_EACH_EDGE(edge, island) {
        island->violation = scalar_max(island->violation, edge->violation);
        loaded += edge->force > 0;
    }
    island->is_cold = 8 * loaded < island->edges.count;
    if (island->joints.count) {
        springs_apply_half_step(engine, island, island->start);
        island_add_impulses(island);
        joints_prepare(engine, island, SOLVE_MEAN);
    }
    if (is_first)
        island_assemble(engine, island);
    for (size_t i = 0; i < island->members.count && island->has_soft; i++)
        if (engine->sims[island->members.items[i].id].soft)
            soft_begin_mean(engine, island, engine->sims[island->members.items[i].id].soft);
    island_solve(engine, island, SOLVE_MEAN);
}

// A calm body's pairs are watched along the path that the mean solve gave it.
static void set_path(const Engine *engine, const Island *island, size_t slot) {
    uint32_t id = member_at(engine, island, slot)->id;
    RigidBody *body = body_at(engine, id);
    BodySim *sim = &engine->sims[id];
    Twist change = twist_add_scaled(island->problem.bodies.items[slot].motion, body->motion, -1);
    sim->acceleration =
        sim->soft ? (Twist){0} : twist_add_scaled((Twist){0}, change, 2 / island->step);
    if (island->is_busy)
        return;
    body->sweep_time = island->step;
    body->sweep_margin =
        (vec3_length(change.velocity) + body->sweep_radius * vec3_length(change.spin)) *
        island->step;
    engine->bounds[id].reach =
        (float)(engine->bounds[id].speed * island->step + body->sweep_margin);
}

static void set_paths_task(void *context, PoolRange range) {
    const IslandJob *job = context;
    for (size_t i = range.first; i < range.end; i++)
        set_path(job->engine, job->island, i);
}

void island_plan(const Engine *engine, Island *island) {
    double max_step = timestep_for_island(engine, island);
    ARRAY_RESIZE(island->problem.bodies, island->members.count);
    ARRAY_RESERVE(island->problem.links, island->problem.links.count + 1);
    for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
        island->end = timestep_end(engine, max_step);
        island->step = island->end - island->start;
        for (size_t i = 0; i < island->edges.count && !attempt && !island->is_busy; i++)
            if (island->edges.items[i].is_curved)
                contact_look_ahead(island_times(engine, island), island->edges.items[i].contact,
                                   &island->found);
        island_solve_mean(engine, island, !attempt);
        max_step = timestep_check(engine, island);
        if (max_step >= island->step)
            break;
    }
    for_members(engine, island, set_paths_task);
}
