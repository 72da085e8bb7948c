// Contact cache: keeps each pair's persistent manifold up to date, and regenerates it only when the
// bodies have moved enough.
#include "core/geom/shape_data.h"
#include "physics/solvers/coupled/joints.h"
#include "physics/solvers/coupled/warm_start.h"

// Points are regenerated once the bodies have moved relative to each other by this fraction of
// their safe penetrations, but by no fewer slops than this, and no more than ten times as many.
#define STALE_FRACTION 0.1
#define STALE_SLOPS 10

static const Material *material_at(const Coupled *solver, uint32_t id, uint32_t part) {
    const RigidBody *body = body_at(solver, id);
    if (body->collider.shape.kind != SHAPE_COMPOUND)
        return body->material;
    const BodyDesc *desc =
        &solver->world->scene->body_descs.items[solver->world->model->bodies.items[id].desc_index];
    return desc->parts.items[part].choice.material;
}

static CoupledPoint make_point(const Coupled *solver, const Pair *pair, ContactPoint point) {
    const RigidBody *a = body_at(solver, pair->a), *b = body_at(solver, pair->b);
    Vec3 half = vec3_scale(point.normal, point.gap / 2);
    return (CoupledPoint){
        point.position,
        point.normal,
        point.gap,
        .local_a = pose_body_from_world(a->collider.pose, vec3_sub(point.position, half)),
        .local_b = pose_body_from_world(b->collider.pose, vec3_add(point.position, half)),
        .local_normal = quat_unrotate(a->collider.pose.orientation, point.normal),
        .material = mix_materials(a, material_at(solver, pair->a, point.part_a), b,
                                  material_at(solver, pair->b, point.part_b))};
}

// Sets the loaded points aside for warm starting, and makes space for so many new ones.
static CoupledContact *contact_reset(Coupled *solver, Pair *pair, size_t count) {
    CoupledContact *contact = pair_contact(pair);
    solver->old_points.count = 0;
    for (size_t i = 0; contact && i < contact->count; i++)
        if (!vec3_is_zero(contact->points[i].forces[SOLVE_MEAN]) ||
            !vec3_is_zero(contact->points[i].forces[SOLVE_END]))
            ARRAY_PUSH(solver->old_points, contact->points[i]);
    if (!contact || contact->capacity < count) {
        CoupledContact *larger =
            memory_new(1, sizeof(CoupledContact) + count * sizeof(CoupledPoint));
        if (contact)
            memcpy(larger, contact, sizeof *larger);
        larger->capacity = count;
        free(contact);
        contact = larger;
        pair->contact = (void *)contact;
    }
    contact->count = count;
    return contact;
}

static void update_soft_contact(Coupled *solver, Pair *pair, ContactQuery query) {
    SoftBody *soft_a = solver->sims[pair->a].soft, *soft_b = solver->sims[pair->b].soft;
    soft_surface_update(soft_a ? soft_a : soft_b, true);
    soft_surface_update(soft_b ? soft_b : soft_a, true);
    if (soft_a && soft_b)
        soft_surface_collide_soft(soft_a, soft_b, query, &solver->soft_found);
    else
        soft_surface_collide_rigid(soft_a ? soft_a : soft_b,
                                   &body_at(solver, soft_a ? pair->b : pair->a)->collider, query,
                                   &solver->soft_found);
    CoupledContact *contact = contact_reset(solver, pair, solver->soft_found.contacts.count);
    for (size_t i = 0; i < contact->count; i++) {
        const SoftContact *source = &solver->soft_found.contacts.items[i];
        CoupledPoint *point = &contact->points[i];
        *point =
            make_point(solver, pair, soft_a ? source->point : contact_point_flipped(source->point));
        point->sides[0] = source->sides[!soft_a];
        point->sides[1] = source->sides[!!soft_a];
        point->feature = source->feature;
        point->material = (ContactMaterial){
            .friction = point->material.friction}; // the rest comes from its elasticity
    }
    warm_start_match_points(solver, contact);
}

// The points stay anchored to the bodies, which have hardly moved.
static void refresh_points(const Collider *a, const Collider *b, CoupledContact *contact) {
    for (CoupledPoint *point = contact->points; point < contact->points + contact->count; point++) {
        Vec3 world_a = pose_world_from_body(a->pose, point->local_a),
             world_b = pose_world_from_body(b->pose, point->local_b);
        point->normal = quat_rotate(a->pose.orientation, point->local_normal);
        point->position = vec3_lerp(world_a, world_b, 0.5);
        point->gap = vec3_dot(vec3_sub(world_b, world_a), point->normal);
    }
}

