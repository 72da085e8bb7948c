// Keeps each pair's spots up to date, and carries their loads over from step to step.
#include "core/geom/shape_data.h"
#include "physics/solvers/coupled/joints.h"

// Spots are found again once the bodies have moved against each other by this share of their skins,
// but by no fewer slops than this, and no more than ten times as many.
#define STALE_SKINS 0.1
#define STALE_SLOPS 10

bool pair_may_meet(const Coupled *solver, const Pair *pair) {
    const World *world = solver->world;
    if (!(solver->actors[pair->a].awake || solver->actors[pair->b].awake) ||
        !world_pair_collides(world, pair) || solver->actors[pair->a].ghost ||
        solver->actors[pair->b].ghost)
        return false;
    uint32_t id = solver->actors[pair->a].awake ? pair->a : pair->b;
    FOR_EACH_BOND_OF(index, solver, id) {
        const Bond *bond = &solver->bonds.items[*index];
        if (joint_parts_pair(bond->joint, pair->a, pair->b) && bond_holds(bond))
            return false;
    }
    return true;
}

static const Material *material_at(const Coupled *solver, uint32_t id, uint32_t part) {
    const RigidBody *body = coupled_body(solver, id);
    if (body->collider.shape.kind != SHAPE_COMPOUND)
        return body->material;
    const BodyDesc *entry =
        &solver->world->scene->entries.items[solver->world->model->bodies.items[id].entry];
    return entry->parts.items[part].choice.material;
}

static Spot spot_from(const Coupled *solver, const Pair *pair, Touchpoint point) {
    const RigidBody *a = coupled_body(solver, pair->a), *b = coupled_body(solver, pair->b);
    Vec3 half = vec3_scale(point.normal, point.gap / 2);
    return (Spot){point.position,
                  point.normal,
                  point.gap,
                  .on_a = pose_body_from_world(a->collider.pose, vec3_sub(point.position, half)),
                  .on_b = pose_body_from_world(b->collider.pose, vec3_add(point.position, half)),
                  .normal_in_a = quat_unrotate(a->collider.pose.orientation, point.normal),
                  .grip = materials_grip(a, material_at(solver, pair->a, point.part_a), b,
                                         material_at(solver, pair->b, point.part_b))};
}

// Sets the old spots aside, and makes room for so many new ones.
static Meeting *renew(Coupled *solver, Pair *pair, size_t count) {
    Meeting *meeting = meeting_of(pair);
    solver->old_spots.count = 0;
    for (size_t i = 0; meeting && i < meeting->count; i++)
        if (!vec3_is_zero(meeting->spots[i].forces[SOLVE_MEAN]) ||
            !vec3_is_zero(meeting->spots[i].forces[SOLVE_END]))
            ARRAY_PUSH(solver->old_spots, meeting->spots[i]);
    if (!meeting || meeting->capacity < count) {
        Meeting *larger = memory_new(1, sizeof(Meeting) + count * sizeof(Spot));
        if (meeting)
            memcpy(larger, meeting, sizeof *larger);
        larger->capacity = count;
        free(meeting);
        meeting = larger;
        pair->contact = (void *)meeting;
    }
    meeting->count = count;
    return meeting;
}

// Each load goes to the nearest new spot that faces the same way.
static void inherit_loads(const Coupled *solver, Meeting *meeting) {
    for (const Spot *old = solver->old_spots.items;
         old < solver->old_spots.items + solver->old_spots.count; old++) {
        Spot *heir = NULL;
        double least = INFINITY;
        for (Spot *spot = meeting->spots; spot < meeting->spots + meeting->count; spot++) {
            if (spot->key != old->key || vec3_dot(spot->normal, old->normal) < 0.9)
                continue;
            double distance = scalar_min(vec3_distance(spot->on_a, old->on_a),
                                         vec3_distance(spot->on_b, old->on_b));
            heir = distance < least ? spot : heir;
            least = scalar_min(least, distance);
        }
        for (int k = 0; heir && k < 2; k++) {
            heir->forces[k] = vec3_add(heir->forces[k], old->forces[k]);
            heir->resistances[k] = vec3_add(heir->resistances[k], old->resistances[k]);
        }
    }
}

static void meet_soft(Coupled *solver, Pair *pair, ContactQuery query) {
    Flesh *of_a = solver->actors[pair->a].flesh, *of_b = solver->actors[pair->b].flesh;
    if (of_a && of_b)
        hull_touch_soft(of_a, of_b, query, &solver->soft_found);
    else
        hull_touch_rigid(of_a ? of_a : of_b,
                         &coupled_body(solver, of_a ? pair->b : pair->a)->collider, query,
                         &solver->soft_found);
    Meeting *meeting = renew(solver, pair, solver->soft_found.touches.count);
    for (size_t i = 0; i < meeting->count; i++) {
        const SoftTouch *touch = &solver->soft_found.touches.items[i];
        Spot *spot = &meeting->spots[i];
        *spot = spot_from(solver, pair, of_a ? touch->point : touchpoint_reversed(touch->point));
        spot->sides[0] = touch->sides[!of_a];
        spot->sides[1] = touch->sides[!!of_a];
        spot->key = touch->key;
        spot->grip = (Grip){.friction = spot->grip.friction}; // the rest comes from its flesh
    }
    inherit_loads(solver, meeting);
}

