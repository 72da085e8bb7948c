// Driven (kinematic) bodies and conveyors. Nothing pushes them back, so they belong to no island,
// and each island evaluates them at its own times.
#include "physics/engine/joints.h"

// Steps in one period of a shake, for what it touches.
#define STEPS_PER_SHAKE 48

void drives_create(Engine *engine) {
    const World *world = engine->world;
    for (uint32_t id = 0; id < world->model->bodies.count; id++) {
        const Body *body = &world->model->bodies.items[id];
        const BodyDesc *desc = &world->scene->body_descs.items[body->desc_index];
        const Drive *drive = body_drive(body, world->scene);
        if (!drive && vec3_is_zero(desc->surface_velocity))
            continue;
        Kinematic *kinematic = engine->sims[id].kinematic = memory_new(1, sizeof *kinematic);
        *kinematic =
            (Kinematic){drive, .surface_velocity = desc->surface_velocity, .max_step = INFINITY};
        if (!drive)
            continue;
        double spin = drive_max_spin(drive);
        kinematic->start =
            body_start_pose(body, world->scene, body_at(engine, id)->collider.pose, 0);
        kinematic->max_acceleration =
            drive_max_acceleration(drive) + spin * spin * vec3_length(shape_centre(body->shape));
        if (drive->shake)
            kinematic->max_step = 1 / (STEPS_PER_SHAKE * drive->shake->frequency);
        engine->paths[id].status = BODY_DRIVEN;
        engine->bounds[id] = (MotionBounds){.since = UINT32_MAX, .speed = INFINITY};
        ARRAY_PUSH(engine->driven, id);
    }
}

double drives_next_key(const Engine *engine, double time) {
    double next = INFINITY;
    for (size_t i = 0; i < engine->driven.count; i++)
        next =
            scalar_min(next, drive_next_key(engine->sims[engine->driven.items[i]].kinematic->drive,
                                            time + TIME_ROUNDING));
    return next;
}

static DriveState state_at(const Engine *engine, uint32_t id, double run_time) {
    const Kinematic *kinematic = engine->sims[id].kinematic;
    return drive_state(kinematic->drive, kinematic->start,
                       shape_centre(body_at(engine, id)->collider.shape), run_time);
}

// Keys lie at the ends of spans, where the velocity is the span's own.
DriveState drive_at(const Engine *engine, uint32_t id, double time) {
    double inset = scalar_min(2 * TIME_ROUNDING, engine->span / 2);
    return state_at(engine, id,
                    engine->span_start + scalar_clamp(time, inset, engine->span - inset));
}

Twist drive_mean_motion(const Engine *engine, uint32_t id, double from, double to) {
    Twist mean = drive_at(engine, id, (from + to) / 2).motion;
    if (engine->sims[id].kinematic->max_acceleration == 0 || to == from)
        return mean;
    // Simpson's rule. A difference of positions would be only rounding over a short step.
    Twist ends =
        twist_lerp(drive_at(engine, id, from).motion, drive_at(engine, id, to).motion, 0.5);
    return twist_lerp(mean, ends, 1.0 / 3);
}

void drives_place(const Engine *engine, double time) {
    for (size_t i = 0; i < engine->driven.count; i++) {
        uint32_t id = engine->driven.items[i];
        DriveState state = state_at(engine, id, engine->span_start + time);
        body_at(engine, id)->collider.pose = state.pose;
        body_at(engine, id)->motion = state.motion;
    }
}

bool drive_moves(const Engine *engine, uint32_t id) {
    Twist motion = body_at(engine, id)->motion;
    return engine->paths[id].status == BODY_DRIVEN &&
           (twist_dot(motion, motion) > 0 || engine->sims[id].kinematic->drive->shake);
}

void drives_begin_span(Engine *engine) {
    for (size_t i = 0; i < engine->driven.count; i++) {
        uint32_t id = engine->driven.items[i];
        RigidBody *body = body_at(engine, id);
        body->motion = drive_at(engine, id, 0).motion;
        if (!drive_moves(engine, id))
            continue;
        body->sweep_margin =
            engine->sims[id].kinematic->max_acceleration * engine->span * engine->span / 2;
        if (body->collider.shape.kind != SHAPE_PLANE)
            world_move_proxy(engine->world, id, engine->span);
        FOR_EACH_PAIR_OF(index, &engine->world->broad_phase, id) {
            uint32_t other = pair_other(pair_at(engine, index), id);
            if (engine->paths[other].status == BODY_ASLEEP)
                path_interrupt(engine, other);
        }
        joints_wake(engine, id);
    }
}