// While nothing can close, it does not matter how far the points have drifted.
static bool is_cache_valid(const CoupledContact *contact, Pose relative_pose, double radius,
                           double stale, ContactQuery query) {
    Quat rotation =
        quat_mul(relative_pose.orientation, quat_inverse(contact->relative_pose.orientation));
    double angle = 2 * vec3_length(quat_vector_part(rotation));
    double moved =
        vec3_distance(relative_pose.position, contact->relative_pose.position) + angle * radius;
    return moved + query.margin <= contact->clearance ||
           (moved + query.margin <= contact->query.margin && moved <= stale &&
            angle + query.max_rotation <= contact->query.max_rotation);
}

static void update_rigid_contact(Coupled *solver, Pair *pair, ContactQuery query) {
    const RigidBody *first = body_at(solver, pair->a), *second = body_at(solver, pair->b);
    const Collider *a = &first->collider, *b = &second->collider;
    // The smaller is expressed in the larger's frame, where a rotation moves it least.
    bool a_is_larger = first->size > second->size;
    Pose relative_pose =
        a_is_larger ? pose_relative(a->pose, b->pose) : pose_relative(b->pose, a->pose);
    CoupledContact *contact = pair_contact(pair);
    double stale = scalar_clamp(STALE_FRACTION * (timestep_safe_penetration(a->shape) +
                                                  timestep_safe_penetration(b->shape)),
                                STALE_SLOPS * query.slop, 10 * STALE_SLOPS * query.slop);
    bool is_cheap = has_single_normal(a->shape.kind, b->shape.kind);
    if (contact && !is_cheap &&
        is_cache_valid(contact, relative_pose, shape_bounding_radius((a_is_larger ? b : a)->shape),
                       stale, query)) {
        refresh_points(a, b, contact);
        return;
    }
    if (!is_cheap)
        query = (ContactQuery){(contact && contact->count ? 1.25 : 2.5) * query.margin + stale,
                               1.25 * query.max_rotation + 4e-3, query.slop};
    narrow_phase_collide(a, b, query, &solver->found);
    if (!is_cheap)
        contact_set_reduce(&solver->found, query);
    if (!contact && !solver->found.points.count && is_cheap)
        return;
    contact = contact_reset(solver, pair, solver->found.points.count);
    contact->relative_pose = relative_pose;
    contact->query = query;
    contact->clearance = query.margin;
    for (size_t i = 0; i < contact->count; i++) {
        contact->points[i] = make_point(solver, pair, solver->found.points.items[i]);
        contact->clearance = scalar_min(contact->clearance, contact->points[i].gap);
    }
    warm_start_match_points(solver, contact);
}

static void set_arms(const Coupled *solver, const Pair *pair) {
    CoupledContact *contact = pair_contact(pair);
    for (int k = 0; k < 2; k++) {
        uint32_t id = k ? pair->b : pair->a;
        for (CoupledPoint *point = contact->points;
             point < contact->points + contact->count && !solver->sims[id].soft; point++)
            point->arms[k] = vec3_sub(point->position, body_at(solver, id)->collider.pose.position);
    }
}

static void update_contact(Coupled *solver, uint32_t index) {
    Pair *pair = pair_at(solver, index);
    if (solver->marks.items[index] || !coupled_should_collide(solver, pair))
        return;
    solver->marks.items[index] = true;
    double angular_speed, speed = timestep_closing_speed(solver, pair, &angular_speed);
    double slop = pair_slop(body_at(solver, pair->a), body_at(solver, pair->b));
    ContactQuery query = {speed * solver->step + RELEASE_SLOPS * slop,
                          scalar_min(angular_speed * solver->step, 0.5), slop};
    bool was_near = pair_contact(pair) && pair_contact(pair)->count;
    if (solver->sims[pair->a].soft || solver->sims[pair->b].soft)
        update_soft_contact(solver, pair, query);
    else
        update_rigid_contact(solver, pair, query);
    CoupledContact *contact = pair_contact(pair);
    if (contact && contact->count) {
        ARRAY_PUSH(solver->contact_pairs, index);
        set_arms(solver, pair);
    } else if (contact) {
        contact->touching = false;
        contact->impact_count = 0;
    }
    if (was_near || (contact && contact->count)) {
        sleep_wake_body(solver, pair->a);
        sleep_wake_body(solver, pair->b);
    }
}

void contact_cache_update_all(Coupled *solver) {
    const BroadPhase *broad_phase = &solver->world->broad_phase;
    size_t awake = solver->awake.count;
    solver->contact_pairs.count = solver->marks.count = 0;
    ARRAY_EXTEND(solver->marks, broad_phase->pairs.count);
    for (uint32_t index = 0; index < broad_phase->pairs.count; index++)
        update_contact(solver, index);
    for (size_t i = awake; i < solver->awake.count; i++)
        FOR_EACH_PAIR_OF(index, broad_phase, solver->awake.items[i]) update_contact(solver, index);
    if (solver->awake.count > awake)
        joints_list_active(solver);
}
