// Keeps the broad phase's reaches round where the bodies are going.
#include "physics/world.h"

// Room round a body, in its sizes: what a step may need, should a contact move it, and what more
// a new reach gets so that it lasts.
#define STEP_ROOM 0.1
#define SPARE_ROOM 0.1

// In a gas with no gravity, nothing presses.
#define GAS_ROOM 0.01

enum {
    BODIES_PER_TASK = 1024,
    SAMPLE = 64,     // bodies from which to judge whether most have left their reaches
    MOVE_COST = 5,   // moving one reach costs as much as rebuilding for this many
    SCATTERING = 10, // bodies scatter if more than one in so many is deflected in a step
};

typedef struct {
    Aabb3d core;
    double radius;
} Sweep;

static inline Sweep outline(const RigidBody *body, const Pose *pose) {
    if (body->collider.shape.kind == SHAPE_SPHERE)
        return (Sweep){{pose->position, pose->position}, body->size};
    Shape shape = body->collider.shape;
    if (!shape.shape_data || rigid_body_is_fixed(body))
        return (Sweep){shape_bounds(shape, *pose), 0};
    // A mesh's own bounds would take six searches.
    Aabb3d box = shape_bounds((Shape){SHAPE_BOX, shape.half}, *pose);
    Aabb3d ball = aabb3d_around(pose->position, vec3_all(body->lever));
    return (Sweep){{vec3_max(box.min, ball.min), vec3_min(box.max, ball.max)}, 0};
}

static inline Aabb3d stretch(Aabb3d region, Vec3 travel) {
    return (Aabb3d){vec3_add(region.min, vec3_min(travel, vec3_all(0))),
                    vec3_add(region.max, vec3_max(travel, vec3_all(0)))};
}

static inline Sweep sweep(const World *world, const RigidBody *body, const Pose *pose,
                          const Twist *motion, double duration) {
    Sweep swept = outline(body, pose);
    swept.core = stretch(swept.core, vec3_scale(motion->velocity, duration));
    double room = world->gravity == 0 && world->scattering_speed > 0 ? GAS_ROOM : STEP_ROOM;
    swept.radius += world->gravity * duration * duration + room * body->size;
    if (body->lever > 0)
        swept.radius += body->lever * scalar_min(vec3_length(motion->spin) * duration, 1);
    return swept;
}

// It looks a few steps ahead, but no further than the body's own size. Among bodies that scatter
// each other, it allows for one step in any direction instead.
static inline Reach next_reach(const World *world, const RigidBody *body, const Pose *pose,
                               const Twist *motion, double duration) {
    Sweep swept = sweep(world, body, pose, motion, duration);
    Vec3 travel = vec3_scale(motion->velocity, duration);
    double spare = SPARE_ROOM * body->size, scattered = world->scattering_speed * duration;
    if (scattered > spare && vec3_dot(travel, travel) < 4 * scattered * scattered)
        return reach_around(outline(body, pose).core,
                            swept.radius + scalar_max(1.01 * vec3_length(travel), scattered));
    Vec3 ahead = vec3_limit(vec3_scale(travel, 4), body->size);
    return reach_around(stretch(swept.core, ahead), swept.radius + spare);
}

static inline bool is_covered(const World *world, uint32_t id, double duration) {
    const RigidBody *body = &world->bodies.items[id];
    Sweep swept = sweep(world, body, &body->collider.pose, &body->motion, duration);
    return reach_holds(&world->broad.proxies.items[id].reach, swept.core, swept.radius);
}

static void follow(World *world, uint32_t id, const Pose *pose, const Twist *motion,
                   double duration) {
    const RigidBody *body = &world->bodies.items[id];
    Sweep swept = sweep(world, body, pose, motion, duration);
    if (!reach_holds(&world->broad.proxies.items[id].reach, swept.core, swept.radius))
        broad_phase_move(&world->broad, id, next_reach(world, body, pose, motion, duration));
}

void world_follow(World *world, uint32_t id, Pose pose, Twist motion, double duration) {
    world->deflections.count++;
    world->deflections.speeds += vec3_length(motion.velocity);
    follow(world, id, &pose, &motion, duration);
}

typedef struct {
    const World *world;
    double duration;
} Outlook;

