// The simulation loop: chooses a solver, and runs it with the emitters, rules and script edits.
#include "physics/simulation.h"

#include "physics/apply_edits.h"
#include "physics/emitters.h"
#include "physics/rules.h"
#include "physics/solvers/solvers.h"

struct Simulation {
    const Scene *scene;
    const Model *model;
    World world;
    const Solver *solver;
    void *solver_state;
    Emitters emitters;
    RuleState *rule_states; // NULL if there are no rules, and no script
    double *new_masses;     // NULL if there is no script
    Physics physics;        // a copy of the scene's, for a script to change
    long ticks;
    size_t moving_before; // how many bodies moved when the last tick began
    size_t bodies_before; // and how many the model had
};

static const Solver *choose_solver(const Scene *scene) {
    static const Solver *const solvers[] = {
        [SOLVER_SEQUENTIAL] = &ENGINE_SOLVER,
        [SOLVER_SIMULTANEOUS] = &ENGINE_SOLVER,
        [SOLVER_REPULSION] = &REPULSION_SOLVER,
        [SOLVER_SHOCK] = &SHOCK_SOLVER,
    };
    return solvers[scene->physics.solver];
}

// The world needs a state for every body, so the late ones are given their emitter's.
static World create_world(const Scene *scene, Model *model, const Frame *start, Cpu cpu) {
    if (start->states.count == model->bodies.count)
        return world_create(scene, model, start, cpu);
    Frame all = {0};
    for (uint32_t id = 0; id < model->bodies.count; id++) {
        const BodyDesc *desc = &scene->body_descs.items[model->bodies.items[id].desc_index];
        const BodyState *state = frame_find(start, id);
        ARRAY_PUSH(all.states,
                   state ? *state : (BodyState){.id = id, .pose = body_desc_pose(desc)});
    }
    World world = world_create(scene, model, &all, cpu);
    frame_free(&all);
    return world;
}

Simulation *simulation_create(const Scene *scene, Model *model, const Frame *start, Cpu cpu) {
    Simulation *simulation = memory_new(1, sizeof *simulation);
    simulation->scene = scene;
    simulation->model = model;
    simulation->world = create_world(scene, model, start, cpu);
    simulation->emitters = emitters_create(scene, model, &simulation->world);
    simulation->solver = choose_solver(scene);
    simulation->solver_state = simulation->solver->create(&simulation->world);
    if (scene->script) {
        simulation->physics = scene->physics;
        simulation->world.physics = &simulation->physics;
        simulation->new_masses = memory_new(model->bodies.count, sizeof(double));
    }
    if (scene->rules.count || scene->script) {
        simulation->rule_states = memory_new(model->bodies.count, sizeof(RuleState));
        for (size_t id = 0; id < model->bodies.count; id++)
            simulation->rule_states[id].tint = TINT_NONE;
    }
    return simulation;
}

void simulation_destroy(Simulation *simulation) {
    simulation->solver->destroy(simulation->solver_state);
    emitters_free(&simulation->emitters);
    world_free(&simulation->world);
    free(simulation->rule_states);
    free(simulation->new_masses);
    free(simulation);
}

void simulation_warn_of_overlap(const Simulation *simulation, const char *name,
                                const Progress *progress) {
    const World *world = &simulation->world;
    const Pair *worst = NULL;
    double deepest = 0;
    size_t count = 0;
    for (size_t i = 0; i < world->broad_phase.pairs.count; i++) {
        const Pair *pair = &world->broad_phase.pairs.items[i];
        const RigidBody *a = &world->bodies.items[pair->a], *b = &world->bodies.items[pair->b];
        double depth = -world_separation(world, pair);
        if (depth < OVERLAP_SLOPS * pair_slop(a, b) ||
            (pair_both_move(a, b) && !world->physics->collisions) ||
            model_filters_pair(simulation->model, NULL, pair->a, pair->b))
            continue;
        count++;
        if (depth > deepest) {
            deepest = depth;
            worst = pair;
        }
    }
    if (!worst)
        return;
    const Body *bodies = simulation->model->bodies.items;
    const char *second = rigid_body_is_wall(&world->bodies.items[worst->b]) ? "physics.bounds"
                                                                            : bodies[worst->b].name;
    progress_warn(progress, WARNING_ORDINARY,
                  "%s: \"%s\" and \"%s\" overlap by %.3g m at the start, which a run will undo "
                  "(pairs that overlap: %zu)",
                  name, bodies[worst->a].name, second, deepest, count);
}

