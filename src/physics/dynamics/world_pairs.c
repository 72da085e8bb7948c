// Keeps the broad phase's fat AABBs round the bodies' predicted motion.
#include "physics/dynamics/world.h"

// Margins round a body, in its sizes: what a step may need, should a contact move it, and what more
// a new fat AABB gets so that it lasts.
#define STEP_MARGIN 0.1
#define AABB_MARGIN 0.1

// In a gas with no gravity, there are no resting contacts.
#define GAS_MARGIN 0.01

// A piece has the tolerances of the body that it broke from, up to so many times its own.
#define PIECE_TOLERANCE_RATIO 3

enum {
    BODIES_PER_TASK = 256,
    PREFETCH_DISTANCE = 8,
    SAMPLE_SIZE = 64,      // bodies from which to estimate how many have left their fat AABBs
    MOVE_COST = 5,         // moving one proxy costs as much as rebuilding for this many
    SCATTERING_RATIO = 10, // bodies scatter if more than one in so many is deflected in a step
};

typedef struct {
    Aabb3d core;
    double radius;
} SweptBounds;

static inline SweptBounds body_bounds(const RigidBody *body) {
    const Pose *pose = &body->collider.pose;
    if (body->collider.shape.kind == SHAPE_SPHERE)
        return (SweptBounds){{pose->position, pose->position}, body->size};
    Shape shape = body->collider.shape;
    if (SHAPE_TRAITS[shape.kind].is_round) {
        Vec3 axis = vec3_abs(quat_rotate(pose->orientation, vec3_axis(1)));
        if (shape.kind == SHAPE_CAPSULE)
            return (SweptBounds){
                aabb3d_around(pose->position, vec3_scale(axis, shape_half_length(shape))),
                shape_radius(shape)};
        Vec3 across = vec3_max(vec3_sub(vec3_splat(1), vec3_mul(axis, axis)), vec3_splat(0));
        Vec3 rim =
            vec3_scale((Vec3){sqrt(across.x), sqrt(across.y), sqrt(across.z)}, shape_radius(shape));
        return (SweptBounds){
            aabb3d_around(pose->position, vec3_add_scaled(rim, axis, shape.half.y)), 0};
    }
    if (!shape.shape_data || rigid_body_is_fixed(body))
        return (SweptBounds){shape_bounds(shape, *pose), 0};
    // A mesh's exact bounds would take six support queries.
    Aabb3d box = shape_bounds((Shape){SHAPE_BOX, shape.half}, *pose);
    Aabb3d sphere = aabb3d_around(pose->position, vec3_splat(body->sweep_radius));
    return (SweptBounds){{vec3_max(box.min, sphere.min), vec3_min(box.max, sphere.max)}, 0};
}

static inline Aabb3d extend(Aabb3d box, Vec3 displacement) {
    Vec3 forward = vec3_positive_part(displacement);
    return (Aabb3d){vec3_add(box.min, vec3_sub(displacement, forward)), vec3_add(box.max, forward)};
}

static inline double sweep_time(const RigidBody *body, double duration) {
    return body->sweep_time > 0 ? body->sweep_time : duration;
}

// How far it may stray from moving in a straight line with no rotation.
static inline double swept_margin(const World *world, const RigidBody *body, double duration) {
    double sizes = world->gravity == 0 && world->scattering_speed > 0 ? GAS_MARGIN : STEP_MARGIN;
    double margin = world->gravity * duration * duration + sizes * body->size + body->sweep_margin;
    if (body->sweep_radius > 0)
        margin += body->sweep_radius * scalar_min(vec3_length(body->motion.spin) * duration, 1);
    return margin;
}

// It predicts a few steps ahead, but no further than the body's own size. Among bodies that scatter
// each other, it allows for one step in any direction instead.
static inline FatAabb next_fat_aabb(const World *world, const RigidBody *body, double duration) {
    duration = sweep_time(body, duration);
    SweptBounds bounds = body_bounds(body);
    bounds.radius += swept_margin(world, body, duration);
    double margin = AABB_MARGIN * body->size, scattered = world->scattering_speed * duration;
    double travel = vec3_length(body->motion.velocity) * duration;
    if (scattered > margin && travel < 2 * scattered)
        return fat_aabb_make(bounds.core, bounds.radius + scalar_max(1.01 * travel, scattered));
    Vec3 displacement = vec3_scale(body->motion.velocity, duration);
    Vec3 prediction = vec3_scale(displacement, scalar_min(body->size / travel, 4));
    return fat_aabb_make(extend(extend(bounds.core, displacement), prediction),
                         bounds.radius + margin);
}

