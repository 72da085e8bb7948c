#include "physics/solvers/coupled/joints.h"
#include "physics/solvers/solver.h"

// A step is planned again at most so often, after bounces or surprises.
enum { MAX_PLANS = 8 };

static void *create(World *world) {
    Coupled *solver = memory_new(1, sizeof *solver);
    const Model *model = world->model;
    solver->world = world;
    solver->actors = memory_new(world->bodies.count + 1, sizeof(Actor));
    for (uint32_t id = 0; id < world->bodies.count; id++)
        solver->actors[id].principal =
            shape_principal_axes(coupled_body(solver, id)->collider.shape);
    for (size_t id = 0; id < model->bodies.count; id++)
        solver->actors[id].ghost = model->bodies.items[id].ghost;
    for (const SoftBodyDesc *soft_desc = model->soft_bodies.items;
         soft_desc < model->soft_bodies.items + model->soft_bodies.count; soft_desc++) {
        const Body *body = &model->bodies.items[soft_desc->id];
        Flesh *flesh = solver->actors[soft_desc->id].flesh = memory_new(1, sizeof *flesh);
        *flesh = flesh_create(&soft_desc->tet_mesh, world->scene->entries.items[body->entry].soft,
                              body->shape, body->mass, world->cpu.isa);
        flesh_place(flesh, coupled_body(solver, soft_desc->id)->collider.pose, (Twist){0});
    }
    bonds_create(solver);
    return solver;
}

static void destroy(void *state) {
    Coupled *solver = state;
    for (size_t id = 0; id < solver->world->bodies.count; id++) {
        if (solver->actors[id].flesh)
            flesh_free(solver->actors[id].flesh);
        free(solver->actors[id].flesh);
    }
    bonds_free(solver);
    void *arrays[] = {solver->actors,       solver->awake.items,   solver->meetings.items,
                      solver->joined.items, solver->origins.items, solver->handles.items,
                      solver->shares.items, solver->members.items, solver->old_spots.items,
                      solver->roots.items,  solver->queue.items,   solver->marks.items};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        free(arrays[i]);
    problem_free(&solver->problem);
    islands_free(&solver->islands);
    touchpoints_free(&solver->found);
    soft_touches_free(&solver->soft_found);
    joint_soft_free(&solver->snapshots);
    free(solver);
}

Pose actor_pose_after(const Coupled *solver, uint32_t id, Twist mean, double step) {
    const RigidBody *body = coupled_body(solver, id);
    Pose pose = body->collider.pose;
    Quat principal = solver->actors[id].principal, turned = quat_mul(pose.orientation, principal);
    rigid_body_tumble(body, step, &turned, &mean.spin);
    return (Pose){vec3_add_scaled(pose.position, mean.velocity, step),
                  quat_mul(turned, quat_inverse(principal))};
}

// Takes in what emitters, rules and scripts have done since the last tick.
static void notice_changes(Coupled *solver, uint32_t id) {
    Actor *actor = &solver->actors[id];
    RigidBody *body = coupled_body(solver, id);
    if (actor->known && !body->resized && !body->scripted)
        return;
    if (actor->flesh && !actor->known)
        flesh_place(actor->flesh, body->collider.pose, body->motion);
    else if (actor->flesh)
        flesh_displace(actor->flesh, actor->told_pose, body->collider.pose,
                       motion_add_scaled(body->motion, actor->told, -1), 1 / body->inverse_mass);
    if (actor->flesh)
        flesh_summarise(actor->flesh, body);
    if (!actor->known)
        actor->acceleration.velocity = solver->world->physics->gravity;
    actor->known = true;
    actor->still_time = 0;
    body->resized = body->grew = body->scripted = false;
    FOR_EACH_BOND_OF(index, solver, id) springs_weigh(solver, &solver->bonds.items[*index]);
    rest_wake(solver, id);
}

static void move_body(Coupled *solver, uint32_t id) {
    Actor *actor = &solver->actors[id];
    RigidBody *body = coupled_body(solver, id);
    Flesh *flesh = actor->flesh;
    actor->began = body->motion;
    if (!flesh) {
        Pose pose = actor_pose_after(solver, id, actor->mean, solver->step);
        actor->coasting = (Twist){
            body->motion.velocity,
            rigid_body_carry_spin(body, body->motion.spin,
                                  quat_mul(body->collider.pose.orientation, actor->principal),
                                  quat_mul(pose.orientation, actor->principal))};
        body->collider.pose = pose;
        body->motion = actor->mean;
        world_confine(solver->world, body);
        return;
    }
    for (size_t i = 0; i < flesh->count; i++) {
        Node *node = &flesh->nodes[i];
        flesh->places[i] = vec3_add_scaled(flesh->places[i], node->solved, solver->step);
        node->began = node->velocity;
        node->velocity = node->solved;
    }
    flesh->hull_is_fitted = false;
    flesh_find_forces(flesh);
}

