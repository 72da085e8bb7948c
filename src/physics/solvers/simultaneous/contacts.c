// Finds groups of bodies that could meet, and the points at which they would.
#include "physics/solvers/simultaneous/simultaneous.h"

#include <string.h>

// Bodies have parted when they are this many slops apart.
#define PARTED_SLOPS 10

// A new touch takes the place of an old one within this many sizes of it.
#define SAME_TOUCH 0.25

// A hop lower than this many slops is rest, which is how a ball's endless bounces end.
#define LOWEST_HOP 0.1

double link_parting_speed(const Simultaneous *solver, const Link *link, const Touch *touch) {
    const RigidBody *a = body_of(solver, link->a), *b = body_of(solver, link->b);
    Vec3 of_a = motion_at(a->motion, vec3_sub(touch->position, a->collider.pose.position));
    Vec3 of_b = motion_at(b->motion, vec3_sub(touch->position, b->collider.pose.position));
    return vec3_dot(vec3_sub(of_b, of_a), link->normal);
}

double link_resting_speed(const Simultaneous *solver, const Link *link) {
    const World *world = solver->world;
    const RigidBody *a = body_of(solver, link->a), *b = body_of(solver, link->b);
    // Gravity does not press together two bodies that both fall freely.
    bool pressed =
        !both_move(a, b) || solver->members[link->a].held || solver->members[link->b].held;
    double pull = pressed ? fabs(vec3_dot(world->physics->gravity, link->normal)) : 0;
    Vec3 speeds = vec3_max(vec3_abs(a->motion.velocity), vec3_abs(b->motion.velocity));
    double rounding = 1e-8 * vec3_greatest(speeds) + 1e-6 * link->slop / solver->step;
    return sqrt(2 * pull * LOWEST_HOP * link->slop) + 1e-3 * world->gravity * solver->step +
           rounding;
}

static bool has_sphere(const RigidBody *a, const RigidBody *b) {
    return a->collider.shape.kind == SHAPE_SPHERE || b->collider.shape.kind == SHAPE_SPHERE;
}

// Loads go to the nearest touch, so that their sum survives when touches merge.
static void hand_on(const Touch *old, Touch *touches, uint32_t count, double furthest) {
    Touch *heir = NULL;
    double least = furthest * furthest;
    for (Touch *touch = touches; touch < touches + count; touch++) {
        Vec3 between = vec3_sub(touch->anchor, old->anchor);
        if (vec3_dot(between, between) < least) {
            least = vec3_dot(between, between);
            heir = touch;
        }
    }
    if (!heir)
        return;
    heir->lasting |= old->lasting;
    for (int stage = 0; stage < STAGE_COUNT; stage++) {
        Load *load = &heir->loads[stage];
        load->force = vec3_add(load->force, old->loads[stage].force);
        load->resistance = vec3_add(load->resistance, old->loads[stage].resistance);
    }
}

// Returns the separation.
static double find_touches(Simultaneous *solver, Link *link, const Touch *old, uint32_t old_count) {
    const RigidBody *a = body_of(solver, link->a), *b = body_of(solver, link->b);
    const RigidBody *smaller = b->size < a->size ? b : a;
    Manifold manifold;
    collide(&a->collider, &b->collider, link->margin, link->slop, &manifold);
    link->normal = manifold.normal;
    link->count = (uint32_t)manifold.count;
    link->met &= manifold.separation <= PARTED_SLOPS * link->slop;
    Touch *touches = solver->now.touches.items + link->first;
    for (uint32_t i = 0; i < link->count; i++) {
        touches[i] =
            (Touch){.position = manifold.points[i].position, .gap = manifold.points[i].gap};
        if (!has_sphere(a, b))
            touches[i].anchor = pose_body_from_world(smaller->collider.pose, touches[i].position);
    }
    for (uint32_t i = 0; i < old_count; i++)
        hand_on(&old[i], touches, link->count, SAME_TOUCH * smaller->size);
    return manifold.separation;
}

