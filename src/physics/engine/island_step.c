// One step of an island: planning it, and finishing it.
#include "physics/engine/joints.h"

// A cut within this fraction of a step is at its start.
#define MIN_CUT_FRACTION 1e-4

// A step is chosen again at most so often, after unexpected speeds or tensions.
enum { MAX_ATTEMPTS = 6 };

enum { NEWTON_WAIT = 64 }; // steps; see Island.newton_wait

// What a hit in a busy island, or a cut, adds to its busy level: so much for each member, up to a
// limit. One cut is never enough, so a row of any length passes an impulse on exactly.
#define HIT_COST (1.0 / 16)
#define MAX_HIT_COST 2
#define CUT_COST (1.0 / 48)
#define MAX_CUT_COST 0.6
#define MAX_BUSY_LEVEL 4

// An island's effort is multiplied by the first while it gains energy, and otherwise by the second.
#define EFFORT_GROWTH 1.2
#define EFFORT_DECAY 0.98
#define MAX_EFFORT 4

// A box is slender if it bears so many times its weight through no more than so many contacts.
enum { SLENDER_LOAD = 12, MAX_SLENDER_CONTACTS = 6 };

// Energy that would lift an island by fewer slops is rounding. Of more, a step takes back at most
// this fraction of the kinetic energy.
#define ENERGY_SLOPS 1e-3
#define MAX_ENERGY_CORRECTION 0.01

typedef struct {
    const Engine *engine;
    Island *island;
} IslandJob;

static void for_members(const Engine *engine, Island *island, PoolRangeTask *task) {
    pool_run_ranges(engine->world->cpu.pool, island->members.count, MEMBERS_PER_TASK, task,
                    &(IslandJob){engine, island});
}

static void for_edges(const Engine *engine, Island *island, PoolRangeTask *task) {
    pool_run_ranges(engine->world->cpu.pool, island->edges.count, EDGES_PER_TASK, task,
                    &(IslandJob){engine, island});
}

static ContactEdge *edge_at(const Island *island, size_t index, PoolRange range) {
    enum { PREFETCH_DISTANCE = 6 };
    if (index + PREFETCH_DISTANCE < range.end)
        contact_prefetch(island->edges.items[index + PREFETCH_DISTANCE].contact);
    return &island->edges.items[index];
}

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

// Adds the impulses of springs and joints to the problem's bodies.
static void add_impulses(Island *island) {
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

// It uses half of the step's forces.
static void solve_mean(const Engine *engine, Island *island, bool is_first) {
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
        add_impulses(island);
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
        solve_mean(engine, island, !attempt);
        max_step = timestep_check(engine, island);
        if (max_step >= island->step)
            break;
    }
    for_members(engine, island, set_paths_task);
}

static void target_end_task(void *context, PoolRange range) {
    const IslandJob *job = context;
    for (size_t i = range.first; i < range.end; i++) {
        ContactEdge *edge = edge_at(job->island, i, range);
        edge->violation =
            (float)contact_target_end(island_times(job->engine, job->island), edge->contact);
        for (uint32_t k = 0; k < edge->link_count; k++)
            job->island->problem.links.items[edge->first_link + k].is_off =
                edge->contact->patches[k].is_off;
    }
}

// The body keeps its mean velocity for now, which is what dampers should see.
static void drift_member(const Engine *engine, Island *island, size_t slot) {
    Member *member = member_at(engine, island, slot);
    RigidBody *body = body_at(engine, member->id);
    BodySim *sim = &engine->sims[member->id];
    SolverBody *solved = &island->problem.bodies.items[slot];
    member->mean = solved->motion;
    if (sim->soft) {
        soft_drift(sim->soft, island->step);
        return;
    }
    Pose *pose = &body->collider.pose, start = *pose;
    Vec3 displacement = vec3_scale(member->mean.velocity, island->step), spin = member->mean.spin;
    pose->position = vec3_add(pose->position, displacement);
    if (island->is_busy)
        pose->orientation = rigid_body_turn_roughly(body, island->step, pose->orientation, spin);
    else
        rigid_body_integrate_rotation(body, island->step, &pose->orientation, &spin);
    world_clamp_to_bounds(engine->world, body);
    sim->displacement = float3_from(vec3_sub(pose->position, start.position));
    sim->swing = (float)(body->sweep_radius * vec3_length(spin) * island->step);
    MotionBounds *bounds = &engine->bounds[member->id];
    bounds->moved = (float)vec3_distance(pose->position, start.position) + sim->swing;
    bounds->odometer += bounds->moved;
    body->motion = member->mean;
    Twist free = {
        vec3_add_scaled(member->start.velocity, engine->world->physics->gravity, island->step),
        rigid_body_transport_spin(body, member->start.spin, start.orientation, pose->orientation)};
    member->lift = vec3_dot(engine->world->physics->gravity,
                            vec3_sub(vec3_lerp(member->start.velocity, free.velocity, 0.5),
                                     member->mean.velocity)) *
                   island->step / body->inverse_mass;
    member->energy_gain =
        -rigid_body_kinetic_energy(body, member->start, start.orientation) -
        vec3_dot(engine->world->physics->gravity, displacement) / body->inverse_mass;
    *solved = solver_body(body, free);
    sim->acceleration = (Twist){vec3_negate(member->start.velocity), vec3_negate(free.spin)};
}

