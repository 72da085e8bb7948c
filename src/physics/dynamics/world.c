// World set-up, material mixing, event recording and the walls of the bounds.
#include "physics/dynamics/world.h"

#include <stdatomic.h>

// A bounce is recorded if ignoring it could misplace the body by this fraction of its size.
#define MIN_VISIBLE_BOUNCE 0.05

// With this, a pair has no friction and the other body's own restitution.
static const Material WALL = {.name = "bounds"};

bool rigid_body_is_wall(const RigidBody *body) { return body->material == &WALL; }

static void add_body(World *world, RigidBody body, Shape shape) {
    rigid_body_set_shape(&body, shape);
    if (!rigid_body_is_fixed(&body) && !body.absent)
        ARRAY_PUSH(world->moving, (uint32_t)world->bodies.count);
    ARRAY_PUSH(world->bodies, body);
}

static void add_walls(World *world, Aabb3d bounds) {
    // Rotates a plane's +y to +x, +y and +z; half a turn more gives the opposite wall.
    static const struct {
        int axis;
        double turns;
    } inward[3] = {{2, -0.25}, {0, 0}, {0, 0.25}};
    for (int wall = 0; wall < BOUNDS_WALLS; wall++) {
        bool high = wall >= 3;
        Quat orientation = quat_from_turns(vec3_axis(inward[wall % 3].axis),
                                           inward[wall % 3].turns + (high ? 0.5 : 0));
        Pose pose = {high ? bounds.max : bounds.min, orientation};
        add_body(world, (RigidBody){.collider.pose = pose, .material = &WALL},
                 (Shape){.kind = SHAPE_PLANE});
    }
}

World world_create(const Scene *scene, Model *model, const Frame *start, Cpu cpu) {
    World world = {.scene = scene,
                   .model = model,
                   .physics = &scene->physics,
                   .cpu = cpu,
                   .has_rules = scene->rules.count > 0,
                   .gravity = vec3_length(scene->physics.gravity)};
    ARRAY_RESERVE(world.bodies, model->bodies.count + BOUNDS_WALLS);
    for (size_t id = 0; id < model->bodies.count; id++) {
        const Body *body = &model->bodies.items[id];
        RigidBody rigid = {
            .collider.pose = start->states.items[id].pose,
            .motion = start->states.items[id].motion,
            .inverse_mass = body->fixed ? 0 : 1 / body->mass,
            .material = body_material(body, scene),
            .absent = body->late,
            .is_ghost = body->ghost,
        };
        add_body(&world, rigid, body->shape);
    }
    if (scene->physics.bounds)
        add_walls(&world, *scene->physics.bounds);
    world.events = event_log_create(model->bodies.count);
    world_init_pairs(&world);
    return world;
}

void world_free(World *world) {
    free(world->bodies.items);
    free(world->moving.items);
    ARRAYS_FREE(world->escaped);
    broad_phase_free(&world->broad_phase);
    event_log_free(&world->events);
    *world = (World){0};
}

void world_insert_bodies(World *world, size_t count) {
    size_t first = world_first_wall(world);
    ptrdiff_t too_large = world->too_large ? world->too_large - world->bodies.items : -1;
    ARRAY_INSERT_ZEROS(world->bodies, first, count);
    world->too_large = too_large < 0 ? NULL : world->bodies.items + too_large;
    for (size_t id = first; id < first + count; id++)
        world->bodies.items[id].absent = true;
    event_log_extend(&world->events, first + count);
    broad_phase_insert(&world->broad_phase, (uint32_t)first, (uint32_t)count, world->cpu);
    world->pairs_at_rebuild = world->broad_phase.pairs.count;
}

static bool can_roll(const RigidBody *body) {
    ShapeKind kind = body->collider.shape.kind;
    return kind == SHAPE_SPHERE || (!SHAPE_TRAITS[kind].is_basic && !rigid_body_is_fixed(body));
}

// The size of the smaller one that can roll, or 0 if neither can.
static double rolling_radius(const RigidBody *a, const RigidBody *b) {
    double radius = INFINITY;
    if (can_roll(a))
        radius = a->size;
    if (can_roll(b))
        radius = scalar_min(radius, b->size);
    return isinf(radius) || rigid_body_is_wall(a) || rigid_body_is_wall(b) ? 0 : radius;
}

ContactMaterial pair_material(const RigidBody *a, const RigidBody *b) {
    return mix_materials(a, a->material, b, b->material);
}

