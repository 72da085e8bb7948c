// Brings one pair's contact up to date for a step. A calm pair has a contact only while it touches.
// A busy one has speculative points wherever a gap could close within the step.
#include "physics/engine/island.h"

#include <float.h>

// A manifold's margin is taken this much wider than it need be, so that it lasts. It is kept while
// the need is between these multiples of it; the latter is for a busy island.
#define MARGIN_FACTOR 1.2
#define MIN_MARGIN_USE (1.0 / 3)
#define MAX_MARGIN_USE 1.5

// Curvature counts for a contact whose bodies move by this fraction of their size in a step.
#define MIN_CURVED_TRAVEL 1e-3

// Bodies in mortar may slip so many slops before a contact takes over from the breaking joint.
#define MORTAR_SLOPS 100

// One pair, while it is being gathered.
typedef struct {
    const Engine *engine;
    Pair *pair;
    PairMotion motion;
    ContactEdge edge;
    ContactQuery query;
    CollisionScratch *scratch;
    double separation; // 0 unless it was measured
    bool had_ghosts, is_in_mortar;
} Candidate;

static void collide_candidate(Candidate *candidate, const PairMotion *motion) {
    collide_manifolds(&motion->a.collider, &motion->b.collider, candidate->query,
                      &candidate->pair->cache, &candidate->scratch->found);
}

// A margin that is too narrow can only leave out some of a manifold's points.
static bool margin_suits(const Contact *contact, double margin, bool is_busy) {
    return margin <= (is_busy ? MAX_MARGIN_USE : 1) * contact->margin &&
           margin > MIN_MARGIN_USE * contact->margin;
}

static bool can_reuse_manifolds(const Candidate *candidate, bool is_busy) {
    Contact *contact = candidate->pair->contact;
    if (!contact || contact->is_kinematic)
        return false;
    const BodySim *a = &candidate->engine->sims[contact->a],
                  *b = &candidate->engine->sims[contact->b];
    contact->drift += (float)vec3_distance(vec3_from(a->displacement), vec3_from(b->displacement)) +
                      a->swing + b->swing;
    return contact->drift <=
               accuracy_for(candidate->engine, is_busy)->drift_slops * contact->slop &&
           margin_suits(contact, candidate->query.margin, is_busy);
}

static void open_gaps(Contact *contact, double clearance) {
    FOR_EACH_PATCH(patch, contact) {
        FOR_EACH_POINT(point, &patch->constraint) {
            point->gap = scalar_max(point->gap, 0) + clearance;
        }
    }
}

// Returns whether there are any.
static bool update_manifolds(Candidate *candidate, bool is_busy) {
    Pair *pair = candidate->pair;
    if (can_reuse_manifolds(candidate, is_busy))
        return true;
    ManifoldSet *found = &candidate->scratch->found;
    PairMotion *motion = &candidate->motion;
    double margin = candidate->query.margin *= MARGIN_FACTOR;
    collide_candidate(candidate, motion);
    candidate->separation = found->separation;
    // What rules have grown overlaps whatever the step.
    if (is_busy && pair->contact && !candidate->is_in_mortar &&
        !candidate->engine->world->has_rules)
        candidate->edge.error =
            (float)(scalar_min(contact_min_gap(pair->contact), 0) - found->separation);
    if (!is_busy && found->separation > (pair->contact ? RELEASE_SLOPS : 1) * motion->slop)
        return false;
    if (is_busy)
        ghosts_collide_at_impact(candidate->engine, pair, motion, candidate->query,
                                 candidate->edge.max_step, found);
    else
        candidate->had_ghosts = ghosts_replace(candidate->engine, pair, motion, candidate->scratch);
    if (!found->manifolds.count)
        return false;
    contact_store(candidate->engine, pair, motion, candidate->scratch);
    if (candidate->is_in_mortar)
        open_gaps(pair->contact, MORTAR_SLOPS * motion->slop);
    pair->contact->margin = (float)margin;
    pair->contact->drift = candidate->had_ghosts ? INFINITY : 0;
    return true;
}

