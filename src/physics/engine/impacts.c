// Instantaneous impacts, with Newton restitution and Coulomb friction.
//
// The pair is solved with all that is joined to it or bears its weight, so a block on the floor is
// backed by the floor. A neighbour that only touches is struck afterwards, in an event of its own,
// which passes an impulse along a row as in Newton's cradle. The `simultaneous` method includes
// those too.
#include "physics/engine/fracture.h"
#include "physics/engine/joints.h"

// An impulse may run to and fro along a row of touching bodies in no time, which is only one hit.
static bool is_new_hit(const Engine *engine, const Pair *pair, double instant) {
    if (pair->flags & PAIR_TOUCHING)
        return false;
    double since = engine->span_start + engine->now - instant;
    return !(pair->flags & PAIR_REBOUNDED) ||
           (is_dynamic(engine, pair->a) && engine->sims[pair->a].impact_time < since) ||
           (is_dynamic(engine, pair->b) && engine->sims[pair->b].impact_time < since);
}

// Whether a rebound at this speed ends the contact, even if they soon meet again.
static bool clears(const Engine *engine, const PairMotion *motion, Vec3 normal, double speed) {
    return speed > pair_rest_speed(engine, motion, normal, false) &&
           speed * speed > 2 * pair_acceleration(motion, normal) * RELEASE_SLOPS * motion->slop;
}

static void record_hit(Engine *engine, Pair *pair, Impact impact, double slop, bool has_cleared) {
    if (is_new_hit(engine, pair, 1e-3 * slop / impact.speed))
        world_record_impact(engine->world, impact);
    pair->flags = has_cleared ? (pair->flags & ~(uint32_t)PAIR_TOUCHING) | PAIR_REBOUNDED
                              : pair->flags | PAIR_TOUCHING;
}

static void apply_impact(Engine *engine, uint32_t id, Twist after) {
    RigidBody *body = body_at(engine, id);
    double time = engine->sims[id].impact_time = engine->span_start + engine->now;
    world_record_bounce(engine->world,
                        (Bounce){id, time, body->collider.pose, body->motion, after});
    body->motion = after;
}

static bool is_plain(const Engine *engine, uint32_t id) {
    const BodyPath *path = &engine->paths[id];
    return path->is_free_sphere || (path->status == BODY_STATIC && !engine->sims[id].kinematic &&
                                    !body_at(engine, id)->collider.shape.shape_data);
}

// The normal impulse exerts no torque, and friction changes no approach speed.
double impact_resolve_spheres(Engine *engine, Pair *pair) {
    if (engine->is_simultaneous || !is_plain(engine, pair->a) || !is_plain(engine, pair->b))
        return NAN;
    PairMotion motion;
    pair_motion_at(engine, pair, engine->now, &motion);
    const RigidBody *a = motion.a.body, *b = motion.b.body;
    Manifold manifold;
    collide(&motion.a.collider, &motion.b.collider, motion.slop, motion.slop, &manifold);
    if (manifold.count != 1 || manifold.separation < -motion.slop)
        return NAN;
    ContactMaterial material = pair_material(a, b);
    Vec3 position = manifold.points->position, normal = manifold.normal;
    Vec3 velocity = pair_velocity_at(&motion, position);
    double speed = -vec3_dot(velocity, normal), inverse_mass = a->inverse_mass + b->inverse_mass;
    if (!clears(engine, &motion, normal, material.restitution * speed))
        return NAN;
    double energy = speed * speed / (2 * inverse_mass);
    if (engine->breakables && (fracture_is_possible(engine, pair->a, energy) ||
                               fracture_is_possible(engine, pair->b, energy)))
        return NAN;
    double load = (1 + material.restitution) * speed / inverse_mass;
    const Vec3 arms[] = {swept_arm(&motion.a, position), swept_arm(&motion.b, position)};
    Vec3 friction = {0};
    if (material.friction > 0) {
        double response = inverse_mass + a->inverse_inertia.x * vec3_dot(arms[0], arms[0]) +
                          b->inverse_inertia.x * vec3_dot(arms[1], arms[1]);
        friction = vec3_clamp_length(vec3_scale(vec3_reject(velocity, normal), -1 / response),
                                     material.friction * load);
    }
    record_hit(
        engine, pair,
        (Impact){engine->span_start + engine->now, pair->a, pair->b, position, normal, speed, load},
        motion.slop, true);
    for (int side = 0; side < 2; side++) {
        uint32_t id = side ? pair->b : pair->a;
        const RigidBody *body = body_at(engine, id);
        if (rigid_body_is_fixed(body))
            continue;
        path_advance(engine, id);
        Twist change = {vec3_scale(vec3_add_scaled(friction, normal, load), body->inverse_mass),
                        vec3_scale(vec3_cross(arms[side], friction), body->inverse_inertia.x)};
        apply_impact(engine, id, twist_add_scaled(body->motion, change, side ? 1 : -1));
        path_begin_free(engine, id);
    }
    return material.restitution;
}