ContactMaterial mix_materials(const RigidBody *a, const Material *first, const RigidBody *b,
                              const Material *second) {
    double radius = rolling_radius(a, b);
    return (ContactMaterial){
        .friction = sqrt(first->friction * second->friction),
        .restitution = scalar_max(first->restitution, second->restitution),
        .rolling = radius * scalar_max(first->rolling_resistance, second->rolling_resistance),
        .spinning = radius * scalar_max(first->spinning_resistance, second->spinning_resistance),
    };
}

void world_record_bounce(World *world, Bounce bounce) {
    double error = vec3_distance(bounce.before.velocity, bounce.after.velocity) *
                   (world->tick_end - world->tick_start);
    bounce.time = scalar_min(bounce.time, world->tick_end);
    if (error > MIN_VISIBLE_BOUNCE * world->bodies.items[bounce.id].size)
        event_log_add_bounce(&world->events, bounce);
}

void world_record_impact(World *world, Impact impact) {
    RigidBody *a = &world->bodies.items[impact.a], *b = &world->bodies.items[impact.b];
    if (pair_both_move(a, b)) {
        a->hit_count++;
        b->hit_count++;
    }
    // Settling is no faster than a fall across the gap that rounded positions leave.
    double acceleration =
        fabs(vec3_dot(world->physics->gravity, impact.normal)) + 1e-3 * world->gravity;
    if (impact.speed * impact.speed <= 2 * acceleration * OVERLAP_SLOPS * pair_slop(a, b))
        return;
    impact.time = scalar_min(impact.time, world->tick_end);
    impact.b = rigid_body_is_wall(b) ? BOUNDS_ID : impact.b;
    ARRAY_PREFETCH_END(world->events.impacts);
    ARRAY_PUSH(world->events.impacts, impact);
}

void world_record_unconverged(World *world, double time, double speed) {
    if (world->unconverged.count++ == 0)
        world->unconverged.first_time = time;
    world->unconverged.max_residual = scalar_max(world->unconverged.max_residual, speed);
}

void world_record_failure(World *world, Failure failure) {
    if (!world->failure.kind)
        world->failure = failure;
}

void world_clamp_to_bounds(World *world, RigidBody *body) {
    const Aabb3d *bounds = world->physics->bounds;
    if (!bounds)
        return;
    Vec3 centre = body->collider.pose.position;
    Vec3 clearance = vec3_min(vec3_sub(centre, bounds->min), vec3_sub(bounds->max, centre));
    if (vec3_min_component(clearance) >= scalar_max(body->sweep_radius, body->size))
        return;
    Aabb3d box = shape_bounds(body->collider.shape, body->collider.pose);
    Vec3 under = vec3_max(vec3_sub(bounds->min, box.min), vec3_splat(0));
    Vec3 over = vec3_max(vec3_sub(box.max, bounds->max), vec3_splat(0));
    // A cone collides as a true one, and its mesh's corners stand 0.15% of its radius beyond that.
    double excess =
        body->collider.shape.kind == SHAPE_CONE ? 0.0015 * body->collider.shape.half.x : 0;
    if (vec3_max_component(vec3_max(under, over)) <= SLOP * body->min_extent + excess)
        return;
    // Along an axis where it no longer fits, both limits become the middle.
    Vec3 half = vec3_sub(box.max, body->collider.pose.position), middle = aabb3d_centre(*bounds);
    Vec3 below = vec3_sub(body->collider.pose.position, box.min);
    Vec3 low = vec3_min(vec3_add(bounds->min, below), middle);
    Vec3 high = vec3_max(vec3_sub(bounds->max, half), middle);
    body->collider.pose.position = vec3_min(vec3_max(body->collider.pose.position, low), high);
    if (vec3_min_component(vec3_sub(vec3_sub(bounds->max, bounds->min), vec3_add(half, below))) >=
        0)
        return;
    const RigidBody *first = world->too_large;
    while ((!first || body < first) &&
           !atomic_compare_exchange_weak(&world->too_large, &first, body))
        continue;
}

void world_depenetrate(World *world, uint32_t id) {
    RigidBody *body = &world->bodies.items[id];
    world_move_proxy(world, id, 0);
    FOR_EACH_PAIR_OF(index, &world->broad_phase, id) {
        const RigidBody *other =
            &world->bodies.items[pair_other(&world->broad_phase.pairs.items[index], id)];
        if (!rigid_body_is_fixed(other) || other->absent)
            continue;
        Manifold manifold;
        collide(&other->collider, &body->collider, 0, pair_slop(other, body), &manifold);
        Vec3 *position = &body->collider.pose.position;
        *position =
            vec3_add_scaled(*position, manifold.normal, scalar_max(-manifold.separation, 0));
    }
    world_clamp_to_bounds(world, body);
}
