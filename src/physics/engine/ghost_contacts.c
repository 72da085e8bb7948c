// Ghost contacts. The edge of a flush tile, a buried edge or one that is narrowly missed has a
// normal that opposes a body's motion, though the body would pass it all but untouched. So a point
// that is about to hit is tried a little later, and gets the normal that it has then.
#include "physics/engine/contact.h"

// The bodies are tried at most this many of their sizes further on.
#define MAX_PROBE_TRAVEL 0.2

enum { MAX_PROBES = 3 };

// A busy island holds thin bodies less closely than their slop, so its grazes go by their size.
#define MAX_GRAZE_SLOPS 500

#define SAME_COSINE 0.9999 // of two normals

static double approach_at(const PairMotion *motion, const Manifold *manifold, int k) {
    return -vec3_dot(pair_velocity_at(motion, manifold->points[k].position), manifold->normal);
}

static void extrapolate(SweptBody *swept, double duration) {
    Pose *pose = &swept->collider.pose;
    pose->position = vec3_add_scaled(pose->position, swept->motion.velocity, duration);
    if (swept->collider.shape.kind != SHAPE_SPHERE)
        pose->orientation =
            quat_integrate(pose->orientation, vec3_scale(swept->motion.spin, duration));
}

// Moves the bodies on at their velocities, and collides them there.
static void probe(PairMotion *motion, double delay, ContactQuery query, SeparationCache *cache,
                  ManifoldSet *found) {
    extrapolate(&motion->a, delay);
    extrapolate(&motion->b, delay);
    collide_manifolds(&motion->a.collider, &motion->b.collider, query, cache, found);
}

// Takes the gaps back by `delay`, but no deeper than the bodies really were.
static void rewind_gaps(Manifold *manifold, const PairMotion *later, double delay, double min_gap) {
    for (int k = 0; k < manifold->count; k++)
        manifold->points[k].gap =
            scalar_max(manifold->points[k].gap + approach_at(later, manifold, k) * delay, min_gap);
}

// A plane has no edges, and two spheres are never flush.
static bool can_have_ghosts(const PairMotion *motion) {
    const RigidBody *a = motion->a.body, *b = motion->b.body;
    return !isinf(a->size) && !isinf(b->size) && a->sweep_radius + b->sweep_radius > 0;
}

typedef struct {
    double speed, gap; // the speed is 0 if there is none
} Hit;

// Of the points that touch and bear no load.
static Hit fastest_hit(const Engine *engine, const Pair *pair, const PairMotion *motion,
                       const Manifold *manifold) {
    Hit hit = {0};
    for (int k = 0; k < manifold->count; k++) {
        double gap = manifold->points[k].gap;
        if (gap > motion->slop || gap < -GRAZE_SLOPS * motion->slop)
            continue;
        double approach = approach_at(motion, manifold, k);
        if (approach > hit.speed &&
            approach > pair_rest_speed(engine, motion, manifold->normal,
                                       manifold_point_is_loaded(pair->contact, manifold,
                                                                &manifold->points[k], motion)))
            hit = (Hit){approach, gap};
    }
    return hit;
}

static bool goes_on_sinking(const ManifoldSet *found, const PairMotion *later, uint32_t feature,
                            Hit hit, double delay) {
    for (size_t i = 0; i < found->manifolds.count; i++) {
        const Manifold *manifold = &found->manifolds.items[i];
        for (int k = 0; k < manifold->count && manifold_feature(manifold) == feature; k++)
            if (manifold->points[k].gap < hit.gap - hit.speed * delay / 2 &&
                approach_at(later, manifold, k) > hit.speed / 2)
                return true;
    }
    return false;
}

// Whether one of the same parts, that faces the same way, has been kept.
static bool has_like(const ManifoldSet *found, const Manifold *manifold) {
    for (const Manifold *other = found->manifolds.items;
         other < found->manifolds.items + found->manifolds.count; other++)
        if (other->count && manifold_feature(other) == manifold_feature(manifold) &&
            vec3_dot(other->normal, manifold->normal) > SAME_COSINE)
            return true;
    return false;
}

