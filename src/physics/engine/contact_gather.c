// Finds the contacts of the ready bodies, spreading out through all that they touch or are joined
// to. A calm pair has a contact only while it touches. A busy one has speculative points wherever a
// gap could close within the step.
#include "physics/engine/island.h"
#include "physics/engine/joints.h"

#include <float.h>

enum { BODIES_PER_TASK = 64, PAIRS_PER_TASK = 256, PREFETCH_DISTANCE = 8 };

// A manifold's margin is taken this much wider than it need be, so that it lasts. It is kept while
// the need is between these multiples of it; the latter is for a busy island.
#define MARGIN_FACTOR 1.2
#define MIN_MARGIN_USE (1.0 / 3)
#define MAX_MARGIN_USE 1.5

// Curvature counts for a contact whose bodies move by this fraction of their size in a step.
#define MIN_CURVED_TRAVEL 1e-3

// Bodies in mortar may slip so many slops before a contact takes over from the breaking joint.
#define MORTAR_SLOPS 100

typedef enum { FILTER_COLLIDES, FILTER_IN_MORTAR, FILTER_IGNORES } FilterResult;

static FilterResult filter_pair(const Engine *engine, const Pair *pair) {
    const World *world = engine->world;
    if (!world_pair_collides(world, pair) || body_at(engine, pair->a)->is_ghost ||
        body_at(engine, pair->b)->is_ghost)
        return FILTER_IGNORES;
    FilterResult result = FILTER_COLLIDES;
    FOR_EACH_JOINT_OF(index, engine, is_dynamic(engine, pair->a) ? pair->a : pair->b) {
        const JointSim *joint = &engine->joints.items[*index];
        if (!joint_filters_pair(joint->def, pair->a, pair->b) || !joint_is_intact(joint))
            continue;
        if (joint->desc->type != JOINT_FIXED ||
            (isnan(joint->desc->break_force) && isnan(joint->desc->break_torque)))
            return FILTER_IGNORES;
        result = FILTER_IN_MORTAR;
    }
    return result;
}