void links_refresh(Simultaneous *solver) {
    FOR_EACH_LINK(link, solver) {
        Touch old[MANIFOLD_MAX_POINTS];
        memcpy(old, solver->now.touches.items + link->first, link->count * sizeof *old);
        find_touches(solver, link, old, link->count);
    }
}

static const Link *find_old_link(const LinkSet *before, const Pair *pair) {
    for (uint32_t i = before->firsts.items[pair->a]; i != NO_LINK; i = before->links.items[i].next)
        if (before->links.items[i].b == pair->b)
            return &before->links.items[i];
    return NULL;
}

static void add_link(Simultaneous *solver, const Pair *pair, double margin) {
    const RigidBody *a = body_of(solver, pair->a), *b = body_of(solver, pair->b);
    LinkSet *now = &solver->now;
    const Link *old = find_old_link(&solver->before, pair);
    Link link = {
        .a = pair->a,
        .b = pair->b,
        .next = now->firsts.items[pair->a],
        .first = (uint32_t)now->touches.count,
        .slop = pair_slop(a, b),
        .margin = margin,
        .grip = pair_grip(a, b),
        .met = old && old->met,
    };
    size_t end = link.first + (has_sphere(a, b) ? 1 : (size_t)MANIFOLD_MAX_POINTS);
    ARRAY_RESIZE(now->touches, end);
    double separation =
        find_touches(solver, &link, old ? solver->before.touches.items + old->first : NULL,
                     old ? old->count : 0);
    link.met |= separation < 0 && (a->grew || b->grew);
    now->firsts.items[pair->a] = (uint32_t)now->links.count;
    ARRAY_PUSH(now->links, link);
}

// How near a pair must be to meet in this step. An impact may throw either body at twice the speed
// of what struck it.
static double margin_of(const Simultaneous *solver, const Pair *pair, double speed) {
    const RigidBody *a = body_of(solver, pair->a), *b = body_of(solver, pair->b);
    double thrown =
        2 * scalar_min(solver->fastest_approach * solver->step, MAX_TRAVEL * moving_size(a, b));
    return speed * solver->step + thrown + PARTED_SLOPS * pair_slop(a, b);
}

static void join_group(Simultaneous *solver, uint32_t id) {
    Member *member = &solver->members[id];
    if (member->grouped || rigid_body_is_fixed(body_of(solver, id)))
        return;
    ARRAY_PUSH(solver->group, id);
    member->place = (uint32_t)solver->group.count;
    member->grouped = true;
    member->asleep = false;
}

void links_gather_group(Simultaneous *solver, uint32_t seed) {
    const World *world = solver->world;
    solver->group.count = 0;
    solver->first_link = solver->now.links.count;
    join_group(solver, seed);
    for (size_t i = 0; i < solver->group.count; i++) {
        uint32_t id = solver->group.items[i];
        FOR_EACH_PAIR_OF(index, &world->broad, id) {
            const Pair *pair = &world->broad.pairs.items[index];
            uint32_t other = pair_other(pair, id);
            const Member *member = &solver->members[other];
            // Those before it in the group, or in an earlier group, have had their turn.
            bool seen = member->grouped && member->place <= i;
            if (seen || !world_pair_collides(solver->world, pair))
                continue;
            Approach approach = solver->approaches.items[index];
            double margin = margin_of(solver, pair, approach.speed);
            if (isnan(approach.separation)) // they were both asleep
                approach.separation = world_separation(world, pair);
            if (approach.separation > margin)
                continue;
            join_group(solver, other);
            add_link(solver, pair, margin);
        }
    }
}

void links_begin_step(Simultaneous *solver) {
    LinkSet spare = solver->before;
    solver->before = solver->now;
    solver->now = spare;
    for (size_t i = 0; i < spare.links.count; i++)
        spare.firsts.items[spare.links.items[i].a] = NO_LINK;
    solver->now.links.count = solver->now.touches.count = 0;
}