void simulation_warn_of_failures(const Simulation *simulation, const char *name,
                                 const Progress *progress) {
    const World *world = &simulation->world;
    if (world->unconverged.count)
        progress_warn(progress, WARNING_ORDINARY,
                      "%s: the solver fell short, first at t = %g s, and by at most %.3g m/s, so "
                      "check the run with `topple info` (solves that did: %zu)",
                      name, world->unconverged.first_time, world->unconverged.max_residual,
                      world->unconverged.count);
    if (world->too_large)
        progress_warn(
            progress, WARNING_ORDINARY,
            "%s: \"%s\" did not fit within physics.bounds, so it was held in their middle", name,
            simulation->model->bodies.items[world->too_large - world->bodies.items].name);
    if (simulation->ticks == scene_ticks(simulation->scene))
        emitters_warn_of_unspawned(&simulation->emitters, world->tick_end, name, progress);
}

void simulation_warn_of_delays(Simulation *simulation, const char *name, const Progress *progress) {
    emitters_warn_of_delays(&simulation->emitters, simulation->scene,
                            rate_time(simulation->scene->time.fps, simulation->ticks), name,
                            progress);
}

// Bodies can spawn only while the solver is stopped, so a tick in which some are due is subdivided.
void simulation_advance(Simulation *simulation) {
    World *world = &simulation->world;
    double start = world->tick_end;
    double end = rate_time(simulation->scene->time.fps, ++simulation->ticks);
    simulation->moving_before = world->moving.count;
    simulation->bodies_before = simulation->model->bodies.count;
    while (world->tick_end < end) {
        world->tick_start = world->tick_end;
        world->tick_end = emitters_next_stop(&simulation->emitters, start, world->tick_start, end);
        simulation->solver->advance(simulation->solver_state);
        emitters_spawn(&simulation->emitters, world);
    }
}

// Gives the frame a state for each body that has spawned.
static void list_present_bodies(const Simulation *simulation, Frame *frame) {
    frame->states.count = 0;
    for (uint32_t id = 0; id < simulation->model->bodies.count; id++) {
        const RigidBody *body = &simulation->world.bodies.items[id];
        if (!body->absent)
            ARRAY_PUSH(frame->states, (BodyState){.id = id, .tint = TINT_NONE});
    }
}

// New pieces keep what rules and scripts have done to their body's colour.
static void inherit_states(Simulation *simulation) {
    size_t count = simulation->model->bodies.count;
    if (simulation->rule_states)
        simulation->rule_states =
            memory_require(realloc(simulation->rule_states, count * sizeof(RuleState)));
    if (simulation->new_masses)
        simulation->new_masses =
            memory_require(realloc(simulation->new_masses, count * sizeof(double)));
    for (size_t id = simulation->bodies_before; id < count; id++) {
        if (simulation->rule_states)
            simulation->rule_states[id] =
                simulation->rule_states[model_whole_id(simulation->model, (uint32_t)id)];
        if (simulation->new_masses)
            simulation->new_masses[id] = 0;
    }
}

static void restore_edits(const Simulation *simulation, Frame *frame) {
    for (size_t i = 0; i < frame->states.count; i++) {
        BodyState *state = &frame->states.items[i];
        state->tint = simulation->rule_states[state->id].tint;
        state->new_mass = simulation->new_masses[state->id];
    }
}