// A pair that had been apart and now bears a load has had a hit with no bounce.
static void note_contact(Coupled *solver, const Pair *pair) {
    Meeting *meeting = meeting_of(pair);
    Actor *a = &solver->actors[pair->a], *b = &solver->actors[pair->b];
    Impact impact = {solver->time, pair->a, pair->b};
    double nearest = INFINITY, load = 0;
    for (const Spot *spot = meeting->spots; spot < meeting->spots + meeting->count; spot++) {
        double force = vec3_dot(spot->forces[SOLVE_END], spot->normal);
        double approach = vec3_dot(spot->normal, vec3_sub(motion_at(a->began, spot->arms[0]),
                                                          motion_at(b->began, spot->arms[1])));
        if (force > 0 && approach > impact.speed)
            impact =
                (Impact){solver->time, pair->a, pair->b, spot->position, spot->normal, approach};
        nearest = scalar_min(nearest, spot->end_gap);
        load += force;
    }
    a->support += load;
    b->support += load;
    impact.impulse = load * solver->step;
    if (!meeting->touching && !meeting->blows && impact.speed > 0) {
        world_note_impact(solver->world, impact);
        a->struck = b->struck = true;
    }
    double slop = pair_slop(coupled_body(solver, pair->a), coupled_body(solver, pair->b));
    meeting->touching = load > 0 || (meeting->touching && nearest <= RELEASE_SLOPS * slop);
    meeting->blows = 0;
}

static void finish_body(Coupled *solver, uint32_t id) {
    Actor *actor = &solver->actors[id];
    RigidBody *body = coupled_body(solver, id);
    if (actor->flesh) {
        for (size_t i = 0; i < actor->flesh->count; i++)
            actor->flesh->nodes[i].velocity = actor->flesh->nodes[i].solved;
        flesh_summarise(actor->flesh, body);
    } else {
        body->motion = solver->problem.bodies.items[actor->slot].motion;
        if (actor->struck)
            world_note_bounce(solver->world, (Bounce){id, solver->time, body->collider.pose,
                                                      actor->began, body->motion});
        else
            actor->acceleration = motion_add_scaled(
                (Twist){0}, motion_add_scaled(body->motion, actor->coasting, -1), 1 / solver->step);
    }
    actor->struck = false;
    actor->surprise /= 2;
}

static void finish_step(Coupled *solver) {
    for (size_t i = 0; i < solver->awake.count; i++)
        solver->actors[solver->awake.items[i]].support = 0;
    for (size_t i = 0; i < solver->meetings.count; i++)
        note_contact(solver, coupled_pair(solver, solver->meetings.items[i]));
    for (size_t i = 0; i < solver->awake.count; i++)
        finish_body(solver, solver->awake.items[i]);
    for (size_t i = 0; i < solver->joined.count; i++)
        bond_bear(solver, &solver->bonds.items[solver->joined.items[i]], solver->step);
    rest_settle(solver);
}

static void take_step(Coupled *solver, double end) {
    bonds_list(solver);
    for (int plans = 1;; plans++) {
        plan_step(solver, end - solver->time);
        meetings_gather(solver);
        if (impacts_take(solver) && plans < MAX_PLANS)
            continue;
        solve_mean(solver);
        if (!plan_was_wrong(solver) || plans >= MAX_PLANS)
            break;
    }
    solve_accept_mean(solver);
    for (size_t i = 0; i < solver->awake.count; i++)
        move_body(solver, solver->awake.items[i]);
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
        notice_changes(solver, world->moving.items[i]);
    while (solver->time < world->tick_end && !world->torn.joint) {
        double end = scalar_min(bonds_release(solver), world->tick_end);
        end = world->tick_end - end < 1e-12 ? world->tick_end : end;
        if (world->model->soft_bodies.count)
            joint_soft_take_snapshot(solver);
        if (solver->awake.count)
            take_step(solver, end);
        else
            solver->time = end;
    }
    for (size_t i = 0; i < world->model->soft_bodies.count; i++) {
        uint32_t id = world->model->soft_bodies.items[i].id;
        solver->actors[id].told = coupled_body(solver, id)->motion;
        solver->actors[id].told_pose = coupled_body(solver, id)->collider.pose;
    }
}

const Solver COUPLED_SOLVER = {create, advance, destroy, joint_soft_report};