static inline bool is_in_fat_aabb(const World *world, uint32_t id, double duration) {
    const RigidBody *body = &world->bodies.items[id];
    SweptBounds bounds = body_bounds(body);
    duration = sweep_time(body, duration);
    return fat_aabb_contains(&world->broad_phase.proxies.items[id].aabb,
                             extend(bounds.core, vec3_scale(body->motion.velocity, duration)),
                             bounds.radius + swept_margin(world, body, duration));
}

__attribute__((flatten)) static void move_proxy(World *world, uint32_t id, double duration) {
    if (!is_in_fat_aabb(world, id, duration))
        broad_phase_move_proxy(&world->broad_phase, id,
                               next_fat_aabb(world, &world->bodies.items[id], duration));
}

void world_move_proxy(World *world, uint32_t id, double duration) {
    world->deflections.count++;
    world->deflections.speed_sum += vec3_length(world->bodies.items[id].motion.velocity);
    move_proxy(world, id, duration);
}

typedef struct {
    const World *world;
    const Indices *ids;
    double duration;
} ProxyJob;

__attribute__((flatten)) static void update_fat_aabbs(void *context, PoolRange range) {
    const ProxyJob *job = context;
    const World *world = job->world;
    for (size_t i = range.first; i < range.end; i++) {
        uint32_t id = job->ids->items[i];
        const RigidBody *body = &world->bodies.items[id];
        world->broad_phase.proxies.items[id].aabb = next_fat_aabb(world, body, job->duration);
    }
}

static void rebuild(World *world, const Indices *ids, double duration) {
    pool_run_ranges(world->cpu.pool, ids->count, BODIES_PER_TASK, update_fat_aabbs,
                    &(ProxyJob){world, ids, duration});
    broad_phase_rebuild(&world->broad_phase, world->cpu);
    world->pairs_at_rebuild = world->broad_phase.pairs.count;
}

void world_init_pairs(World *world) {
    bool has_late_bodies = false;
    for (size_t id = 0; id < world->bodies.count; id++) {
        const RigidBody *body = &world->bodies.items[id];
        has_late_bodies |= body->absent;
        broad_phase_add(&world->broad_phase, &body->collider, rigid_body_is_fixed(body),
                        id < world->model->bodies.count && world->model->bodies.items[id].driven);
        if (rigid_body_is_fixed(body) && body->collider.shape.kind != SHAPE_PLANE) {
            SweptBounds bounds = body_bounds(body);
            world->broad_phase.proxies.items[id].aabb = fat_aabb_make(bounds.core, bounds.radius);
        }
    }
    // Scripts can turn collisions on, and rules and emitters ask what touches.
    world->broad_phase.only_with_fixed = !world->physics->collisions && !world->scene->script &&
                                         !world->has_rules && !has_late_bodies;
    rebuild(world, &world->moving, 0);
}

__attribute__((flatten)) static void find_escaped(void *context, PoolRange range) {
    const ProxyJob *job = context;
    const World *world = job->world;
    Indices escaped = world->escaped.items[range.index];
    escaped.count = 0;
    const uint32_t *ids = job->ids->items;
    for (size_t i = range.first; i < range.end; i++) {
        if (i + PREFETCH_DISTANCE < range.end) {
            const Proxy *later = &world->broad_phase.proxies.items[ids[i + PREFETCH_DISTANCE]];
            prefetch(later);
            prefetch(&later->aabb.radius);
        }
        if (!is_in_fat_aabb(world, ids[i], job->duration))
            ARRAY_PUSH(escaped, ids[i]);
    }
    world->escaped.items[range.index] = escaped;
}

