#include "physics/solvers/sequential/contact_cache.h"

#include "physics/solvers/sequential/time_of_impact.h"

// A new point takes over the force of an old one within this many sizes of it.
#define SAME_POINT 0.5

// Two boxes keep their points, with the gaps that the last solve left, until they have moved this
// many slops. Their margin is taken this much wider, so that it lasts too.
#define MAX_WEAR 1.0
#define SPARE_MARGIN 1.25

static Contact *make_room(Pair *pair, int count) {
    Contact *contact = pair->contact;
    if (!contact) {
        contact = memory_require(malloc(sizeof *contact + (size_t)count * sizeof(ContactPoint)));
        *contact = (Contact){.capacity = count};
    } else if (count > contact->capacity) {
        contact = memory_require(
            realloc(contact, sizeof *contact + (size_t)count * sizeof(ContactPoint)));
        contact->capacity = count;
    }
    return pair->contact = contact;
}

static void place_point(ContactPoint *point, const ManifoldPoint *found, const Collider *a,
                        const Collider *b) {
    point->arm_a = vec3_sub(found->position, a->pose.position);
    point->arm_b = vec3_sub(found->position, b->pose.position);
    point->gap = found->gap;
}

// A sphere's point is always the same one.
static double renew_one_point(Pair *pair, const Collider *a, const Collider *b, double margin,
                              double slop) {
    Manifold manifold;
    collide(a, b, margin, slop, &manifold);
    if (!manifold.count) {
        if (pair->contact)
            contact_end(pair);
        return manifold.separation;
    }
    Contact *contact = make_room(pair, 1);
    if (!contact->count)
        contact->points[0] = (ContactPoint){.gap = 0};
    contact->count = 1;
    contact->normal = manifold.normal;
    place_point(contact->points, manifold.points, a, b);
    return manifold.separation;
}

// The normal swings as a sphere passes, so it is taken at the latest impact. One from before that
// would find bodies closing that the impact has already stopped.
static double renew_after_impact(const Sequential *solver, Pair *pair, double margin, double slop) {
    double time = scalar_max(detour_of(solver, pair->a)->time, detour_of(solver, pair->b)->time);
    Flight a, b;
    fly(solver, pair->a, time, &a);
    fly(solver, pair->b, time, &b);
    double separation = renew_one_point(pair, &a.collider, &b.collider, margin, slop);
    if (!pair->contact)
        return separation;
    // Back to the start of the step, taking the surfaces as flat.
    ContactPoint *point = pair->contact->points;
    Twist back[2];
    for (int end = 0; end < 2; end++) {
        const Flight *flight = end ? &b : &a;
        const Detour *detour = detour_of(solver, end ? pair->b : pair->a);
        back[end] =
            (Twist){vec3_sub(flight->body->collider.pose.position, flight->collider.pose.position),
                    vec3_negate(vec3_add_scaled(detour->turn, flight->body->motion.spin, time))};
    }
    point->gap += vec3_dot(pair->contact->normal, point_velocity(point, back[0], back[1]));
    return separation;
}

// Each old point gives its forces to the nearest new one, so the total survives as points split
// and merge.
static void inherit_forces(const Contact *old, ContactPoint *points, int count, double furthest) {
    for (const ContactPoint *from = old->points; from < old->points + old->count; from++) {
        ContactPoint *nearest = NULL;
        double least = furthest * furthest;
        for (ContactPoint *to = points; to < points + count; to++) {
            Vec3 between = {to->anchor.x - from->anchor.x, to->anchor.y - from->anchor.y,
                            to->anchor.z - from->anchor.z};
            if (vec3_dot(between, between) < least) {
                least = vec3_dot(between, between);
                nearest = to;
            }
        }
        if (nearest) {
            nearest->moving_force = vec3_add(nearest->moving_force, from->moving_force);
            nearest->ending_force = vec3_add(nearest->ending_force, from->ending_force);
        }
    }
}

static void renew_points(Pair *pair, const Manifold *manifold, const RigidBody *a,
                         const RigidBody *b) {
    const RigidBody *smaller = b->size < a->size ? b : a;
    ContactPoint points[MANIFOLD_MAX_POINTS];
    for (int i = 0; i < manifold->count; i++) {
        points[i].moving_force = points[i].ending_force = vec3_all(0);
        points[i].anchor =
            float3_from(pose_body_from_world(smaller->collider.pose, manifold->points[i].position));
        place_point(&points[i], &manifold->points[i], &a->collider, &b->collider);
    }
    if (pair->contact)
        inherit_forces(pair->contact, points, manifold->count, SAME_POINT * smaller->size);
    Contact *contact = make_room(pair, manifold->count);
    memcpy(contact->points, points, (size_t)manifold->count * sizeof *points);
    contact->count = manifold->count;
    contact->normal = manifold->normal;
    contact->separation = manifold->separation;
    contact->wear = 0;
}

static double carry_on(Contact *contact) {
    double separation = contact->count ? INFINITY : contact->separation - contact->wear;
    for (int i = 0; i < contact->count; i++)
        separation = scalar_min(separation, contact->points[i].gap);
    return separation;
}

double contact_points_update(const Sequential *solver, Pair *pair, double speed) {
    const RigidBody *a = body_at(solver, pair->a), *b = body_at(solver, pair->b);
    const Mover *of_a = &solver->movers[pair->a], *of_b = &solver->movers[pair->b];
    double step = solver->step, slop = pair_slop(a, b);
    // Either body may be struck during the step, and so move as fast as anything in the crowd.
    double struck =
        scalar_min(solver->crowd_speed * step, STEP_TRAVEL * scalar_min(a->size, b->size));
    double margin = (speed + solver->world->gravity * step) * step + struck + RELEASE_SLOPS * slop;
    if (of_a->detour || of_b->detour)
        margin +=
            vec3_distance(detour_of(solver, pair->a)->shift, detour_of(solver, pair->b)->shift);
    if (a->collider.shape.kind == SHAPE_SPHERE || b->collider.shape.kind == SHAPE_SPHERE)
        return of_a->detour || of_b->detour
                   ? renew_after_impact(solver, pair, margin, slop)
                   : renew_one_point(pair, &a->collider, &b->collider, margin, slop);
    Contact *contact = pair->contact;
    if (contact) {
        contact->wear += (double)of_a->travel + of_b->travel;
        if (contact->wear <= MAX_WEAR * slop && margin <= contact->margin)
            return carry_on(contact);
    }
    Manifold manifold;
    collide(&a->collider, &b->collider, SPARE_MARGIN * margin, slop, &manifold);
    renew_points(pair, &manifold, a, b);
    pair->contact->margin = SPARE_MARGIN * margin;
    return manifold.separation;
}