// What the pair's touching points are doing.
typedef struct {
    PairMotion motion;
    double approach, restitution; // of the fastest, if that is an impact; else 0
    bool touches, is_elastic;
} Touch;

// Regenerates its contact, with the points that touch on. Its bodies must not be stepping.
static Touch examine(Engine *engine, Pair *pair) {
    Touch touch = {0};
    PairMotion *motion = &touch.motion;
    CollisionScratch *scratch = &engine->outputs.items->scratch;
    pair_motion_at(engine, pair, engine->now, motion);
    ContactQuery query = {RELEASE_SLOPS * motion->slop, 0, motion->slop};
    collide_manifolds(&motion->a.collider, &motion->b.collider, query, &pair->cache,
                      &scratch->found);
    ghosts_replace(engine, pair, motion, scratch);
    if (!scratch->found.manifolds.count)
        return touch;
    contact_sync_touching(pair);
    contact_store(engine, pair, motion, scratch);
    Contact *contact = pair->contact;
    contact_measure_approach(contact, motion);
    contact->drift = INFINITY;
    contact->still_speed = 0;
    contact->is_curved = false;
    contact->is_touching = pair->flags & PAIR_TOUCHING;
    FOR_EACH_PATCH(patch, contact) {
        patch->constraint.tangent_target = vec3_splat(0);
        patch->constraint.twist_target = 0;
        patch_centre_anchor(patch, motion->slop, 0);
        FOR_EACH_POINT(point, &patch->constraint) {
            bool is_loaded = point_is_loaded(contact, patch, point, motion);
            double rest_speed =
                pair_rest_speed(engine, motion, patch->constraint.normal, is_loaded);
            bool touches = point->gap <= (is_loaded ? RELEASE_SLOPS : 1) * motion->slop;
            point->target = touches ? 0 : ROW_OFF;
            point->approach = touches && point->approach > rest_speed ? point->approach : 0;
            touch.touches |= touches;
            touch.is_elastic |= touches && patch->restitution > 0;
            touch.restitution =
                point->approach > touch.approach ? patch->restitution : touch.restitution;
            touch.approach = scalar_max(touch.approach, point->approach);
        }
    }
    return touch;
}

// A load of less than this fraction of the lighter body's weight is only a touch.
#define MIN_SUPPORT 0.02

static double contact_normal_force(const Contact *contact, SolveKind kind) {
    double force = 0;
    for (uint32_t i = 0; i < contact->patch_count; i++)
        force += constraint_normal_force(&contact->patches[i].constraint, kind);
    return force;
}

static bool contact_bears_weight(const Engine *engine, const Contact *contact) {
    double inverse_mass = scalar_max(body_at(engine, contact->a)->inverse_mass,
                                     body_at(engine, contact->b)->inverse_mass);
    return contact->is_loaded && engine->world->gravity > 0 &&
           contact_normal_force(contact, SOLVE_END) * inverse_mass >
               MIN_SUPPORT * engine->world->gravity;
}