static bool many_have_escaped(const World *world, const Indices *ids, double duration) {
    size_t escaped = 0;
    for (size_t i = 0; i < SAMPLE_SIZE && ids->count > BODIES_PER_TASK; i++)
        escaped += !is_in_fat_aabb(world, ids->items[i * ids->count / SAMPLE_SIZE], duration);
    return escaped * ids->count * MOVE_COST > SAMPLE_SIZE * world->bodies.count;
}

static void estimate_scattering(World *world) {
    size_t count = world->deflections.count;
    bool scatters =
        world->moving.count > BODIES_PER_TASK && count * SCATTERING_RATIO > world->moving.count;
    world->scattering_speed = scatters ? 1.2 * world->deflections.speed_sum / (double)count : 0;
    world->deflections.count = 0;
    world->deflections.speed_sum = 0;
}

void world_update_proxies(World *world, const Indices *ids, double duration) {
    if (2 * ids->count > world->moving.count)
        estimate_scattering(world);
    const BroadPhase *broad_phase = &world->broad_phase;
    size_t count = world->bodies.count, tasks = pool_range_count(ids->count, BODIES_PER_TASK);
    // Moving a proxy removes no pairs, so stale ones build up.
    if (broad_phase->moves > count / 2 ||
        3 * broad_phase->pairs.count > 4 * world->pairs_at_rebuild + count ||
        many_have_escaped(world, ids, duration)) {
        rebuild(world, ids, duration);
        return;
    }
    ARRAY_EXTEND(world->escaped, tasks);
    pool_run_ranges(world->cpu.pool, ids->count, BODIES_PER_TASK, find_escaped,
                    &(ProxyJob){world, ids, duration});
    size_t escaped = 0;
    for (size_t i = 0; i < tasks; i++)
        escaped += world->escaped.items[i].count;
    if (escaped * MOVE_COST > count) {
        rebuild(world, ids, duration);
        return;
    }
    for (const Indices *list = world->escaped.items; tasks--; list++)
        for (size_t i = 0; i < list->count; i++)
            move_proxy(world, list->items[i], duration);
}

double world_separation(const World *world, const Pair *pair) {
    const RigidBody *a = &world->bodies.items[pair->a], *b = &world->bodies.items[pair->b];
    Manifold manifold;
    collide(&a->collider, &b->collider, pair_slop(a, b), pair_slop(a, b), &manifold);
    return manifold.separation;
}

bool world_try_spawn(World *world, uint32_t id) {
    RigidBody *body = &world->bodies.items[id];
    if (world->last_spawn_time != world->tick_end) // solvers may leave bodies outside their AABBs
        world_update_pairs(world, 0);
    world->last_spawn_time = world->tick_end;
    SweptBounds bounds = body_bounds(body);
    FatAabb aabb = fat_aabb_make(bounds.core, bounds.radius);
    broad_phase_query(&world->broad_phase, &aabb);
    const Indices *found = &world->broad_phase.found;
    for (size_t i = 0; i < found->count; i++)
        if (world_separation(world, &(Pair){id, found->items[i]}) <
            -pair_slop(body, &world->bodies.items[found->items[i]]))
            return false;
    body->absent = false;
    ARRAY_PUSH(world->moving, id);
    move_proxy(world, id, 0);
    return true;
}

void world_add_piece(World *world, uint32_t id, Pose pose, Twist motion) {
    const Body *piece = &world->model->bodies.items[id];
    RigidBody *body = &world->bodies.items[id];
    *body = (RigidBody){.collider.pose = pose,
                        .motion = motion,
                        .inverse_mass = 1 / piece->mass,
                        .material = body_material(piece, world->scene)};
    rigid_body_set_shape(body, piece->shape);
    // Tolerances follow from this, and one chip should not tighten those of a whole heap.
    body->min_extent = scalar_min(PIECE_TOLERANCE_RATIO * body->min_extent,
                                  world->bodies.items[model_whole_id(world->model, id)].min_extent);
    ARRAY_PUSH(world->moving, id);
    move_proxy(world, id, 0);
}

void world_remove_body(World *world, uint32_t id) {
    Proxy *proxy = &world->broad_phase.proxies.items[id];
    world->bodies.items[id].absent = true;
    proxy->aabb = FAT_AABB_EMPTY;
    aabb_tree_set(&world->broad_phase.tree, proxy->slot, &proxy->aabb);
}