__attribute__((flatten)) static void renew_reaches(void *context, Piece piece) {
    const Outlook *outlook = context;
    const World *world = outlook->world;
    for (size_t i = piece.first; i < piece.end; i++) {
        uint32_t id = world->moving.items[i];
        const RigidBody *body = &world->bodies.items[id];
        world_prefetch_ahead(world, i);
        world->broad.proxies.items[id].reach =
            next_reach(world, body, &body->collider.pose, &body->motion, outlook->duration);
    }
}

static void rebuild(World *world, double duration) {
    pool_run_pieces(world->cpu.pool, world->moving.count, BODIES_PER_TASK, renew_reaches,
                    &(Outlook){world, duration});
    broad_phase_rebuild(&world->broad, world->cpu);
    world->pairs_at_rebuild = world->broad.pairs.count;
}

void world_find_first_pairs(World *world) {
    for (size_t id = 0; id < world->bodies.count; id++) {
        const RigidBody *body = &world->bodies.items[id];
        broad_phase_add(&world->broad, &body->collider, rigid_body_is_fixed(body));
        if (rigid_body_is_fixed(body) && body->collider.shape.kind != SHAPE_PLANE) {
            Sweep still = outline(body, &body->collider.pose);
            world->broad.proxies.items[id].reach = reach_around(still.core, still.radius);
        }
    }
    rebuild(world, 0);
}

static void find_strays(void *context, Piece piece) {
    const Outlook *outlook = context;
    const World *world = outlook->world;
    Indices strays = world->strays.items[piece.index];
    strays.count = 0;
    for (size_t i = piece.first; i < piece.end; i++)
        if (!is_covered(world, world->moving.items[i], outlook->duration))
            ARRAY_PUSH(strays, world->moving.items[i]);
    world->strays.items[piece.index] = strays;
}

static bool many_have_strayed(const World *world, double duration) {
    size_t strays = 0;
    for (size_t i = 0; i < SAMPLE && world->moving.count > BODIES_PER_TASK; i++)
        strays +=
            !is_covered(world, world->moving.items[i * world->moving.count / SAMPLE], duration);
    return strays * MOVE_COST > SAMPLE;
}

static void judge_scattering(World *world) {
    size_t count = world->deflections.count;
    bool scatters =
        world->moving.count > BODIES_PER_TASK && count * SCATTERING > world->moving.count;
    world->scattering_speed = scatters ? 1.2 * world->deflections.speeds / (double)count : 0;
    world->deflections.count = 0;
    world->deflections.speeds = 0;
}

void world_find_pairs(World *world, double duration) {
    judge_scattering(world);
    const BroadPhase *broad = &world->broad;
    size_t count = world->bodies.count, pieces = piece_count(world->moving.count, BODIES_PER_TASK);
    // A move ends no pairs, so in time there are many needless ones.
    if (broad->moves > count / 2 || 3 * broad->pairs.count > 4 * world->pairs_at_rebuild + count ||
        many_have_strayed(world, duration)) {
        rebuild(world, duration);
        return;
    }
    ARRAY_EXTEND(world->strays, pieces);
    pool_run_pieces(world->cpu.pool, world->moving.count, BODIES_PER_TASK, find_strays,
                    &(Outlook){world, duration});
    size_t strays = 0;
    for (size_t i = 0; i < pieces; i++)
        strays += world->strays.items[i].count;
    if (strays * MOVE_COST > count) {
        rebuild(world, duration);
        return;
    }
    for (const Indices *ids = world->strays.items; pieces--; ids++) {
        for (size_t i = 0; i < ids->count; i++) {
            const RigidBody *body = &world->bodies.items[ids->items[i]];
            follow(world, ids->items[i], &body->collider.pose, &body->motion, duration);
        }
    }
}

bool world_admit(World *world, uint32_t id) {
    RigidBody *body = &world->bodies.items[id];
    if (world->admitted_at != world->tick_end) // solvers may leave bodies beyond their reaches
        world_find_pairs(world, 0);
    world->admitted_at = world->tick_end;
    Sweep still = outline(body, &body->collider.pose);
    Reach reach = reach_around(still.core, still.radius);
    broad_phase_find(&world->broad, &reach);
    const Indices *found = &world->broad.found;
    for (size_t i = 0; i < found->count; i++)
        if (world_separation(world, &(Pair){id, found->items[i]}) <
            -pair_slop(body, &world->bodies.items[found->items[i]]))
            return false;
    body->absent = false;
    ARRAY_PUSH(world->moving, id);
    follow(world, id, &body->collider.pose, &body->motion, 0);
    return true;
}
