// The `sequential` solver's step loop.
#include "physics/solvers/sequential/sequential.h"

#include "physics/solvers/sequential/integrate.h"
#include "physics/solvers/sequential/warm_start.h"
#include "physics/solvers/solvers.h"

static void *create(World *world) {
    Sequential *solver = memory_new(1, sizeof *solver);
    size_t count = world->bodies.count;
    solver->world = world;
    solver->paths = bytes_reserve_aligned(&solver->path_memory, count * sizeof(BodyPath));
    solver->sims = memory_new(count, sizeof(SequentialBody));
    for (size_t i = 0; i < MAX_SIMULTANEOUS_IMPACTS; i++)
        solver->impact_contacts[i] =
            memory_new(1, sizeof(Contact) + MANIFOLD_MAX_POINTS * sizeof(ConstraintPoint));
    solver->workspace = contact_workspace_create();
    ARRAY_PUSH(solver->offsets, (PathOffset){.time = 0});
    double min_size = INFINITY;
    for (uint32_t i = 0; i < count; i++) {
        const RigidBody *body = body_at(solver, i);
        bool moves = !rigid_body_is_fixed(body), is_inelastic = body->material->restitution == 0;
        solver->paths[i] =
            (BodyPath){.origin = body->collider.pose.position,
                       .size = body->size,
                       .asleep = !moves,
                       .is_sphere = moves && body->collider.shape.kind == SHAPE_SPHERE,
                       .in_free_fall = moves,
                       .is_inelastic = is_inelastic};
        if (moves) {
            solver->sims[i].acceleration = world->physics->gravity;
            solver->may_persist |= is_inelastic || body->sweep_radius > 0;
            min_size = scalar_min(min_size, body->size);
        }
    }
    solver->fall_time = world->gravity > 0 ? sqrt(min_size / world->gravity) : INFINITY;
    return solver;
}

static void destroy(void *state) {
    Sequential *solver = state;
    for (size_t i = 0; i < solver->outputs.count; i++) {
        free(solver->outputs.items[i].events.items);
        free(solver->outputs.items[i].constraints.items);
        free(solver->outputs.items[i].stale_pairs.items);
    }
    free(solver->outputs.items);
    free(solver->path_memory.items);
    free(solver->sims);
    free(solver->offsets.items);
    event_queue_free(&solver->events);
    for (size_t i = 0; i < MAX_SIMULTANEOUS_IMPACTS; i++)
        free(solver->impact_contacts[i]);
    free(solver->constraints.items);
    free(solver->wake_queue.items);
    contact_workspace_destroy(solver->workspace);
    islands_destroy(solver->islands);
    free(solver);
}

static void update_path(const Sequential *solver, uint32_t index, StepStats *stats) {
    const RigidBody *body = body_at(solver, index);
    BodyPath *path = &solver->paths[index];
    path->origin = body->collider.pose.position;
    path->velocity = body->motion.velocity;
    stats->size_sum += path->size;
    stats->speed_sum += vec3_length(path->velocity);
    stats->awake += !path->asleep;
    double gravity = solver->world->gravity;
    stats->acceleration_sum +=
        path->in_free_fall || (solver->sims[index].slender && !path->asleep)
            ? gravity
            : scalar_min(vec3_length(solver->sims[index].acceleration), gravity);
}

// Integrates the bodies that have no contacts, and readies all of them for the next step.
__attribute__((flatten)) static void finish_bodies(void *state, PoolRange range) {
    const Sequential *solver = state;
    StepStats stats = {0};
    for (size_t i = range.first; i < range.end; i++) {
        uint32_t index = solver->world->moving.items[i];
        RigidBody *body = body_at(solver, index);
        world_prefetch_ahead(solver->world, i);
        BodyPath *path = &solver->paths[index];
        SequentialBody *sim = &solver->sims[index];
        if (!sim->integrated && !path->asleep) {
            sequential_integrate(solver, index, free_fall_motion(solver, body->motion, 0.5),
                                 free_fall_motion(solver, body->motion, 1));
            sim->acceleration = solver->world->physics->gravity;
            sim->sleep_time = 0;
            path->in_free_fall = true;
            path->skips_toi = false;
        }
        sim->offset = 0;
        sim->integrated = body->grew = false;
        path->push_depth = 0;
        update_path(solver, index, &stats);
    }
    solver->outputs.items[range.index].stats = stats;
}

// Takes in what rules, scripts and emitters have done since the last tick.
static void sync_changes(void *state, PoolRange range) {
    const Sequential *solver = state;
    StepStats stats = {0};
    for (size_t i = range.first; i < range.end; i++) {
        uint32_t index = solver->world->moving.items[i];
        RigidBody *body = body_at(solver, index);
        if (body->resized) {
            solver->paths[index].size = body->size;
            solver->paths[index].asleep = body->resized = false;
            solver->sims[index].sleep_time = 0;
        }
        if (body->scripted) // its manifolds must be regenerated
            solver->sims[index].travel = (float)body->size;
        body->scripted = false;
        update_path(solver, index, &stats);
    }
    solver->outputs.items[range.index].stats = stats;
}

static void for_each_body(Sequential *solver, PoolRangeTask *task) {
    solver->moving_count = solver->world->moving.count;
    size_t tasks = sequential_parallel_for(solver, solver->moving_count, BODIES_PER_TASK, task);
    StepStats *total = &solver->stats;
    *total = (StepStats){0};
    for (size_t i = 0; i < tasks; i++) {
        const StepStats *stats = &solver->outputs.items[i].stats;
        total->size_sum += stats->size_sum;
        total->speed_sum += stats->speed_sum;
        total->acceleration_sum += stats->acceleration_sum;
        total->awake += stats->awake;
    }
}

static void advance(void *state) {
    Sequential *solver = state;
    const World *world = solver->world;
    if (world->has_rules || world->scene->script || solver->moving_count != world->moving.count)
        for_each_body(solver, sync_changes);
    double tick = world->tick_end - world->tick_start, done = 0;
    for (bool last = false; !last && solver->stats.awake; done += solver->step) {
        solver->step_start = world->tick_start + done;
        last = sequential_choose_step(solver, tick - done);
        impacts_resolve(solver);
        if (solver->has_persistent) {
            contacts_gather(solver);
            islands_solve(solver);
        }
        for_each_body(solver, finish_bodies);
        solver->offsets.count = 1;
        solver->steps_taken++;
    }
}

const Solver SEQUENTIAL_SOLVER = {create, advance, destroy, .reset_warm_start = warm_start_reset};
