// Bodies' paths between events, and free flight.
#include "physics/engine/island.h"

enum { BODIES_PER_TASK = 512 };

// Advances a pose and a velocity at constant acceleration.
static inline void follow(const RigidBody *body, const BodySim *sim, double duration, Pose *pose,
                          Twist *motion, bool turns) {
    Twist mean = twist_add_scaled(*motion, sim->acceleration, duration / 2);
    pose->position = vec3_add_scaled(pose->position, mean.velocity, duration);
    if (turns && !vec3_is_zero(mean.spin))
        rigid_body_integrate_rotation(body, duration, &pose->orientation, &mean.spin);
    *motion = twist_add_scaled(mean, sim->acceleration, duration / 2);
}

// A sphere's orientation makes no difference to its contacts, so it is left as it was.
void path_evaluate(const Engine *engine, uint32_t id, double time, SweptBody *swept) {
    const RigidBody *body = body_at(engine, id);
    const BodySim *sim = &engine->sims[id];
    BodyStatus status = engine->paths[id].status;
    *swept = (SweptBody){body, body->collider, body->motion, sim->acceleration.velocity};
    if (status == BODY_DRIVEN) {
        DriveState state = drive_at(engine, id, time);
        swept->collider.pose = state.pose;
        swept->motion = state.motion;
    } else if ((status == BODY_FREE || status == BODY_STEPPING) && time != sim->time) {
        follow(body, sim, time - sim->time, &swept->collider.pose, &swept->motion,
               body->sweep_radius > 0);
    }
}

double path_end(const Engine *engine, uint32_t id) {
    BodyStatus status = engine->paths[id].status;
    return status == BODY_FREE       ? engine->flight_end
           : status == BODY_STEPPING ? engine->sims[id].island->end
                                     : engine->span;
}

void path_advance(const Engine *engine, uint32_t id) {
    RigidBody *body = body_at(engine, id);
    BodySim *sim = &engine->sims[id];
    double duration = engine->now - sim->time;
    if (duration == 0)
        return;
    follow(body, sim, duration, &body->collider.pose, &body->motion, true);
    world_clamp_to_bounds(engine->world, body);
    sim->time = engine->now;
    sim->busy_level = timestep_decay_busy_level(sim->busy_level, duration, sim->base_step);
}

static inline void set_parabola(const Engine *engine, uint32_t id, double now) {
    const RigidBody *body = body_at(engine, id);
    BodyPath *path = &engine->paths[id];
    Vec3 gravity = engine->world->physics->gravity;
    path->velocity = vec3_add_scaled(body->motion.velocity, gravity, -now);
    path->origin = vec3_add_scaled(body->collider.pose.position,
                                   vec3_add_scaled(path->velocity, gravity, now / 2), -now);
    path->version++;
}

void path_begin_free(const Engine *engine, uint32_t id) {
    BodyPath *path = &engine->paths[id];
    if (path->status != BODY_FREE) {
        RigidBody *body = body_at(engine, id);
        BodySim *sim = &engine->sims[id];
        sim->acceleration = (Twist){engine->world->physics->gravity};
        sim->busy_level = path->is_busy ? 0.5 : sim->busy_level;
        sim->last_step = sim->speed_margin = sim->sleep_time = 0;
        sim->unrest = 1;
        body->sweep_time = body->sweep_margin = 0;
        engine->bounds[id].since = UINT32_MAX;
        path->status = BODY_FREE;
        path->is_busy = false;
        path->is_free_sphere = body->collider.shape.kind == SHAPE_SPHERE;
    }
    set_parabola(engine, id, engine->now);
}

void path_interrupt(Engine *engine, uint32_t id) {
    if (!is_dynamic(engine, id))
        return;
    BodyPath *path = &engine->paths[id];
    BodySim *sim = &engine->sims[id];
    if (path->status == BODY_STEPPING)
        islands_cut(engine, &(Indices){&id, 1});
    if (path->status == BODY_READY)
        return;
    if (path->status == BODY_FREE) {
        path_advance(engine, id);
        path_break_odometer(engine, id);
    }
    sim->time = engine->now;
    path->status = BODY_READY;
    path->is_free_sphere = false;
    path->version++;
    ARRAY_PUSH(engine->ready, id);
}

void path_renew(Engine *engine, uint32_t id) {
    if (engine->paths[id].stamp != engine->stamp)
        ARRAY_PUSH(engine->renewed, id);
    engine->paths[id].stamp = engine->stamp;
}

// At the end of the span their clocks go back to 0, so the next starts with their paths in place.
__attribute__((flatten)) static void renew_free_task(void *context, PoolRange range) {
    const Engine *engine = context;
    TaskOutput *output = &engine->outputs.items[range.index];
    Indices bodies = output->bodies;
    double size_sum = 0, speed_sum = 0;
    bodies.count = 0;
    for (size_t i = range.first; i < range.end; i++) {
        uint32_t id = engine->world->moving.items[i];
        BodyPath *path = &engine->paths[id];
        if (path->status != BODY_FREE)
            continue;
        double now = engine->now == engine->span ? 0 : engine->now;
        if (engine->now > 0) {
            path_advance(engine, id);
            set_parabola(engine, id, engine->sims[id].time = now);
        }
        if (engine->now == engine->span)
            continue;
        path->stamp = engine->stamp;
        size_sum += path->size;
        speed_sum +=
            vec3_length(vec3_add_scaled(path->velocity, engine->world->physics->gravity, now));
        ARRAY_PUSH(bodies, id);
    }
    output->bodies = bodies;
    output->size_sum = size_sum;
    output->speed_sum = speed_sum;
}

// Free flight is exact for any duration, but long paths cross many others, which makes many pairs.
// So a body goes about its own size, or further for as long as pairs stay few.
static double flight_duration(Engine *engine, double size_sum, double speed_sum) {
    const World *world = engine->world;
    if (!(speed_sum > 0))
        return INFINITY;
    double size_time = size_sum / speed_sum, pairs = (double)world->broad_phase.pairs.count;
    double growth = scalar_clamp(2 * (double)world->moving.count / (pairs + 1), 0.5, 1.25);
    engine->stride = scalar_max(scalar_min(engine->stride * growth, engine->span / size_time), 1);
    return scalar_max(
        engine->stride * size_time,
        scalar_max(engine->span / (double)(engine->renewed.count + engine->ready.count),
                   world_min_step(world)));
}

void paths_renew_free(Engine *engine) {
    size_t tasks = engine_parallel_for(engine, engine->world->moving.count, BODIES_PER_TASK,
                                       renew_free_task, engine);
    double size_sum = 0, speed_sum = 0;
    for (const TaskOutput *output = engine->outputs.items; tasks--; output++) {
        ARRAY_APPEND(engine->renewed, output->bodies);
        size_sum += output->size_sum;
        speed_sum += output->speed_sum;
    }
    // New bodies have yet to be set free.
    for (size_t i = 0; i < engine->ready.count; i++) {
        uint32_t id = engine->ready.items[i];
        if (engine->sims[id].last_step == 0) {
            size_sum += body_at(engine, id)->size;
            speed_sum += vec3_length(body_at(engine, id)->motion.velocity);
        }
    }
    if (engine->now < engine->span)
        engine->flight_end = timestep_end(engine, flight_duration(engine, size_sum, speed_sum));
}