// Points that approach fast are left to their time of impact. Returns whether any of the rest is
// resting or overlapped, which makes it a persistent contact.
static bool classify_calm_points(Candidate *candidate) {
    Pair *pair = candidate->pair;
    const PairMotion *motion = &candidate->motion;
    bool has_arrived = pair->flags & PAIR_ARRIVED, persists = has_arrived;
    FOR_EACH_PATCH(patch, pair->contact) {
        FOR_EACH_POINT(point, &patch->constraint) {
            bool is_loaded = point_is_loaded(pair->contact, patch, point, motion);
            double rest_speed =
                pair_rest_speed(candidate->engine, motion, patch->constraint.normal, is_loaded);
            bool touches = point->gap <= (is_loaded ? RELEASE_SLOPS : 1) * motion->slop;
            // With no restitution, a support takes a blow as well in the step as before it.
            bool absorbs = touches && is_loaded && patch->restitution == 0;
            point->is_watched = point->approach > rest_speed && !absorbs;
            pair->flags |= point->is_watched ? PAIR_WATCHED : 0;
            persists |= touches && !point->is_watched &&
                        (point->approach >= -rest_speed || point->gap < -motion->slop);
            candidate->edge.is_overlapped |= point->gap < -OVERLAP_SLOPS * motion->slop;
            if (touches && fabs(point->approach) <= rest_speed)
                pair->flags |= PAIR_TOUCHING;
        }
    }
    return persists;
}

// A point's restitution acts on the speed that it will have gained in crossing its gap.
static void add_speed_gained(Contact *contact, const PairMotion *motion) {
    FOR_EACH_PATCH(patch, contact) {
        if (patch->restitution == 0)
            continue;
        double acceleration = pair_acceleration(motion, patch->constraint.normal);
        FOR_EACH_POINT(point, &patch->constraint) {
            if (point->approach > 0 && point->gap > 0)
                point->approach = sqrt(scalar_max(
                    point->approach * point->approach + 2 * acceleration * point->gap, 0));
        }
    }
}

// Returns whether the pair has a contact for this step.
static bool find_contact(Candidate *candidate, bool is_busy, bool has_soft) {
    const Engine *engine = candidate->engine;
    Pair *pair = candidate->pair;
    const PairMotion *motion = &candidate->motion;
    if (has_soft) { // its collider only bounds it
        collide_candidate(candidate, motion);
        if (candidate->scratch->found.separation > candidate->query.margin)
            return false;
        contact_store_soft(engine, pair, motion, candidate->query, candidate->scratch);
    } else if (!update_manifolds(candidate, is_busy)) {
        return false;
    }
    Contact *contact = pair->contact;
    contact_measure_approach(contact, motion);
    if (!is_busy && !has_soft && !classify_calm_points(candidate))
        return false;
    double step = candidate->edge.max_step;
    FOR_EACH_PATCH(patch, contact) { patch_centre_anchor(patch, motion->slop, step); }
    if (is_busy)
        add_speed_gained(contact, motion);
    bool is_ball_on_plane = motion->spin == 0 && contact->only_spheres && !contact->is_kinematic &&
                            (isinf(motion->a.body->size) || isinf(motion->b.body->size));
    contact->is_curved = !is_busy && !has_soft && !is_ball_on_plane && !candidate->had_ghosts &&
                         motion->speed * step > MIN_CURVED_TRAVEL * candidate->edge.size;
    if (contact->is_curved)
        contact->cache = pair->cache;
    else
        contact->turn_rate = 0;
    double still_speed = is_busy ? engine->world->gravity * motion->step : motion->noise;
    bool is_still = motion->speed < still_speed && !has_soft && !contact->is_kinematic &&
                    !(pair->flags & PAIR_WATCHED) && !candidate->edge.is_overlapped;
    contact->still_speed = is_still ? (float)still_speed : 0;
    contact->was_busy = is_busy;
    contact->size = candidate->edge.size;
    contact->is_touching = pair->flags & PAIR_TOUCHING;
    return true;
}

// A pair that has no contact though it is all but touching stays so until it has moved.
static float clearance_of(const Engine *engine, const Pair *pair, const Candidate *candidate) {
    double slop = candidate->motion.slop;
    double clearance = engine->bounds[pair->a].odometer + engine->bounds[pair->b].odometer +
                       scalar_max(candidate->separation - RELEASE_SLOPS * slop,
                                  (pair->flags & PAIR_HIT_FLAGS) ? 0 : slop / 2);
    return (float)(clearance * (1 - FLT_EPSILON));
}

