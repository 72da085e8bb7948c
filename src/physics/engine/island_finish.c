// The end of an island's step: its bodies move, and the end solve gives their velocities.
#include "physics/engine/fracture.h"
#include "physics/engine/island_loops.h"
#include "physics/engine/joints.h"

// A cut within this fraction of a step is at its start.
#define MIN_CUT_FRACTION 1e-4

enum { NEWTON_WAIT = 64 }; // steps; see Island.newton_wait

// What a hit in a busy island, or a cut, adds to its busy level: so much for each member, up to a
// limit. One cut is never enough, so a row of any length passes an impulse on exactly.
#define HIT_COST (1.0 / 16)
#define MAX_HIT_COST 2
#define CUT_COST (1.0 / 48)
#define MAX_CUT_COST 0.6
#define MAX_BUSY_LEVEL 4

// A box is slender if it bears so many times its weight through no more than so many contacts.
enum { SLENDER_LOAD = 12, MAX_SLENDER_CONTACTS = 6 };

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
        island->is_grounded |= edge->force > 0 && (edge->a == FIXED_SLOT || edge->b == FIXED_SLOT);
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

static void solve_end(const Engine *engine, Island *island) {
    if (island->joints.count) {
        springs_apply_half_step(engine, island, island->end);
        joints_prepare(engine, island, SOLVE_END);
        island_add_impulses(island);
    }
    for (size_t i = 0; i < island->members.count && island->has_soft; i++)
        if (engine->sims[island->members.items[i].id].soft)
            soft_begin_end(engine, island, &island->members.items[i]);
    solver_drop_links(island->workspace, &island->problem, engine->world->cpu.pool);
    SolveResult result = island_solve(engine, island, SOLVE_END);
    bool breaks = fracture_check(engine, island, &result);
    bool has_gained = island_check_energy(engine, island, result);
    double work = island_work(engine, island);
    island->work += work;
    joints_take_results(engine, island, SOLVE_END, 1);
    for_edges(engine, island, read_contacts_task);
    bool rebounds = sum_contacts(engine, island);
    if (breaks)
        fracture_release_contacts(island);
    else
        island_stop_wedged(engine, island);
    if (rebounds)
        island_rebound(engine, island, work - result.slope - result.curvature / 2);
    if (has_gained || !island->is_busy)
        island_project_energy(engine, island);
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
        island_solve_mean(engine, island, false);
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
    island->falls_asleep = !island_is_overloaded(island) && sleep_is_due(engine, island);
    for (size_t i = 0; i < island->joints.count && island->falls_asleep; i++)
        joint_begin_sleep(&engine->joints.items[island->joints.items[i]]);
}
