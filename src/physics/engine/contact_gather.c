// Finds the contacts of the ready bodies, spreading out through all that they touch or are joined
// to. A calm pair has a contact only while it touches. A busy one has speculative points wherever a
// gap could close within the step.
#include "physics/engine/island.h"
#include "physics/engine/joints.h"

enum { BODIES_PER_TASK = 64 };

// A manifold is kept, with the gaps that the last solve left, until the bodies have moved this many
// slops. Its margin is taken this much wider, so that it lasts too.
#define CALM_DRIFT_SLOPS 1
#define BUSY_DRIFT_SLOPS 50
#define MARGIN_FACTOR 1.2

// Curvature counts for a contact whose bodies move by this fraction of their size in a step.
#define MIN_CURVED_TRAVEL 1e-3

bool pair_collides(const Engine *engine, const Pair *pair) {
    const World *world = engine->world;
    if (!world_pair_collides(world, pair) || body_at(engine, pair->a)->is_ghost || body_at(engine, pair->b)->is_ghost)
        return false;
    FOR_EACH_JOINT_OF(index, engine, is_dynamic(engine, pair->a) ? pair->a : pair->b) {
        const JointSim *joint = &engine->joints.items[*index];
        if (joint_filters_pair(joint->def, pair->a, pair->b) && joint_is_intact(joint))
            return false;
    }
    return true;
}

// One pair, while it is being gathered.
typedef struct {
    const Engine *engine;
    Pair *pair;
    PairMotion motion;
    ContactEdge edge;
    ContactQuery query;
    CollisionScratch *scratch;
    bool had_ghosts;
} Candidate;

static void collide_candidate(Candidate *candidate, const PairMotion *motion) {
    collide_manifolds(&motion->a.collider, &motion->b.collider, candidate->query,
                      &candidate->pair->cache, &candidate->scratch->found);
}

static bool can_reuse_manifolds(const Candidate *candidate, double max_slops) {
    Contact *contact = candidate->pair->contact;
    if (!contact || contact->is_kinematic)
        return false;
    const BodySim *a = &candidate->engine->sims[contact->a], *b = &candidate->engine->sims[contact->b];
    Float3 first = a->displacement, second = b->displacement;
    contact->drift +=
        (float)vec3_length((Vec3){first.x - second.x, first.y - second.y, first.z - second.z}) +
        a->swing + b->swing;
    double margin = candidate->query.margin;
    return contact->drift <= max_slops * candidate->motion.slop &&
           margin + contact->drift <= contact->margin && 3 * margin > contact->margin;
}

// Returns whether there are any.
static bool update_manifolds(Candidate *candidate, bool is_busy) {
    Pair *pair = candidate->pair;
    if (can_reuse_manifolds(candidate, is_busy ? BUSY_DRIFT_SLOPS : CALM_DRIFT_SLOPS))
        return true;
    ManifoldSet *found = &candidate->scratch->found;
    PairMotion *motion = &candidate->motion;
    double margin = candidate->query.margin *= MARGIN_FACTOR;
    collide_candidate(candidate, motion);
    if (!is_busy && found->separation > (pair->contact ? RELEASE_SLOPS : 1) * motion->slop)
        return false;
    if (is_busy)
        ghosts_collide_at_impact(candidate->engine, pair, motion, candidate->query, candidate->edge.max_step, found);
    else
        candidate->had_ghosts = ghosts_replace(candidate->engine, pair, motion, candidate->scratch);
    if (!found->manifolds.count)
        return false;
    contact_store(candidate->engine, pair, motion, candidate->scratch);
    pair->contact->margin = (float)margin;
    pair->contact->drift = candidate->had_ghosts ? INFINITY : 0;
    return true;
}

