// The coupled solver's step loop and position integration.
#include "physics/solvers/coupled/joints.h"
#include "physics/solvers/solvers.h"

// A step is chosen again at most so often, after impacts or unexpected speeds.
enum { MAX_STEP_ATTEMPTS = 8 };

static void *create(World *world) {
    Coupled *solver = memory_new(1, sizeof *solver);
    const Model *model = world->model;
    solver->world = world;
    solver->sims = memory_new(world->bodies.count + 1, sizeof(CoupledBody));
    for (uint32_t id = 0; id < world->bodies.count; id++)
        solver->sims[id].principal_axes = shape_principal_axes(body_at(solver, id)->collider.shape);
    for (size_t id = 0; id < model->bodies.count; id++)
        solver->sims[id].ghost = model->bodies.items[id].ghost;
    for (const SoftBodyDesc *soft_desc = model->soft_bodies.items;
         soft_desc < model->soft_bodies.items + model->soft_bodies.count; soft_desc++) {
        const Body *body = &model->bodies.items[soft_desc->id];
        SoftBody *soft = solver->sims[soft_desc->id].soft = memory_new(1, sizeof *soft);
        *soft = soft_body_create(&soft_desc->tet_mesh,
                                 world->scene->body_descs.items[body->desc_index].soft, body->shape,
                                 body->mass, world->cpu.isa);
        soft_body_reset(soft, body_at(solver, soft_desc->id)->collider.pose, (Twist){0});
    }
    joints_create(solver);
    return solver;
}

static void destroy(void *state) {
    Coupled *solver = state;
    for (size_t id = 0; id < solver->world->bodies.count; id++) {
        if (solver->sims[id].soft)
            soft_body_free(solver->sims[id].soft);
        free(solver->sims[id].soft);
    }
    joints_free(solver);
    void *arrays[] = {solver->sims,
                      solver->awake.items,
                      solver->contact_pairs.items,
                      solver->active_joints.items,
                      solver->owners.items,
                      solver->proxies.items,
                      solver->weights.items,
                      solver->members.items,
                      solver->old_points.items,
                      solver->roots.items,
                      solver->queue.items,
                      solver->marks.items};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        free(arrays[i]);
    problem_free(&solver->problem);
    island_solver_free(&solver->island_solver);
    contact_set_free(&solver->found);
    node_solver_free(&solver->node_solver);
    free(solver->node_points.items);
    soft_contacts_free(&solver->soft_found);
    joint_soft_free(&solver->snapshots);
    free(solver);
}

// Takes in what emitters, rules and scripts have done since the last tick.
static void sync_changes(Coupled *solver, uint32_t id) {
    CoupledBody *sim = &solver->sims[id];
    RigidBody *body = body_at(solver, id);
    if (sim->spawned && !body->resized && !body->scripted)
        return;
    if (sim->soft && !sim->spawned)
        soft_body_reset(sim->soft, body->collider.pose, body->motion);
    else if (sim->soft)
        soft_body_transform(sim->soft, sim->exported_pose, body->collider.pose,
                            twist_add_scaled(body->motion, sim->exported_motion, -1),
                            1 / body->inverse_mass);
    if (sim->soft)
        soft_body_fit_rigid(sim->soft, body);
    if (!sim->spawned)
        sim->acceleration.velocity = solver->world->physics->gravity;
    sim->spawned = true;
    sim->sleep_time = 0;
    body->resized = body->grew = body->scripted = false;
    FOR_EACH_JOINT_OF(index, solver, id)
    springs_compute_masses(solver, &solver->joints.items[*index]);
    sleep_wake_body(solver, id);
}

static void integrate_body(Coupled *solver, uint32_t id) {
    CoupledBody *sim = &solver->sims[id];
    RigidBody *body = body_at(solver, id);
    SoftBody *soft = sim->soft;
    sim->start = body->motion;
    if (!soft) {
        Pose pose = coupled_integrate_pose(solver, id, sim->mean, solver->step);
        sim->unforced = (Twist){body->motion.velocity,
                                rigid_body_transport_spin(
                                    body, body->motion.spin,
                                    quat_mul(body->collider.pose.orientation, sim->principal_axes),
                                    quat_mul(pose.orientation, sim->principal_axes))};
        body->collider.pose = pose;
        body->motion = sim->mean;
        world_clamp_to_bounds(solver->world, body);
        return;
    }
    for (size_t i = 0; i < soft->node_count; i++) {
        SoftNode *node = &soft->nodes[i];
        soft->positions[i] = vec3_add_scaled(soft->positions[i], node->solved, solver->step);
        node->start_velocity = node->velocity;
        node->velocity = node->solved;
    }
    soft->surface_is_current = false;
    soft_body_compute_forces(soft);
}

