// Emitter timing, and rejection sampling of spawn points.
#include "physics/emitters.h"

// In smallest half extents. Under 2, a body cannot tunnel through a sheet.
#define MAX_FLIGHT 1.8

enum { MAX_SPAWN_ATTEMPTS = 16, MAX_STOPS_PER_TICK = 1024 };

// A shorter delay, in ticks or in intervals between bodies, is usual and soon made up.
enum { MAX_DELAY_TICKS = 6, MAX_DELAY_BODIES = 3 };

// The minimum time in which an emitted body can go this far; infinite if it stays put.
static double time_to_travel(const BodyDesc *desc, double gravity, double distance) {
    double speed = vec3_length(desc->velocity);
    double mean_speed = (speed + sqrt(speed * speed + 2 * gravity * distance)) / 2;
    return mean_speed > 0 ? distance / mean_speed : INFINITY;
}

// Spheres then fill a sixth of the stream, so nearly all spawn at the first attempt.
static double default_nozzle(const BodyDesc *desc, double gravity) {
    double width = 2 * shape_bounding_radius(body_desc_shape(desc));
    double bodies_per_layer = desc->generator->rate * time_to_travel(desc, gravity, width);
    return width * scalar_max(2 * sqrt(scalar_min(bodies_per_layer, desc->generator->count)), 1);
}

static Emitter emitter_create(const Scene *scene, const Body *body, uint32_t id, double gravity) {
    const BodyDesc *desc = &scene->body_descs.items[body->desc_index];
    const Generator *generator = desc->generator;
    Vec3 direction = vec3_length(desc->velocity) > 0 ? desc->velocity
                     : gravity > 0                   ? scene->physics.gravity
                                                     : (Vec3){0, -1, 0};
    double min_extent = generator->smallest * vec3_min_component(body_desc_shape(desc).half);
    return (Emitter){
        .desc = desc,
        .desc_index = body->desc_index,
        .first = id,
        .direction = vec3_normalize(direction),
        .nozzle = isnan(generator->nozzle) ? default_nozzle(desc, gravity) : generator->nozzle,
        .max_flight_time = time_to_travel(desc, gravity, MAX_FLIGHT * min_extent),
        .random = {random_mix(~(uint64_t)generator->seed)}, // not the numbers that gave the sizes
    };
}

Emitters emitters_create(const Scene *scene, const Model *model, const World *world) {
    Emitters emitters = {0};
    for (uint32_t id = 0; id < model->bodies.count; id++) {
        const Body *body = &model->bodies.items[id];
        if (body->late && body->member == 0)
            ARRAY_PUSH(emitters.list, emitter_create(scene, body, id, world->gravity));
    }
    for (uint32_t i = 0; emitters.list.count && i < world->bodies.count; i++)
        if (world->bodies.items[i].collider.shape.kind == SHAPE_PLANE)
            ARRAY_PUSH(emitters.planes, i);
    return emitters;
}

void emitters_free(Emitters *emitters) {
    free(emitters->list.items);
    free(emitters->planes.items);
    *emitters = (Emitters){0};
}

// Infinite once all have spawned.
static double next_due(const Emitter *emitter) {
    const Generator *generator = emitter->desc->generator;
    return emitter->spawned < (uint32_t)generator->count
               ? generator->start + emitter->spawned / generator->rate
               : INFINITY;
}

// The stops divide the tick evenly, so that the solver is never left with a sliver of it.
double emitters_next_stop(const Emitters *emitters, double start, double now, double end) {
    double due = INFINITY, flight = INFINITY, tick = end - start;
    for (size_t i = 0; i < emitters->list.count; i++) {
        const Emitter *emitter = &emitters->list.items[i];
        if (next_due(emitter) < end) {
            due = scalar_min(due, next_due(emitter));
            flight = scalar_min(flight, emitter->max_flight_time);
        }
    }
    if (due >= end)
        return end;
    double stops = scalar_clamp(ceil(tick / flight), 1, MAX_STOPS_PER_TICK);
    double stop =
        scalar_max(ceil((due - start) / tick * stops), round((now - start) / tick * stops) + 1);
    return stop < stops ? start + tick * stop / stops : end;
}

// A unit vector perpendicular to the emitter's direction.
static Vec3 random_tangent(Emitter *emitter) {
    Quat rotation = quat_from_turns(emitter->direction, random_uniform(&emitter->random, 0, 1));
    return quat_rotate(rotation, vec3_perpendicular(emitter->direction));
}

// Uniform over the nozzle's area.
static Vec3 random_nozzle_point(Emitter *emitter) {
    double offset = emitter->nozzle / 2 * sqrt(random_uniform(&emitter->random, 0, 1));
    return vec3_add_scaled(emitter->desc->position, random_tangent(emitter), offset);
}

