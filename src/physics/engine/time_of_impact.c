// Time of impact (TOI) by conservative advancement.
#include "physics/collide/convex.h"
#include "physics/engine/contact.h"

// A predicted impact has been reached when the gap is under this many slops.
#define TOI_TOLERANCE 1e-4

// In one advancement, bodies rotate at most this far, rad, and slide this many of their sizes.
#define MAX_ROTATION 0.2
#define MAX_SLIDE 0.5

// A mesh costs more the further it is searched.
#define MAX_MESH_SLIDE 0.1

enum { MAX_ITERATIONS = 100 };

// The first t > 0 with approach t + acceleration t^2 / 2 = gap.
static double time_to_close(double gap, double approach, double acceleration) {
    double discriminant = approach * approach + 2 * acceleration * gap;
    if (approach > 0)
        return discriminant >= 0 ? 2 * gap / (approach + sqrt(discriminant)) : INFINITY;
    return acceleration > 0 ? (sqrt(discriminant) - approach) / acceleration : INFINITY;
}

typedef struct {
    bool hits, rests;
    bool lands;       // it rests on a part that its contact does not hold it to
    double safe_time; // how far time can be advanced, s
} Advancement;

static double drive_acceleration(const Engine *engine, uint32_t id) {
    const Kinematic *kinematic = engine->sims[id].kinematic;
    return kinematic ? kinematic->max_acceleration : 0;
}

// A bound on what rotation and drives add to the points' normal acceleration.
static double unknown_acceleration(const Engine *engine, const Pair *pair, const PairMotion *motion,
                                   double speed) {
    return 2 * motion->spin * speed + drive_acceleration(engine, pair->a) +
           drive_acceleration(engine, pair->b) +
           motion->a.body->sweep_radius * vec3_length(engine->sims[pair->a].acceleration.spin) +
           motion->b.body->sweep_radius * vec3_length(engine->sims[pair->b].acceleration.spin);
}

static bool holds_feature(const Contact *contact, uint32_t feature) {
    for (uint32_t i = 0; contact && i < contact->patch_count; i++) {
        FOR_EACH_POINT(point, &contact->patches[i].constraint) {
            if (contact->patches[i].feature == feature && !point->is_watched)
                return true;
        }
    }
    return false;
}

// Taking each point's surface as flat is conservative, since each patch is of convex parts.
static Advancement advance_points(const Engine *engine, const Pair *pair, const PairMotion *motion,
                                  const ManifoldSet *found, double max_speed, double hit_slops) {
    Advancement result = {.safe_time = INFINITY};
    double unknown = unknown_acceleration(engine, pair, motion, max_speed);
    for (size_t i = 0; i < found->manifolds.count; i++) {
        const Manifold *manifold = &found->manifolds.items[i];
        double acceleration = pair_acceleration(motion, manifold->normal) + unknown;
        for (const ManifoldPoint *point = manifold->points;
             point < manifold->points + manifold->count; point++) {
            double approach =
                -vec3_dot(pair_velocity_at(motion, point->position), manifold->normal);
            bool is_loaded = manifold_point_is_loaded(pair->contact, manifold, point, motion);
            double rest_speed = pair_rest_speed(engine, motion, manifold->normal, is_loaded);
            if (point->gap <= (is_loaded ? RELEASE_SLOPS : 1) * motion->slop &&
                (fabs(approach) <= rest_speed || (approach < 0 && point->gap < -motion->slop))) {
                result.rests = true;
                result.lands |= !holds_feature(pair->contact, manifold_feature(manifold));
                continue;
            }
            result.hits |= point->gap <= hit_slops * motion->slop && approach > rest_speed;
            result.safe_time = scalar_min(
                result.safe_time, time_to_close(scalar_max(point->gap, 0), approach, acceleration));
        }
    }
    return result;
}

bool pair_has_real_hit(const Engine *engine, Pair *pair, const PairMotion *motion,
                       CollisionScratch *scratch) {
    ghosts_replace(engine, pair, motion, scratch);
    return advance_points(engine, pair, motion, &scratch->found, motion->speed, 1).hits;
}

// A sphere has one point on a convex shape, and anything has its lowest points on a plane. Others'
// points change as they slide.
static bool points_persist(const RigidBody *a, const RigidBody *b) {
    return isinf(a->size) || isinf(b->size) ||
           (a->sweep_radius == 0 && !b->collider.shape.shape_data) ||
           (b->sweep_radius == 0 && !a->collider.shape.shape_data);
}

static bool is_concave(const RigidBody *body) {
    return SHAPE_TRAITS[body->collider.shape.kind].is_mesh &&
           !shape_is_convex(&body->collider.shape);
}

double time_of_impact(const Engine *engine, Pair *pair, CollisionScratch *scratch) {
    ManifoldSet *found = &scratch->found;
    double time = engine->now,
           end = scalar_min(path_end(engine, pair->a), path_end(engine, pair->b));
    bool has_soft = engine->paths[pair->a].is_soft || engine->paths[pair->b].is_soft;
    for (int iteration = 0; iteration < MAX_ITERATIONS; iteration++) {
        PairMotion motion;
        pair_motion_at(engine, pair, time, &motion);
        const RigidBody *a = motion.a.body, *b = motion.b.body;
        double remaining = end - time, size = scalar_min(a->size, b->size);
        double max_speed =
            motion.speed + (vec3_distance(motion.a.acceleration, motion.b.acceleration) +
                            unknown_acceleration(engine, pair, &motion, 0)) *
                               remaining;
        double reach = max_speed * remaining + RELEASE_SLOPS * motion.slop;
        bool persist = points_persist(a, b);
        double max_slide = is_concave(a) || is_concave(b) ? MAX_MESH_SLIDE : MAX_SLIDE;
        double margin = persist && !b->collider.shape.shape_data && !a->collider.shape.shape_data
                            ? reach
                            : scalar_min(reach, max_slide * size);
        ContactQuery query = {margin, scalar_min(motion.spin * remaining, MAX_ROTATION),
                              motion.slop};
        collide_manifolds(&motion.a.collider, &motion.b.collider, query, &pair->cache, found);
        double separation = found->separation;
        if (iteration == 0 && separation > RELEASE_SLOPS * motion.slop)
            pair->flags &= ~(uint32_t)PAIR_HIT_FLAGS;
        if (!(separation <= reach))
            return INFINITY;
        // A ghost needs an event too, to become a support. So does reaching a soft body's collider,
        // which only bounds it.
        bool had_ghosts = !has_soft && ghosts_replace(engine, pair, &motion, scratch);
        Advancement step = advance_points(engine, pair, &motion, found, max_speed, TOI_TOLERANCE);
        if (step.hits || (has_soft && separation <= motion.slop) ||
            (step.rests && (!pair->contact || ((had_ghosts || step.lands) && iteration > 0))))
            return time;
        double slide = persist && margin == reach && !had_ghosts ? INFINITY
                       : found->manifolds.count                  ? max_slide
                                                                 : 0.02;
        double feature_time = scalar_min(MAX_ROTATION / motion.spin, slide * size / max_speed);
        step.safe_time =
            scalar_max(scalar_min(step.safe_time, feature_time), separation / max_speed);
        if (!(time + step.safe_time < end))
            return INFINITY;
        time += step.safe_time;
    }
    // An absurd spin could otherwise fill a tick with events that take no time.
    time = scalar_max(time, engine->now + world_min_step(engine->world));
    return time < end ? time : INFINITY;
}