// A pair that had been apart and now bears a load has had an inelastic hit.
static void finish_contact(Coupled *solver, const Pair *pair) {
    CoupledContact *contact = pair_contact(pair);
    CoupledBody *a = &solver->sims[pair->a], *b = &solver->sims[pair->b];
    Impact impact = {solver->time, pair->a, pair->b};
    double min_gap = INFINITY, load = 0;
    for (const CoupledPoint *point = contact->points; point < contact->points + contact->count;
         point++) {
        double force = vec3_dot(point->forces[SOLVE_END], point->normal);
        double approach =
            vec3_dot(point->normal, vec3_sub(twist_velocity_at(a->start, point->arms[0]),
                                             twist_velocity_at(b->start, point->arms[1])));
        if (force > 0 && approach > impact.speed)
            impact =
                (Impact){solver->time, pair->a, pair->b, point->position, point->normal, approach};
        min_gap = scalar_min(min_gap, point->end_gap);
        load += force;
    }
    a->support += load;
    b->support += load;
    impact.impulse = load * solver->step;
    if (!contact->touching && !contact->impact_count && impact.speed > 0) {
        world_record_impact(solver->world, impact);
        a->had_impact = b->had_impact = true;
    }
    double slop = pair_slop(body_at(solver, pair->a), body_at(solver, pair->b));
    contact->touching = load > 0 || (contact->touching && min_gap <= RELEASE_SLOPS * slop);
    contact->impact_count = 0;
}

static void finish_body(Coupled *solver, uint32_t id) {
    CoupledBody *sim = &solver->sims[id];
    RigidBody *body = body_at(solver, id);
    if (sim->soft) {
        for (size_t i = 0; i < sim->soft->node_count; i++)
            sim->soft->nodes[i].velocity = sim->soft->nodes[i].solved;
        soft_body_fit_rigid(sim->soft, body);
    } else {
        body->motion = solver->problem.bodies.items[sim->slot].motion;
        if (sim->had_impact)
            world_record_bounce(solver->world, (Bounce){id, solver->time, body->collider.pose,
                                                        sim->start, body->motion});
        else
            sim->acceleration = twist_add_scaled(
                (Twist){0}, twist_add_scaled(body->motion, sim->unforced, -1), 1 / solver->step);
    }
    sim->had_impact = false;
    sim->speed_margin /= 2;
}

static void finish_step(Coupled *solver) {
    for (size_t i = 0; i < solver->awake.count; i++)
        solver->sims[solver->awake.items[i]].support = 0;
    for (size_t i = 0; i < solver->contact_pairs.count; i++)
        finish_contact(solver, pair_at(solver, solver->contact_pairs.items[i]));
    for (size_t i = 0; i < solver->awake.count; i++)
        finish_body(solver, solver->awake.items[i]);
    for (size_t i = 0; i < solver->active_joints.count; i++)
        joint_update_load(solver, &solver->joints.items[solver->active_joints.items[i]],
                          solver->step);
    sleep_update(solver);
}

static void take_step(Coupled *solver, double end) {
    joints_list_active(solver);
    for (int attempts = 1;; attempts++) {
        timestep_choose(solver, end - solver->time);
        contact_cache_update_all(solver);
        if (coupled_resolve_impacts(solver) && attempts < MAX_STEP_ATTEMPTS)
            continue;
        solve_mean(solver);
        if (!timestep_needs_retry(solver) || attempts >= MAX_STEP_ATTEMPTS)
            break;
    }
    solve_accept_mean(solver);
    for (size_t i = 0; i < solver->awake.count; i++)
        integrate_body(solver, solver->awake.items[i]);
    solver->time =
        end - solver->time <= solver->step * (1 + 1e-9) ? end : solver->time + solver->step;
    solve_end(solver);
    finish_step(solver);
}

static void advance(void *state) {
    Coupled *solver = state;
    const World *world = solver->world;
    solver->time = world->tick_start;
    for (size_t i = 0; i < world->moving.count; i++)
        sync_changes(solver, world->moving.items[i]);
    while (solver->time < world->tick_end && !world->joint_failure.joint) {
        double end = scalar_min(joints_release(solver), world->tick_end);
        end = world->tick_end - end < 1e-12 ? world->tick_end : end;
        if (world->model->soft_bodies.count)
            state_export_snapshot(solver);
        if (solver->awake.count)
            take_step(solver, end);
        else
            solver->time = end;
    }
    for (size_t i = 0; i < world->model->soft_bodies.count; i++) {
        uint32_t id = world->model->soft_bodies.items[i].id;
        solver->sims[id].exported_motion = body_at(solver, id)->motion;
        solver->sims[id].exported_pose = body_at(solver, id)->collider.pose;
    }
}

const Solver COUPLED_SOLVER = {create, advance, destroy, state_export_frame};