// The spots stay on the bodies, which have hardly moved.
static void follow_spots(const Collider *a, const Collider *b, Meeting *meeting) {
    for (Spot *spot = meeting->spots; spot < meeting->spots + meeting->count; spot++) {
        Vec3 on_a = pose_world_from_body(a->pose, spot->on_a),
             on_b = pose_world_from_body(b->pose, spot->on_b);
        spot->normal = quat_rotate(a->pose.orientation, spot->normal_in_a);
        spot->position = vec3_lerp(on_a, on_b, 0.5);
        spot->gap = vec3_dot(vec3_sub(on_b, on_a), spot->normal);
    }
}

// While nothing can close, it does not matter how far the spots have strayed.
static bool is_fresh(const Meeting *meeting, Pose seen, double radius, double stale,
                     ContactQuery query) {
    Quat turn = quat_mul(seen.orientation, quat_inverse(meeting->seen.orientation));
    double angle = 2 * vec3_length(quat_vector_part(turn));
    double moved = vec3_distance(seen.position, meeting->seen.position) + angle * radius;
    return moved + query.margin <= meeting->clearance ||
           (moved + query.margin <= meeting->query.margin && moved <= stale &&
            angle + query.turn <= meeting->query.turn);
}

static void meet_rigid(Coupled *solver, Pair *pair, ContactQuery query) {
    const RigidBody *first = coupled_body(solver, pair->a), *second = coupled_body(solver, pair->b);
    const Collider *a = &first->collider, *b = &second->collider;
    // The smaller is seen from the larger, where a turn moves it least.
    bool a_is_larger = first->size > second->size;
    Pose seen = a_is_larger ? pose_within(a->pose, b->pose) : pose_within(b->pose, a->pose);
    Meeting *meeting = meeting_of(pair);
    double stale = scalar_clamp(STALE_SKINS * (plan_skin(a->shape) + plan_skin(b->shape)),
                                STALE_SLOPS * query.slop, 10 * STALE_SLOPS * query.slop);
    bool is_cheap = has_one_normal(a->shape.kind, b->shape.kind);
    if (meeting && !is_cheap &&
        is_fresh(meeting, seen, shape_outer_radius((a_is_larger ? b : a)->shape), stale, query)) {
        follow_spots(a, b, meeting);
        return;
    }
    if (!is_cheap)
        query = (ContactQuery){(meeting && meeting->count ? 1.25 : 2.5) * query.margin + stale,
                               1.25 * query.turn + 4e-3, query.slop};
    touchpoints_find(a, b, query, &solver->found);
    if (!is_cheap)
        touchpoints_thin(&solver->found, query);
    if (!meeting && !solver->found.points.count && is_cheap)
        return;
    meeting = renew(solver, pair, solver->found.points.count);
    meeting->seen = seen;
    meeting->query = query;
    meeting->clearance = query.margin;
    for (size_t i = 0; i < meeting->count; i++) {
        meeting->spots[i] = spot_from(solver, pair, solver->found.points.items[i]);
        meeting->clearance = scalar_min(meeting->clearance, meeting->spots[i].gap);
    }
    inherit_loads(solver, meeting);
}

static void set_arms(const Coupled *solver, const Pair *pair) {
    Meeting *meeting = meeting_of(pair);
    for (int k = 0; k < 2; k++) {
        uint32_t id = k ? pair->b : pair->a;
        for (Spot *spot = meeting->spots;
             spot < meeting->spots + meeting->count && !solver->actors[id].flesh; spot++)
            spot->arms[k] =
                vec3_sub(spot->position, coupled_body(solver, id)->collider.pose.position);
    }
}

static void meet(Coupled *solver, uint32_t index) {
    Pair *pair = coupled_pair(solver, index);
    if (solver->marks.items[index] || !pair_may_meet(solver, pair))
        return;
    solver->marks.items[index] = true;
    double turning, speed = plan_closing_speed(solver, pair, &turning);
    double slop = pair_slop(coupled_body(solver, pair->a), coupled_body(solver, pair->b));
    ContactQuery query = {speed * solver->step + RELEASE_SLOPS * slop,
                          scalar_min(turning * solver->step, 0.5), slop};
    bool was_near = meeting_of(pair) && meeting_of(pair)->count;
    if (solver->actors[pair->a].flesh || solver->actors[pair->b].flesh)
        meet_soft(solver, pair, query);
    else
        meet_rigid(solver, pair, query);
    Meeting *meeting = meeting_of(pair);
    if (meeting && meeting->count) {
        ARRAY_PUSH(solver->meetings, index);
        set_arms(solver, pair);
    } else if (meeting) {
        meeting->touching = false;
        meeting->blows = 0;
    }
    if (was_near || (meeting && meeting->count)) {
        rest_wake(solver, pair->a);
        rest_wake(solver, pair->b);
    }
}

void meetings_gather(Coupled *solver) {
    const BroadPhase *broad = &solver->world->broad;
    size_t awake = solver->awake.count;
    solver->meetings.count = solver->marks.count = 0;
    ARRAY_EXTEND(solver->marks, broad->pairs.count);
    for (uint32_t index = 0; index < broad->pairs.count; index++)
        meet(solver, index);
    for (size_t i = awake; i < solver->awake.count; i++)
        FOR_EACH_PAIR_OF(index, broad, solver->awake.items[i]) meet(solver, index);
    if (solver->awake.count > awake)
        bonds_list(solver);
}