bool pair_collides(const Engine *engine, const Pair *pair) {
    return filter_pair(engine, pair) == FILTER_COLLIDES;
}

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
    if (is_busy && pair->contact && !candidate->is_in_mortar)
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
static bool update_contact(Candidate *candidate, bool is_busy, bool has_soft) {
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

// The body is ready. Others that must join it go in the output's `bodies`.
static void gather_pair(const Engine *engine, Pair *pair, uint32_t id, TaskOutput *output) {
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
    candidate.separation = 0;
    FilterResult filter = filter_pair(engine, pair);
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
        has_contact = update_contact(&candidate, is_busy, has_soft);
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

// Two bodies that hardly move keep their contact as it is. Returns whether they do.
static bool keep_still_contact(const Engine *engine, const Pair *pair, bool is_busy,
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

// Most pairs of a heap are either well apart or at rest.
static inline void visit_pair(const Engine *engine, Pair *pair, uint32_t id, bool is_busy,
                              TaskOutput *output) {
    if (pair->stamp == engine->stamp)
        return;
    uint32_t other = pair_other(pair, id);
    const MotionBounds *theirs = &engine->bounds[other];
    bool is_known =
        theirs->round >= engine->first_round || engine->paths[other].status == BODY_STATIC;
    if (is_known && !(pair->flags & PAIR_ARRIVED)) {
        bool is_done = pair->contact
                           ? keep_still_contact(engine, pair, is_busy, output)
                           : pair_is_clear(engine, pair,
                                           is_busy ? engine->bounds[id].reach + theirs->reach : 0);
        if (is_done) {
            pair->stamp = engine->stamp;

            return;
        }
    }
    gather_pair(engine, pair, id, output);
}

typedef struct {
    Engine *engine;
    const Indices *frontier;
    bool is_busy;
    double step, speed; // the greatest among the busy bodies so far
} GatherJob;

static TaskOutput *begin_output(const Engine *engine, PoolRange range) {
    TaskOutput *output = &engine->outputs.items[range.index];
    output->edges.count = output->bodies.count = output->watchers.count = 0;
    return output;
}

__attribute__((flatten)) static void gather_by_body(void *context, PoolRange range) {
    const GatherJob *job = context;
    const Engine *engine = job->engine;
    TaskOutput *output = begin_output(engine, range);
    for (size_t i = range.first; i < range.end; i++) {
        uint32_t id = job->frontier->items[i];
        FOR_EACH_PAIR_OF(index, &engine->world->broad_phase, id) {
            uint32_t other = pair_other(pair_at(engine, index), id);
            if (other > id || engine->bounds[other].round != engine->round)
                visit_pair(engine, pair_at(engine, index), id, job->is_busy, output);
        }
    }
}

__attribute__((flatten)) static void gather_by_pair(void *context, PoolRange range) {
    const GatherJob *job = context;
    const Engine *engine = job->engine;
    TaskOutput *output = begin_output(engine, range);
    for (size_t i = range.first; i < range.end; i++) {
        Pair *pair = pair_at(engine, i);
        if (i + PREFETCH_DISTANCE < range.end)
            contact_prefetch(pair[PREFETCH_DISTANCE].contact);
        bool has_a = engine->bounds[pair->a].round == engine->round;
        if (has_a || engine->bounds[pair->b].round == engine->round)
            visit_pair(engine, pair, has_a ? pair->a : pair->b, job->is_busy, output);
    }
}

// Bounds the bodies' motion, and finds what is joined to them. Busy bodies make busy all that they
// reach, and give it their step and island speed.
static void prepare_bodies(void *context, PoolRange range) {
    const GatherJob *job = context;
    const Engine *engine = job->engine;
    TaskOutput *output = begin_output(engine, range);
    double max_step = 0, max_speed = 0;
    for (size_t i = range.first; i < range.end; i++) {
        uint32_t id = job->frontier->items[i];
        if (i + PREFETCH_DISTANCE < range.end)
            body_prefetch(engine, job->frontier->items[i + PREFETCH_DISTANCE]);
        BodySim *sim = &engine->sims[id];
        if (job->is_busy && !engine->paths[id].is_busy) {
            engine->paths[id].is_busy = true;
            sim->last_step = job->step;
            sim->island_speed = (float)job->speed;
        }
        max_step = scalar_max(max_step, sim->last_step);
        max_speed = scalar_max(max_speed, sim->island_speed);
        timestep_bound_motion(engine, id);
        FOR_EACH_JOINT_OF(index, engine, id) {
            const JointSim *joint = &engine->joints.items[*index];
            uint32_t other = joint->def->ids[joint->def->ids[END_BODY] == id];
            if (joint_is_intact(joint) && is_dynamic(engine, other) &&
                engine->bounds[other].round < engine->first_round)
                ARRAY_PUSH(output->bodies, other);
        }
    }
    output->max_step = max_step;
    output->max_speed = max_speed;
}

// Puts a ready body in the next round, unless it has had its turn.
static void enlist(Engine *engine, uint32_t id, Indices *next) {
    MotionBounds *bounds = &engine->bounds[id];
    if (bounds->round >= engine->first_round || engine->paths[id].status != BODY_READY)
        return;
    bounds->round = engine->round + 1;
    ARRAY_PUSH(*next, id);
}

// Makes ready all that the round has reached, with their islands, and lists them for the next.
static void take_in_reached(Engine *engine, Indices *next) {
    size_t known = engine->ready.count;
    islands_cut(engine, &engine->reached);
    for (size_t i = 0; i < engine->reached.count; i++) {
        path_interrupt(engine, engine->reached.items[i]);
        enlist(engine, engine->reached.items[i], next);
    }
    for (size_t i = known; i < engine->ready.count; i++)
        enlist(engine, engine->ready.items[i], next);
    engine->reached.count = 0;
}

// When most bodies are in the round, it is quicker to go through all the pairs in order.
static void run_round(GatherJob *job) {
    Engine *engine = job->engine;
    World *world = engine->world;
    size_t count = job->frontier->count;
    engine->round++;
    size_t tasks = engine_parallel_for(engine, count, 4 * BODIES_PER_TASK, prepare_bodies, job);
    for (const TaskOutput *output = engine->outputs.items; tasks--; output++) {
        job->step = scalar_max(job->step, output->max_step);
        job->speed = scalar_max(job->speed, output->max_speed);
        ARRAY_APPEND(engine->reached, output->bodies);
    }
    if (job->is_busy)
        world_update_proxies(world, job->frontier, 0);
    tasks = count > BODIES_PER_TASK && 4 * count > world->moving.count
                ? engine_parallel_for(engine, world->broad_phase.pairs.count, PAIRS_PER_TASK,
                                      gather_by_pair, job)
                : engine_parallel_for(engine, count, BODIES_PER_TASK / 4, gather_by_body, job);
    for (const TaskOutput *output = engine->outputs.items; tasks--; output++) {
        ARRAY_APPEND(engine->edges, output->edges);

        ARRAY_APPEND(engine->reached, output->bodies);
        for (size_t i = 0; i < output->watchers.count; i++)
            path_renew(engine, output->watchers.items[i]);
    }
}

static void spread(Engine *engine, bool is_busy) {
    Indices *frontier = &engine->scratch;
    GatherJob job = {engine, frontier, is_busy};
    frontier->count = 0;
    for (size_t i = 0; i < engine->ready.count; i++)
        if (engine->paths[engine->ready.items[i]].is_busy || !is_busy)
            enlist(engine, engine->ready.items[i], frontier);
    while (frontier->count) {
        run_round(&job);
        frontier->count = 0;
        take_in_reached(engine, frontier);
    }
}

void contacts_gather(Engine *engine) {
    engine->first_round = engine->round + 1;
    engine->edges.count = 0;
    spread(engine, true);
    spread(engine, false);
}