// Adds the probe's manifolds of this feature, as they lie on the smaller body now.
static void adopt_manifolds(CollisionScratch *scratch, const PairMotion *motion,
                            const PairMotion *later, uint32_t feature, double delay,
                            double min_gap) {
    bool b_is_smaller = motion->b.body->size < motion->a.body->size;
    Vec3 shift = vec3_scale((b_is_smaller ? &motion->b : &motion->a)->motion.velocity, -delay);
    for (size_t i = 0; i < scratch->probe.manifolds.count; i++) {
        Manifold manifold = scratch->probe.manifolds.items[i];
        if (manifold_feature(&manifold) != feature || has_like(&scratch->found, &manifold))
            continue;
        rewind_gaps(&manifold, later, delay, min_gap);
        for (int k = 0; k < manifold.count; k++)
            manifold.points[k].position = vec3_add(manifold.points[k].position, shift);
        ARRAY_PUSH(scratch->found.manifolds, manifold);
    }
}

bool ghosts_replace(const Engine *engine, Pair *pair, const PairMotion *motion,
                    CollisionScratch *scratch) {
    ManifoldSet *found = &scratch->found;
    size_t count = found->manifolds.count;
    bool any = false;
    for (size_t i = 0; i < count && found->separation <= motion->slop && can_have_ghosts(motion);
         i++) {
        Hit hit = fastest_hit(engine, pair, motion, &found->manifolds.items[i]);
        if (hit.speed == 0)
            continue;
        double size = scalar_min(motion->a.body->size, motion->b.body->size);
        double delay = scalar_min((GRAZE_SLOPS + 1) * motion->slop / hit.speed,
                                  MAX_PROBE_TRAVEL * size / motion->speed);
        PairMotion later = *motion;
        probe(&later, delay, (ContactQuery){RELEASE_SLOPS * motion->slop, 0, motion->slop},
              &pair->cache, &scratch->probe);
        uint32_t feature = manifold_feature(&found->manifolds.items[i]);
        if (goes_on_sinking(&scratch->probe, &later, feature, hit, delay))
            continue;
        found->manifolds.items[i].count = 0;
        adopt_manifolds(scratch, motion, &later, feature, delay, scalar_min(hit.gap, 0));
        any = true;
    }
    size_t kept = 0;
    for (size_t i = 0; i < found->manifolds.count && any; i++)
        if (found->manifolds.items[i].count)
            found->manifolds.items[kept++] = found->manifolds.items[i];
    found->manifolds.count = any ? kept : count;
    return any;
}

// When the first point that will close in the step would be past a graze; or INFINITY. After a
// probe, it is INFINITY too if some point has sunk that far. If none has, the surfaces curve apart,
// and a circle takes twice as long to close a gap as its tangent.
static double first_hit_time(const Engine *engine, const PairMotion *motion,
                             const ManifoldSet *found, double step, bool is_probed) {
    double min_speed = motion->noise + engine->world->gravity * motion->step, earliest = INFINITY;
    const RigidBody *a = motion->a.body, *b = motion->b.body;
    double graze = scalar_min(GRAZE_SLOPS * SLOP * scalar_min(a->size, b->size),
                              MAX_GRAZE_SLOPS * motion->slop);
    for (size_t i = 0; i < found->manifolds.count && motion->speed > min_speed; i++) {
        const Manifold *manifold = &found->manifolds.items[i];
        for (int k = 0; k < manifold->count; k++) {
            double approach = approach_at(motion, manifold, k), gap = manifold->points[k].gap;
            if (is_probed && approach > min_speed && gap < -graze / 2)
                return INFINITY;
            if (approach > min_speed && approach * step > gap && gap > -graze)
                earliest = scalar_min(earliest, ((1 + is_probed) * gap + graze) / approach);
        }
    }
    return earliest;
}

void ghosts_collide_at_impact(const Engine *engine, Pair *pair, PairMotion *motion,
                              ContactQuery query, double step, ManifoldSet *found) {
    bool is_flat = isinf(motion->a.body->size) || isinf(motion->b.body->size);
    bool is_loaded = pair->contact && pair->contact->is_loaded;
    bool is_curved = is_loaded && motion->spin * motion->speed * step * step >
                                      accuracy_for(engine, true)->curve_slops * motion->slop;
    bool is_support = is_loaded && found->separation <= motion->slop;
    if (!is_curved && (is_flat || (is_support && found->manifolds.count == 1)))
        return;
    double delay = 0, min_gap = scalar_min(found->separation, 0);
    if (is_curved)
        probe(motion, delay = step / 2, query, &pair->cache, found);
    for (int k = 0; k < MAX_PROBES && !is_curved; k++) {
        double more = first_hit_time(engine, motion, found, step - delay, k > 0);
        if (isinf(more))
            break;
        probe(motion, more, query, &pair->cache, found);
        delay += more;
    }
    for (size_t i = 0; i < found->manifolds.count && delay > 0; i++)
        rewind_gaps(&found->manifolds.items[i], motion, delay, min_gap);
}
