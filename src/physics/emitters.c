#include "physics/emitters.h"

// In half thicknesses. Under 2, a body cannot get from one side of a sheet to the other.
#define LONGEST_FLIGHT 1.8

enum { SPOTS_TO_TRY = 16, MAX_STOPS_IN_A_TICK = 1024 };

// The least time in which a body from the emitter can go this far; infinite if it stays put.
static double time_to_travel(const BodyDesc *entry, double gravity, double distance) {
    double speed = vec3_length(entry->velocity);
    double mean_speed = (speed + sqrt(speed * speed + 2 * gravity * distance)) / 2;
    return mean_speed > 0 ? distance / mean_speed : INFINITY;
}

// Balls then fill a sixth of the stream, so nearly all find room at once.
static double ample_nozzle(const BodyDesc *entry, double gravity) {
    double width = 2 * shape_outer_radius(entry_shape(entry));
    double abreast = entry->generator->rate * time_to_travel(entry, gravity, width);
    return width * scalar_max(2 * sqrt(scalar_min(abreast, entry->generator->count)), 1);
}

static Emitter emitter_create(const Scene *scene, const Body *body, uint32_t id, double gravity) {
    const BodyDesc *entry = &scene->entries.items[body->entry];
    const Generator *plan = entry->generator;
    Vec3 aim = vec3_length(entry->velocity) > 0 ? entry->velocity
               : gravity > 0                    ? scene->physics.gravity
                                                : (Vec3){0, -1, 0};
    double thinnest = plan->smallest * vec3_least(entry_shape(entry).half);
    return (Emitter){
        .entry = entry,
        .entry_index = body->entry,
        .first = id,
        .aim = vec3_unit(aim),
        .nozzle = isnan(plan->nozzle) ? ample_nozzle(entry, gravity) : plan->nozzle,
        .longest_flight = time_to_travel(entry, gravity, LONGEST_FLIGHT * thinnest),
        .random = {random_mix(~(uint64_t)plan->seed)}, // not the numbers that gave the sizes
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

// Infinite once all have entered.
static double next_due(const Emitter *emitter) {
    const Generator *plan = emitter->entry->generator;
    return emitter->entered < (uint32_t)plan->count ? plan->start + emitter->entered / plan->rate
                                                    : INFINITY;
}

// The stops divide the tick evenly, so that the solver is never left with a sliver of it.
double emitters_next_stop(const Emitters *emitters, double start, double now, double end) {
    double due = INFINITY, flight = INFINITY, tick = end - start;
    for (size_t i = 0; i < emitters->list.count; i++) {
        const Emitter *emitter = &emitters->list.items[i];
        if (next_due(emitter) < end) {
            due = scalar_min(due, next_due(emitter));
            flight = scalar_min(flight, emitter->longest_flight);
        }
    }
    if (due >= end)
        return end;
    double stops = scalar_clamp(ceil(tick / flight), 1, MAX_STOPS_IN_A_TICK);
    double stop =
        scalar_max(ceil((due - start) / tick * stops), round((now - start) / tick * stops) + 1);
    return stop < stops ? start + tick * stop / stops : end;
}

// A unit vector at right angles to the aim.
static Vec3 random_sideways(Emitter *emitter) {
    Quat turn = quat_from_turns(emitter->aim, random_between(&emitter->random, 0, 1));
    return quat_rotate(turn, vec3_perpendicular(emitter->aim));
}

// Even over the nozzle's area.
static Vec3 random_spot(Emitter *emitter) {
    double offset = emitter->nozzle / 2 * sqrt(random_between(&emitter->random, 0, 1));
    return vec3_add_scaled(emitter->entry->position, random_sideways(emitter), offset);
}

// Even over the directions within the spread.
static Vec3 random_velocity(Emitter *emitter) {
    Vec3 velocity = emitter->entry->velocity;
    double widest = scalar_sin_cos_turns(emitter->entry->generator->spread / 360).cos;
    double along = random_between(&emitter->random, widest, 1);
    return vec3_add_scaled(vec3_scale(velocity, along), random_sideways(emitter),
                           vec3_length(velocity) * sqrt(scalar_max(1 - along * along, 0)));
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

// Tries the next body at one spot, as if it had left the nozzle `age` seconds ago.
static bool launch(const Emitters *emitters, Emitter *emitter, World *world, double age) {
    uint32_t id = emitter->first + emitter->entered;
    RigidBody *body = &world->bodies.items[id];
    Vec3 spot = random_spot(emitter), gained = vec3_scale(world->physics->gravity, age);
    Twist motion = {random_velocity(emitter), emitter->entry->spin};
    body->collider.pose.position =
        vec3_add_scaled(spot, vec3_add_scaled(motion.velocity, gained, 0.5), age);
    body->motion = (Twist){vec3_add(motion.velocity, gained), motion.spin};
    if (!clear_of_planes(emitters, world, body) || !world_admit(world, id))
        return false;
    Pose pose = {spot, quat_turn(body->collider.pose.orientation, vec3_scale(motion.spin, -age))};
    record_bounce(&world->record, (Bounce){id, world->tick_end - age, pose, motion, motion});
    emitter->entered++;
    return true;
}

// The first tries keep to the timetable. The rest leave later and later, behind what is in the way.
static bool find_room(const Emitters *emitters, Emitter *emitter, World *world) {
    double age = world->tick_end - scalar_max(next_due(emitter), world->tick_start);
    age = scalar_min(age, emitter->longest_flight);
    for (int left = SPOTS_TO_TRY; left-- > 0;)
        if (launch(emitters, emitter, world, age * scalar_min(4.0 * left / SPOTS_TO_TRY, 1)))
            return true;
    return false;
}

void emitters_pour(Emitters *emitters, World *world) {
    for (size_t i = 0; i < emitters->list.count; i++) {
        Emitter *emitter = &emitters->list.items[i];
        while (next_due(emitter) <= world->tick_end && find_room(emitters, emitter, world))
            continue;
    }
}

void emitters_warn_of_leftovers(const Emitters *emitters, double end, const char *name,
                                const Progress *progress) {
    for (size_t i = 0; i < emitters->list.count; i++) {
        const Emitter *emitter = &emitters->list.items[i];
        int count = emitter->entry->generator->count, left = count - (int)emitter->entered;
        if (left)
            progress_warn(progress, WARNING_ORDINARY,
                          "%s: bodies[%u].generate: %d of %d bodies never entered, because %s",
                          name, emitter->entry_index, left, count,
                          next_due(emitter) <= end
                              ? "the nozzle was blocked; widen it, clear it or lower the rate"
                              : "the run ended before they were due");
    }
}