static bool contact_is_struck(const Engine *engine, Contact *contact, const PairMotion *motion) {
    FOR_EACH_PATCH(patch, contact) {
        double rest_speed = pair_rest_speed(engine, motion, patch->constraint.normal, false);
        FOR_EACH_POINT(point, &patch->constraint) {
            if (point_is_on(point) && point->approach > rest_speed)
                return true;
        }
    }
    return false;
}

// Adds a body, and all that is joined to it.
static void include_body(Engine *engine, uint32_t id) {
    Island *island = engine->impact;
    if (!is_dynamic(engine, id) || engine->paths[id].is_soft)
        return;
    path_interrupt(engine, id);
    if (engine->sims[id].island == island)
        return;
    size_t next = island->members.count;
    for (island_add_member(engine, island, id); next < island->members.count; next++) {
        FOR_EACH_JOINT_OF(index, engine, island->members.items[next].id) {
            const JointSim *joint = &engine->joints.items[*index];
            for (int side = 0; side < JOINT_ENDS && joint_is_intact(joint); side++) {
                uint32_t other = joint->def->ids[side];
                if (!is_dynamic(engine, other) || engine->sims[other].island == island)
                    continue;
                path_interrupt(engine, other);
                island_add_member(engine, island, other);
            }
        }
    }
}

static void include_pair(Engine *engine, Pair *pair, const Touch *touch) {
    include_body(engine, pair->a);
    include_body(engine, pair->b);
    pair->flags |= PAIR_INCLUDED;
    island_add_edge(engine, engine->impact,
                    (ContactEdge){.contact = pair->contact,
                                  .a = pair->a,
                                  .b = pair->b,
                                  .link_count = pair->contact->patch_count,
                                  .speed = (float)touch->approach,
                                  .slop = (float)touch->motion.slop,
                                  .is_driven = pair->contact->is_kinematic});
    engine->impact->violation = scalar_max(engine->impact->violation, touch->approach);
}

// Whether a pair with no contact is touching and approaching, as far as its paths tell.
static bool arrives_now(Engine *engine, Pair *pair) {
    CollisionScratch *scratch = &engine->outputs.items->scratch;
    PairMotion motion;
    pair_motion_at(engine, pair, engine->now, &motion);
    collide_manifolds(&motion.a.collider, &motion.b.collider,
                      (ContactQuery){motion.slop, 0, motion.slop}, &pair->cache, &scratch->found);
    return pair_has_real_hit(engine, pair, &motion, scratch);
}

// A box that lands on two supports takes both impacts together. In turn, they would set it
// spinning. So does a wall that lands on the floor.
static void include_neighbours(Engine *engine, uint32_t id, bool was_struck) {
    bool takes_all =
        engine->is_simultaneous || (was_struck && body_at(engine, id)->sweep_radius > 0);
    FOR_EACH_PAIR_OF(index, &engine->world->broad_phase, id) {
        Pair *pair = pair_at(engine, index);
        const BodyPath *other = &engine->paths[pair_other(pair, id)];
        bool may_arrive =
            takes_all || (other->status < BODY_ASLEEP && body_at(engine, id)->sweep_radius > 0);
        if ((pair->flags & PAIR_INCLUDED) || other->is_soft || other->is_busy ||
            !(pair->contact || may_arrive) || !pair_collides(engine, pair))
            continue;
        bool is_arriving = may_arrive && arrives_now(engine, pair);
        if (!pair->contact && !is_arriving)
            continue;
        path_interrupt(engine, pair_other(pair, id));
        Touch touch = examine(engine, pair);
        if (touch.touches && (is_arriving || engine->is_simultaneous || !touch.is_elastic ||
                              contact_bears_weight(engine, pair->contact)))
            include_pair(engine, pair, &touch);
        else if (touch.touches) // it is struck next, if this leaves it approaching
            ARRAY_PUSH(engine->scratch, index);
    }
}