// Points that approach fast are left to their time of impact. Returns whether any of the rest is
// resting or overlapped, which makes it a persistent contact.
static bool classify_calm_points(Candidate *candidate) {
    Pair *pair = candidate->pair;
    const PairMotion *motion = &candidate->motion;
    bool has_arrived = pair->flags & PAIR_ARRIVED, persists = false;
    FOR_EACH_PATCH(patch, pair->contact) {
        FOR_EACH_POINT(point, &patch->constraint) {
            bool is_loaded = point_is_loaded(pair->contact, patch, point, motion);
            double rest_speed = pair_rest_speed(candidate->engine, motion, patch->constraint.normal, is_loaded);
            bool touches = point->gap <= (is_loaded ? RELEASE_SLOPS : 1) * motion->slop;
            // With no restitution, a support takes a blow as well in the step as before it.
            bool absorbs = touches && is_loaded && patch->restitution == 0;
            point->is_watched = point->approach > rest_speed && !absorbs;
            pair->flags |= point->is_watched ? PAIR_WATCHED : 0;
            persists |= touches && !point->is_watched &&
                        (has_arrived || point->approach >= -rest_speed || point->gap < -motion->slop);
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
    contact->cache = pair->cache;
    contact->is_touching = pair->flags & PAIR_TOUCHING;
    return true;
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
    if (pair_collides(engine, pair)) {
        candidate.engine = engine;
        candidate.pair = pair;
        candidate.had_ghosts = false;
        candidate.scratch = &output->scratch;
        pair_motion_at(engine, pair, engine->now, &candidate.motion);
        candidate.query = timestep_for_pair(engine, pair, &candidate.motion, is_busy, &candidate.edge);
        if (is_stepping) { // its pose is only predicted, so the pair waits for its own round
            collide_candidate(&candidate, &candidate.motion);
            if (output->scratch.found.separation <= candidate.query.margin)
                ARRAY_PUSH(output->bodies, other);
            else
                pair->stamp = engine->stamp;
            return;
        }
        has_contact = update_contact(&candidate, is_busy, has_soft);
    }
    pair->flags &= ~(uint32_t)PAIR_ARRIVED;
    if (has_contact || is_busy || has_soft)
        pair->stamp = engine->stamp;
    if (has_contact) {
        // Soft bodies' nodes take the contacts that move no rigid body.
        bool is_on_nodes = has_soft && (own->is_soft && (theirs->is_soft || theirs->status < BODY_ASLEEP));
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
    if (theirs->status >= BODY_ASLEEP && engine->sims[other].round < engine->round &&
        (has_contact || (had_contact && theirs->status == BODY_ASLEEP)))
        ARRAY_PUSH(output->bodies, other);
}

typedef struct {
    const Engine *engine;
    const Indices *frontier;
} GatherJob;

__attribute__((flatten)) static void gather_task(void *context, PoolRange range) {
    const GatherJob *job = context;
    const Engine *engine = job->engine;
    TaskOutput *output = &engine->outputs.items[range.index];
    output->edges.count = output->bodies.count = output->watchers.count = 0;
    for (size_t i = range.first; i < range.end; i++) {
        uint32_t id = job->frontier->items[i];
        FOR_EACH_PAIR_OF(index, &engine->world->broad_phase, id) {
            Pair *pair = pair_at(engine, index);
            uint32_t other = pair_other(pair, id);
            // Of two bodies in one round, the choice is mixed so that tasks get equal shares.
            bool is_theirs = engine->sims[other].round == engine->round &&
                             (other < id) == ((other ^ id) & 1);
            if (!is_theirs && pair->stamp != engine->stamp)
                gather_pair(engine, pair, id, output);
        }
        FOR_EACH_JOINT_OF(index, engine, id) {
            const JointSim *joint = &engine->joints.items[*index];
            uint32_t other = joint->def->ids[joint->def->ids[END_BODY] == id];
            if (joint_is_intact(joint) && is_dynamic(engine, other) &&
                engine->sims[other].round < engine->round)
                ARRAY_PUSH(output->bodies, other);
        }
    }
}

// Puts a ready body in the next round, unless it has had its turn since `first_round`.
static void enlist(Engine *engine, uint32_t id, uint32_t first_round, Indices *next) {
    BodySim *sim = &engine->sims[id];
    if (sim->round >= first_round || engine->paths[id].status != BODY_READY)
        return;
    sim->round = engine->round + 1;
    ARRAY_PUSH(*next, id);
}

// Busy bodies make busy all that they reach, and give it their longest step and speed margin.
static void spread(Engine *engine, bool is_busy, uint32_t first_round) {
    Indices *frontier = &engine->scratch;
    double step = 0, speed_margin = 0;
    frontier->count = 0;
    for (size_t i = 0; i < engine->ready.count; i++)
        if (engine->paths[engine->ready.items[i]].is_busy || !is_busy)
            enlist(engine, engine->ready.items[i], first_round, frontier);
    while (frontier->count) {
        engine->round++;
        if (is_busy)
            timestep_sweep_busy(engine, frontier, &step, &speed_margin);
        size_t tasks = engine_parallel_for(engine, frontier->count, BODIES_PER_TASK, gather_task,
                                           &(GatherJob){engine, frontier});
        size_t known = engine->ready.count;
        frontier->count = 0;
        for (const TaskOutput *output = engine->outputs.items; tasks--; output++) {
            ARRAY_APPEND(engine->edges, output->edges);
            for (size_t i = 0; i < output->watchers.count; i++)
                path_renew(engine, output->watchers.items[i]);
            for (size_t i = 0; i < output->bodies.count; i++) {
                path_interrupt(engine, output->bodies.items[i]);
                enlist(engine, output->bodies.items[i], first_round, frontier);
            }
        }
        for (size_t i = known; i < engine->ready.count; i++)
            enlist(engine, engine->ready.items[i], first_round, frontier);
    }
}

void contacts_gather(Engine *engine) {
    uint32_t first_round = engine->round + 1;
    engine->edges.count = 0;
    spread(engine, true, first_round);
    spread(engine, false, first_round);
}
