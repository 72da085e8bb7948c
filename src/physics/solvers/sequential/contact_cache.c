// Persistent manifolds: regenerates a pair's points, or reuses them while two boxes hardly move.
#include "physics/solvers/sequential/contact_cache.h"

#include "physics/solvers/sequential/time_of_impact.h"
#include "physics/solvers/sequential/warm_start.h"

// A new point is warm started from an old one within this many sizes of it.
#define MATCH_DISTANCE 0.5

// Two boxes keep their points, with the gaps that the last solve left, until they have moved this
// many slops. Their margin is taken this much wider, so that it lasts too.
#define MAX_DRIFT 1.0
#define MARGIN_FACTOR 1.25

static Contact *contact_reserve(Pair *pair, int count) {
    Contact *contact = pair->contact;
    if (!contact) {
        contact = memory_require(malloc(sizeof *contact + (size_t)count * sizeof(ConstraintPoint)));
        *contact = (Contact){.capacity = count};
    } else if (count > contact->capacity) {
        contact = memory_require(
            realloc(contact, sizeof *contact + (size_t)count * sizeof(ConstraintPoint)));
        contact->capacity = count;
    }
    return pair->contact = contact;
}

static void set_point(ConstraintPoint *point, const ManifoldPoint *source, const Collider *a,
                      const Collider *b) {
    point->arm_a = vec3_sub(source->position, a->pose.position);
    point->arm_b = vec3_sub(source->position, b->pose.position);
    point->gap = source->gap;
}

// A sphere's point is always the same one.
static double update_sphere_point(Pair *pair, const Collider *a, const Collider *b, double margin,
                                  double slop) {
    Manifold manifold;
    collide(a, b, margin, slop, &manifold);
    if (!manifold.count) {
        if (pair->contact)
            contact_destroy(pair);
        return manifold.separation;
    }
    Contact *contact = contact_reserve(pair, 1);
    if (!contact->count)
        contact->points[0] = (ConstraintPoint){.gap = 0};
    contact->count = 1;
    contact->normal = manifold.normal;
    set_point(contact->points, manifold.points, a, b);
    return manifold.separation;
}

// The normal swings as a sphere passes, so it is taken at the latest impact. An earlier one would
// find bodies approaching that the impact has already stopped.
static double update_after_impact(const Sequential *solver, Pair *pair, double margin,
                                  double slop) {
    double time =
        scalar_max(path_offset(solver, pair->a)->time, path_offset(solver, pair->b)->time);
    SweptBody a, b;
    swept_body_at(solver, pair->a, time, &a);
    swept_body_at(solver, pair->b, time, &b);
    double separation = update_sphere_point(pair, &a.collider, &b.collider, margin, slop);
    if (!pair->contact)
        return separation;
    // Back to the start of the step, taking the surfaces as flat.
    ConstraintPoint *point = pair->contact->points;
    Twist back[2];
    for (int end = 0; end < 2; end++) {
        const SweptBody *swept = end ? &b : &a;
        const PathOffset *offset = path_offset(solver, end ? pair->b : pair->a);
        back[end] =
            (Twist){vec3_sub(swept->body->collider.pose.position, swept->collider.pose.position),
                    vec3_negate(vec3_add_scaled(offset->rotation, swept->body->motion.spin, time))};
    }
    point->gap += vec3_dot(pair->contact->normal, point_velocity(point, back[0], back[1]));
    return separation;
}

static void update_points(Pair *pair, const Manifold *manifold, const RigidBody *a,
                          const RigidBody *b) {
    const RigidBody *smaller = b->size < a->size ? b : a;
    ConstraintPoint points[MANIFOLD_MAX_POINTS];
    for (int i = 0; i < manifold->count; i++) {
        points[i].mean_force = points[i].end_force = vec3_splat(0);
        points[i].anchor =
            float3_from(pose_body_from_world(smaller->collider.pose, manifold->points[i].position));
        set_point(&points[i], &manifold->points[i], &a->collider, &b->collider);
    }
    if (pair->contact)
        warm_start_transfer(pair->contact, points, manifold->count, MATCH_DISTANCE * smaller->size);
    Contact *contact = contact_reserve(pair, manifold->count);
    memcpy(contact->points, points, (size_t)manifold->count * sizeof *points);
    contact->count = manifold->count;
    contact->normal = manifold->normal;
    contact->separation = manifold->separation;
    contact->drift = 0;
}

static double cached_separation(Contact *contact) {
    double separation = contact->count ? INFINITY : contact->separation - contact->drift;
    for (int i = 0; i < contact->count; i++)
        separation = scalar_min(separation, contact->points[i].gap);
    return separation;
}

double contact_cache_update(const Sequential *solver, Pair *pair, double speed) {
    const RigidBody *a = body_at(solver, pair->a), *b = body_at(solver, pair->b);
    const SequentialBody *sim_a = &solver->sims[pair->a], *sim_b = &solver->sims[pair->b];
    double step = solver->step, slop = pair_slop(a, b);
    // Either body may be hit during the step, and so move as fast as any in persistent contact.
    double impact_travel =
        scalar_min(solver->contact_speed * step, MAX_STEP_TRAVEL * scalar_min(a->size, b->size));
    double margin =
        (speed + solver->world->gravity * step) * step + impact_travel + RELEASE_SLOPS * slop;
    if (sim_a->offset || sim_b->offset)
        margin += vec3_distance(path_offset(solver, pair->a)->translation,
                                path_offset(solver, pair->b)->translation);
    if (a->collider.shape.kind == SHAPE_SPHERE || b->collider.shape.kind == SHAPE_SPHERE)
        return sim_a->offset || sim_b->offset
                   ? update_after_impact(solver, pair, margin, slop)
                   : update_sphere_point(pair, &a->collider, &b->collider, margin, slop);
    Contact *contact = pair->contact;
    if (contact) {
        contact->drift += (double)sim_a->travel + sim_b->travel;
        if (contact->drift <= MAX_DRIFT * slop && margin <= contact->margin)
            return cached_separation(contact);
    }
    Manifold manifold;
    collide(&a->collider, &b->collider, MARGIN_FACTOR * margin, slop, &manifold);
    update_points(pair, &manifold, a, b);
    pair->contact->margin = MARGIN_FACTOR * margin;
    return manifold.separation;
}