static void drift_task(void *context, PoolRange range) {
    const IslandJob *job = context;
    for (size_t i = range.first; i < range.end; i++)
        drift_member(job->engine, job->island, i);
}

static void read_contacts_task(void *context, PoolRange range) {
    const IslandJob *job = context;
    // Slower than this, a pile's own settling would keep it bouncing.
    double min_rebound = 2 * job->engine->world->gravity * job->island->step;
    for (size_t i = range.first; i < range.end; i++) {
        ContactEdge *edge = edge_at(job->island, i, range);
        Contact *contact = edge->contact;
        double load = 0, force = 0, approach = 0;
        FOR_EACH_PATCH(patch, contact) {
            load += patch->constraint.load;
            FOR_EACH_POINT(point, &patch->constraint) {
                force += point->force[SOLVE_END];
                approach = scalar_max(approach, point_is_on(point) ? point->approach : 0);
            }
        }
        contact->is_loaded = load > contact->noise;
        edge->force = contact->is_loaded ? (float)force : 0;
        edge->is_new = !contact->is_touching && approach > contact->noise;
        edge->had_hit =
            approach > contact->noise + min_rebound / 2 && (edge->is_new || contact->is_loaded);
        contact->is_touching |= contact->is_loaded || approach > 0;
    }
}

// Returns whether any contact rebounds.
static bool sum_contacts(const Engine *engine, Island *island) {
    double min_rebound = 2 * engine->world->gravity * island->step, hits = 0;
    bool rebounds = false;
    FOR_EACH_EDGE(edge, island) {
        island->shortfall = scalar_max(island->shortfall, edge->violation);
        if (edge->is_new) {
            Impact hit = contact_hit(engine, edge->contact);
            hit.impulse = edge->force * island->step;
            ARRAY_PUSH(island->hits, hit);
        }
        hits += edge->had_hit;
        rebounds |=
            edge->had_hit && contact_has_rebound(edge->contact, edge->contact->noise + min_rebound);
        for (int side = 0; side < 2; side++) {
            uint32_t slot = side ? edge->b : edge->a;
            if (slot == FIXED_SLOT)
                continue;
            Member *member = &island->members.items[slot];
            member->loaded_contacts += edge->force > 0;
            member->force += edge->force;
            member->had_hit |= edge->had_hit;
        }
    }
    if (island->is_busy)
        island->busy_level +=
            hits * scalar_min((double)island->members.count * HIT_COST, MAX_HIT_COST);
    return rebounds;
}

// Contacts can only take energy away. What a step has added is an error of its
// linearisation, so its velocities are scaled back, as in a projection method.
static double energy_correction(const Engine *engine, const Island *island) {
    if (!island_is_passive(island) || (island->joints.count && !island->is_busy))
        return 1;
    bool is_grounded = false;
    FOR_EACH_EDGE(edge, island) {
        if (edge->is_overlapped)
            return 1;
        is_grounded |= edge->force > 0 && (edge->a == FIXED_SLOT || edge->b == FIXED_SLOT);
    }
    double gain = 0, kinetic = 0, rounding = 0;
    for (size_t i = 0; i < island->members.count && is_grounded; i++) {
        const RigidBody *body = body_at(engine, island->members.items[i].id);
        double energy = rigid_body_kinetic_energy(body, island->problem.bodies.items[i].motion,
                                                  body->collider.pose.orientation);
        kinetic += energy;
        gain += energy + island->members.items[i].energy_gain;
        rounding += ENERGY_SLOPS * island->slop * engine->world->gravity / body->inverse_mass +
                    1e-12 * energy;
    }
    return gain > rounding ? sqrt(1 - scalar_min(gain / kinetic, MAX_ENERGY_CORRECTION)) : 1;
}

// A tall wall or a column would buckle under long steps, however still it is.
static double unrest_of(const Engine *engine, const Member *member, const RigidBody *body) {
    double gravity = engine->world->gravity;
    bool is_slender = body->sweep_radius > 0 && member->loaded_contacts <= MAX_SLENDER_CONTACTS &&
                      member->force * body->inverse_mass > SLENDER_LOAD * gravity;
    return is_slender || gravity == 0
               ? 1
               : scalar_min(vec3_length(engine->sims[member->id].acceleration.velocity) / gravity,
                            1);
}