static bool fail_for_contradiction(const Simulation *simulation, Error *error) {
    const Failure *failure = &simulation->world.failure;
    const Body *bodies = simulation->model->bodies.items;
    const Joint *joint = failure->joint;
    if (!joint)
        return FAIL(error,
                    "the drive of \"%s\" crushes \"%s\" at t = %.3g s: that has nowhere to go, and "
                    "nothing can stop a drive. Leave it room, or use a joint whose motor has a "
                    "\"force\" or \"torque\"",
                    bodies[failure->driven].name, bodies[failure->body].name, failure->time);
    const char *name = bodies[joint->ids[END_BODY]].name;
    const char *limit =
        simulation->scene->joints.items[joint->desc_index].type == JOINT_HINGE ? "torque" : "force";
    if (failure->kind == FAILURE_CRUSH)
        return FAIL(error,
                    "the motor of joints[%u], which moves \"%s\", crushes \"%s\" at t = %.3g s: "
                    "that has nowhere to go, and the motor has no limit. Leave it room, or give "
                    "the motor a \"%s\"",
                    joint->desc_index, name, bodies[failure->body].name, failure->time, limit);
    if (failure->kind == FAILURE_MOTOR)
        return FAIL(error,
                    "the motor of joints[%u] cannot keep \"%s\" at its speed at t = %.3g s: it has "
                    "no limit, and is at odds with another motor or joint, or with a body in its "
                    "way. Give the motor a \"%s\"",
                    joint->desc_index, name, failure->time, limit);
    return FAIL(error,
                "joints[%u] cannot hold \"%s\" at t = %.3g s: it is at odds with another joint, or "
                "holds a body inside another. Move them apart, or join the two with \"collide\": "
                "false",
                joint->desc_index, name, failure->time);
}

bool simulation_update_frame(Simulation *simulation, Frame *frame, Error *error) {
    World *world = &simulation->world;
    if (world->failure.kind)
        return fail_for_contradiction(simulation, error);
    frame->time = world->tick_end;
    bool any_broke = simulation->model->bodies.count > simulation->bodies_before;
    if (any_broke)
        inherit_states(simulation);
    if (any_broke || world->moving.count > simulation->moving_before)
        list_present_bodies(simulation, frame);
    if (simulation->new_masses)
        restore_edits(simulation, frame);
    if (simulation->scene->rules.count)
        rules_apply(simulation->scene, world, simulation->rule_states, frame);
    event_log_flush(&world->events, frame);
    for (size_t i = 0; i < frame->states.count; i++) {
        BodyState *state = &frame->states.items[i];
        const RigidBody *body = &world->bodies.items[state->id];
        if (!rigid_body_is_finite(body))
            return FAIL(error, "the simulation blew up: body \"%s\" ran away at t = %g s",
                        simulation->model->bodies.items[state->id].name, frame->time);
        state->pose = body->collider.pose;
        state->motion = body->motion;
        if (body->collider.shape.kind == SHAPE_SPHERE)
            state->radius = shape_radius(body->collider.shape);
    }
    if (simulation->solver->export_state)
        simulation->solver->export_state(simulation->solver_state, frame);
    return true;
}

bool simulation_tick(Simulation *simulation, Frame *frame, Error *error) {
    simulation_advance(simulation);
    return simulation_update_frame(simulation, frame, error);
}

void simulation_apply_edits(Simulation *simulation, Frame *frame, const Edits *edits) {
    for (size_t i = 0; i < edits->painted.count; i++) {
        uint32_t id = edits->painted.items[i];
        simulation->rule_states[id].tint = frame_find(frame, id)->tint;
    }
    for (size_t i = 0; i < edits->changed.count; i++) {
        uint32_t id = edits->changed.items[i];
        simulation->new_masses[id] = frame_find(frame, id)->new_mass;
    }
    if (edits->collisions != simulation->physics.collisions)
        wake_all_bodies(&simulation->world);
    simulation->physics.collisions = edits->collisions;
    apply_body_edits(&simulation->world, simulation->solver, simulation->solver_state, frame,
                     &edits->changed);
}