__attribute__((flatten)) void contact_update(const Engine *engine, Pair *pair, uint32_t id,
                                             TaskOutput *output) {
    uint32_t other = pair_other(pair, id);
    const BodyPath *own = &engine->paths[id], *theirs = &engine->paths[other];
    bool is_busy = own->is_busy, has_soft = own->is_soft || theirs->is_soft;
    bool is_stepping = theirs->status == BODY_STEPPING;
    if (is_stepping || theirs->status == BODY_FREE) {
        // A busy island is not cut for what only might reach it.
        if (!(is_busy || own->is_soft) || (is_stepping && theirs->is_busy)) {
            ARRAY_PUSH(output->watchers, id);
            return;
        }
    }
    bool had_contact = pair->contact != NULL, has_contact = false;
    contact_sync_touching(pair);
    pair->flags &= ~(uint32_t)PAIR_WATCHED;
    Candidate candidate;
    candidate.had_ghosts = false;
    candidate.separation = candidate.motion.slop = 0;
    FilterResult filter = pair_filter(engine, pair);
    candidate.is_in_mortar = filter == FILTER_IN_MORTAR;
    if (filter == FILTER_COLLIDES || (candidate.is_in_mortar && is_busy && !has_soft)) {
        candidate.engine = engine;
        candidate.pair = pair;
        candidate.scratch = &output->scratch;
        pair_motion_at(engine, pair, engine->now, &candidate.motion);
        candidate.query =
            timestep_for_pair(engine, pair, &candidate.motion, is_busy, &candidate.edge);
        if (is_stepping) { // its pose is only predicted, so the pair waits for its own round
            collide_candidate(&candidate, &candidate.motion);
            if (output->scratch.found.separation <= candidate.query.margin)
                ARRAY_PUSH(output->bodies, other);
            else
                pair->stamp = engine->stamp;
            pair->clearance = 0;
            return;
        }
        has_contact = find_contact(&candidate, is_busy, has_soft);
    }
    pair->flags &= ~(uint32_t)PAIR_ARRIVED;
    pair->stamp = engine->stamp;
    pair->clearance = has_contact || has_soft || candidate.separation == 0
                          ? 0
                          : clearance_of(engine, pair, &candidate);
    if (has_contact) {
        // Soft bodies' nodes take the contacts that move no rigid body.
        bool is_on_nodes =
            has_soft && (own->is_soft && (theirs->is_soft || theirs->status < BODY_ASLEEP));
        candidate.edge.contact = pair->contact;
        candidate.edge.link_count = is_on_nodes ? 0 : pair->contact->patch_count;
        candidate.edge.is_curved = pair->contact->is_curved;
        ARRAY_PUSH(output->edges, candidate.edge);
    } else if (pair->contact) {
        contact_destroy(pair);
    }
    if (!has_contact && is_busy)
        pair->flags = 0;
    // A sleeper that has lost its support wakes too.
    if (theirs->status >= BODY_ASLEEP && engine->bounds[other].round < engine->round &&
        (has_contact || (had_contact && theirs->status == BODY_ASLEEP)))
        ARRAY_PUSH(output->bodies, other);
}

bool contact_keep_if_still(const Engine *engine, const Pair *pair, bool is_busy,
                           TaskOutput *output) {
    Contact *contact = pair->contact;
    const MotionBounds *a = &engine->bounds[pair->a], *b = &engine->bounds[pair->b];
    float speed = a->speed + b->speed, drift = contact->drift + a->moved + b->moved;
    if (!(speed < contact->still_speed &&
          drift <= accuracy_for(engine, is_busy)->drift_slops * contact->slop) ||
        contact->was_busy != is_busy)
        return false;
    double step = timestep_next_limit(engine, pair);
    double margin =
        (speed +
         scalar_max(engine->sims[pair->a].speed_margin, engine->sims[pair->b].speed_margin) +
         engine->world->gravity * step) *
            step +
        RELEASE_SLOPS * contact->slop;
    if (step == 0 || !margin_suits(contact, margin, is_busy))
        return false;
    contact->drift = drift;
    ARRAY_PUSH(output->edges,
               (ContactEdge){contact, pair->a, pair->b, .link_count = contact->patch_count,
                             .speed = speed, .spin = a->spin + b->spin, .size = contact->size,
                             .slop = contact->slop, .max_step = (float)step});
    return true;
}