// Compression, and then restitution. The island's `hits` get one for each edge.
static void solve_impact(Engine *engine) {
    Island *island = engine->impact;
    ARRAY_RESIZE(island->problem.bodies, island->members.count);
    ARRAY_RESERVE(island->problem.links, island->problem.links.count);
    for (size_t i = 0; i < island->members.count; i++) {
        const RigidBody *body = body_at(engine, island->members.items[i].id);
        island->problem.bodies.items[i] = solver_body(body, body->motion);
    }
    bool rebounds = false;
    FOR_EACH_EDGE(edge, island) {
        contact_target_impact(island_times(engine, island), edge->contact, 0);
        island_link_edge(island, edge);
        rebounds |= contact_has_rebound(edge->contact, 0);
    }
    joints_prepare(engine, island, SOLVE_IMPACT);
    island_assemble(engine, island);
    SolveResult result = island_solve(engine, island, SOLVE_IMPACT);
    if (fracture_check(engine, island, &result))
        rebounds = false;
    island->work = island_work(engine, island);
    joints_take_results(engine, island, SOLVE_IMPACT, 1);
    ARRAY_RESIZE(island->hits, island->edges.count);
    for (size_t i = 0; i < island->edges.count; i++) {
        island->hits.items[i] = contact_hit(engine, island->edges.items[i].contact);
        island->hits.items[i].impulse =
            contact_normal_force(island->edges.items[i].contact, SOLVE_IMPACT);
    }
    if (!rebounds)
        return;
    double fraction =
        island_rebound(engine, island, island->work - result.slope - result.curvature / 2);
    for (size_t i = 0; i < island->edges.count; i++)
        island->hits.items[i].impulse +=
            fraction * contact_normal_force(island->edges.items[i].contact, SOLVE_IMPACT);
}

static void record_results(Engine *engine) {
    Island *island = engine->impact;
    for (size_t i = 0; i < island->edges.count; i++) {
        Contact *contact = island->edges.items[i].contact;
        Pair *pair = broad_phase_find_pair(&engine->world->broad_phase, contact->a, contact->b);
        Impact hit = island->hits.items[i];
        pair->flags &= ~(uint32_t)PAIR_INCLUDED;
        if (hit.speed == 0)
            continue;
        PairMotion motion;
        pair_motion_at(engine, pair, engine->now, &motion);
        record_hit(engine, pair, hit, motion.slop,
                   clears(engine, &motion, hit.normal, contact->patches->restitution * hit.speed));
        contact->is_touching = pair->flags & PAIR_TOUCHING;
    }
    engine->work += island->work;
    fracture_take_overloads(engine, island);
    for (size_t i = 0; i < island->members.count; i++) {
        uint32_t id = island->members.items[i].id;
        if (!engine->paths[id].is_soft)
            apply_impact(engine, id, island->problem.bodies.items[i].motion);
        engine->sims[id].island = NULL;
    }
}

double impact_resolve(Engine *engine, Pair *pair) {
    Island *island = engine->impact;
    Touch touch = examine(engine, pair);
    if (touch.approach == 0)
        return NAN;
    island_clear(engine, island);
    engine->scratch.count = 0;
    include_pair(engine, pair, &touch);
    for (size_t i = 0; i < island->members.count; i++) {
        uint32_t id = island->members.items[i].id;
        if (!engine->paths[id].is_soft)
            include_neighbours(engine, id, id == pair->a || id == pair->b);
    }
    solve_impact(engine);
    record_results(engine);
    for (size_t i = 0; i < engine->scratch.count; i++) {
        Pair *next = pair_at(engine, engine->scratch.items[i]);
        PairMotion motion;
        pair_motion_at(engine, next, engine->now, &motion);
        contact_measure_approach(next->contact, &motion);
        if (contact_is_struck(engine, next->contact, &motion))
            event_queue_push(&engine->events, pair_event(engine, next, engine->now));
    }
    return touch.restitution;
}