// Uniform over the cone of the spread.
static Vec3 random_velocity(Emitter *emitter) {
    Vec3 velocity = emitter->desc->velocity;
    double min_cosine = scalar_sin_cos_turns(emitter->desc->generator->spread / 360).cos;
    double cosine = random_uniform(&emitter->random, min_cosine, 1);
    return vec3_add_scaled(vec3_scale(velocity, cosine), random_tangent(emitter),
                           vec3_length(velocity) * sqrt(scalar_max(1 - cosine * cosine, 0)));
}

static bool clear_of_planes(const Emitters *emitters, const World *world, const RigidBody *body) {
    for (size_t i = 0; i < emitters->planes.count; i++) {
        const RigidBody *plane = &world->bodies.items[emitters->planes.items[i]];
        Manifold manifold;
        collide(&plane->collider, &body->collider, 0, 0, &manifold);
        if (manifold.separation < -pair_slop(plane, body))
            return false;
    }
    return true;
}

// Tries the next body at one point, as if it had left the nozzle `age` seconds ago.
static bool try_spawn(const Emitters *emitters, Emitter *emitter, World *world, double age) {
    uint32_t id = emitter->first + emitter->spawned;
    RigidBody *body = &world->bodies.items[id];
    Vec3 origin = random_nozzle_point(emitter), gained = vec3_scale(world->physics->gravity, age);
    Twist motion = {random_velocity(emitter), emitter->desc->spin};
    body->collider.pose.position =
        vec3_add_scaled(origin, vec3_add_scaled(motion.velocity, gained, 0.5), age);
    body->motion = (Twist){vec3_add(motion.velocity, gained), motion.spin};
    if (!clear_of_planes(emitters, world, body) || !world_try_spawn(world, id))
        return false;
    Pose pose = {origin,
                 quat_integrate(body->collider.pose.orientation, vec3_scale(motion.spin, -age))};
    event_log_add_bounce(&world->events, (Bounce){id, world->tick_end - age, pose, motion, motion});
    emitter->spawned++;
    return true;
}

// The first attempts keep to the schedule. The rest leave later and later, behind any obstacle.
static bool spawn_next(const Emitters *emitters, Emitter *emitter, World *world) {
    double age = world->tick_end - scalar_max(next_due(emitter), world->tick_start);
    age = scalar_min(age, emitter->max_flight_time);
    for (int remaining = MAX_SPAWN_ATTEMPTS; remaining-- > 0;)
        if (try_spawn(emitters, emitter, world,
                      age * scalar_min(4.0 * remaining / MAX_SPAWN_ATTEMPTS, 1)))
            return true;
    return false;
}

void emitters_spawn(Emitters *emitters, World *world) {
    for (size_t i = 0; i < emitters->list.count; i++) {
        Emitter *emitter = &emitters->list.items[i];
        while (next_due(emitter) <= world->tick_end && spawn_next(emitters, emitter, world))
            continue;
    }
}

void emitters_warn_of_delays(Emitters *emitters, const Scene *scene, double now, const char *name,
                             const Progress *progress) {
    for (size_t i = 0; i < emitters->list.count; i++) {
        Emitter *emitter = &emitters->list.items[i];
        const Generator *generator = emitter->desc->generator;
        double max_delay = scalar_max(rate_time(scene->time.fps, MAX_DELAY_TICKS),
                                      MAX_DELAY_BODIES / generator->rate);
        if (emitter->has_warned || now - next_due(emitter) <= max_delay)
            continue;
        emitter->has_warned = true;
        progress_warn(
            progress, WARNING_ORDINARY,
            "%s: bodies[%u].generate: the emitter has fallen behind at t = %.3g s, having let out "
            "%u of the %.0f bodies due. Its nozzle is blocked; widen it, clear it or lower the "
            "rate",
            name, emitter->desc_index, now, emitter->spawned,
            scalar_min(floor((now - generator->start) * generator->rate) + 1, generator->count));
    }
}

void emitters_warn_of_unspawned(const Emitters *emitters, double end, const char *name,
                                const Progress *progress) {
    for (size_t i = 0; i < emitters->list.count; i++) {
        const Emitter *emitter = &emitters->list.items[i];
        int count = emitter->desc->generator->count, remaining = count - (int)emitter->spawned;
        if (remaining)
            progress_warn(progress, WARNING_ORDINARY,
                          "%s: bodies[%u].generate: %d of %d bodies never entered, because %s",
                          name, emitter->desc_index, remaining, count,
                          next_due(emitter) <= end
                              ? "the nozzle was blocked; widen it, clear it or lower the rate"
                              : "the run ended before they were due");
    }
}