static void settle_task(void *context, PoolRange range) {
    const IslandJob *job = context;
    const Engine *engine = job->engine;
    const Island *island = job->island;
    for (size_t i = range.first; i < range.end; i++) {
        Member *member = member_at(engine, island, i);
        RigidBody *body = body_at(engine, member->id);
        BodySim *sim = &engine->sims[member->id];
        if (sim->soft) {
            soft_finish(sim->soft, body);
        } else {
            body->motion = island->problem.bodies.items[i].motion;
            sim->acceleration = twist_add_scaled(
                (Twist){0}, twist_add_scaled(body->motion, sim->acceleration, 1), 1 / island->step);
        }
        sim->unrest = (float)unrest_of(engine, member, body);
        if (member->had_hit) // a steady force predicts the next step; an impact does not
            sim->acceleration = (Twist){0};
        sim->support = (float)member->force;
        sim->time = engine->now;
        sim->last_step = island->nominal_step;
        sim->busy_level = island->busy_level;
        sim->effort = (float)island->effort;
        sim->newton_wait = (uint8_t)island->newton_wait;
        sim->speed_margin /= 2;
        sim->island_speed = (float)island->max_speed;
        member->is_still = sleep_update_member(engine, island, member);
    }
}

// What the end solve and the bodies' rise have added to the energy, beyond a tolerance, J. Contacts
// cannot add any, so it is 0 where anything else could.
static double energy_gain(const Engine *engine, const Island *island, SolveResult result) {
    if (!island_is_passive(island))
        return 0;
    double gain = result.slope + result.curvature / 2, mass = 0;
    for (size_t i = 0; i < island->members.count; i++) {
        gain += island->members.items[i].lift;
        mass += 1 / island->problem.bodies.items[i].inverse_mass;
    }
    return gain - 10 * ENERGY_SLOPS * mass * engine->world->gravity * island->slop;
}

// Sweeps that run out leave a deep pile springy, which shows as a gain of energy.
static void update_effort(Island *island, bool needs_more) {
    island->effort =
        scalar_clamp(island->effort * (needs_more ? EFFORT_GROWTH : EFFORT_DECAY), 1, MAX_EFFORT);
}

static void solve_end(const Engine *engine, Island *island) {
    if (island->joints.count) {
        springs_apply_half_step(engine, island, island->end);
        joints_prepare(engine, island, SOLVE_END);
        add_impulses(island);
    }
    for (size_t i = 0; i < island->members.count && island->has_soft; i++)
        if (engine->sims[island->members.items[i].id].soft)
            soft_begin_end(engine, island, &island->members.items[i]);
    solver_drop_links(island->workspace, &island->problem, engine->world->cpu.pool);
    SolveResult result = island_solve(engine, island, SOLVE_END);
    double gain = energy_gain(engine, island, result);
    update_effort(island, !result.converged && gain > 0);
    double work = island_work(engine, island);
    island->work += work;
    joints_take_results(engine, island, SOLVE_END, 1);
    for_edges(engine, island, read_contacts_task);
    if (sum_contacts(engine, island))
        island_rebound(engine, island, work - result.slope - result.curvature / 2);
    double scale = island->is_busy && gain <= 0 ? 1 : energy_correction(engine, island);
    for (size_t i = 0; i < island->members.count && scale < 1; i++) {
        Twist *motion = &island->problem.bodies.items[i].motion;
        *motion = twist_add_scaled((Twist){0}, *motion, scale);
    }
}

// For a cut at the step's very start, where a solve would be all rounding. The bodies only coast.
static void abandon_step(const Engine *engine, Island *island) {
    FOR_EACH_MEMBER(member, island) {
        BodySim *sim = &engine->sims[member->id];
        if (!sim->soft)
            path_advance(engine, member->id);
        sim->time = engine->now;
        path_break_odometer(engine, member->id);
        sim->busy_level = island->busy_level;
    }
}

void island_finish(const Engine *engine, Island *island) {
    double base_step = engine->sims[island->members.items->id].base_step;
    island->falls_asleep = false;
    if (engine->now < island->end) {
        island->busy_level +=
            scalar_min((double)(island->members.count - 1) * CUT_COST, MAX_CUT_COST);
        double planned = island->step;
        island->end = engine->now;
        island->step = island->end - island->start;
        if (island->step < MIN_CUT_FRACTION * planned) {
            abandon_step(engine, island);
            return;
        }
        solve_mean(engine, island, false);
    }
    for_edges(engine, island, target_end_task);
    joints_take_results(engine, island, SOLVE_MEAN, 1);
    for_members(engine, island, drift_task);
    solve_end(engine, island);
    island->busy_level = timestep_decay_busy_level(scalar_min(island->busy_level, MAX_BUSY_LEVEL),
                                                   island->step, base_step);
    island->newton_wait = solver_refused_newton(island->workspace) ? NEWTON_WAIT
                          : island->newton_wait                    ? island->newton_wait - 1
                                                                   : 0;
    for_members(engine, island, settle_task);
    island->falls_asleep = sleep_is_due(engine, island);
    for (size_t i = 0; i < island->joints.count && island->falls_asleep; i++)
        joint_begin_sleep(&engine->joints.items[island->joints.items[i]]);
}
