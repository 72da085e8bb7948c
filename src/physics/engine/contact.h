// Contacts: a pair's persistent manifolds as constraints, with the forces that warm start them.
#pragma once

#include "physics/constraint/constraint.h"
#include "physics/engine/accuracy.h"
#include "physics/engine/pair_motion.h"

// One manifold.
typedef struct {
    Constraint constraint;
    Float3 tangent_bias; // the anchor's relative acceleration that comes from curvature, m/s^2
    float twist_ratio;   // see Manifold
    double restitution;
    bool is_off;      // all of its points are
    uint32_t feature; // the same from step to step, for the same parts or place on a soft body
} Patch;

// Where a patch, of one point, lies on soft bodies.
typedef struct {
    SurfacePoint sides[2];
} SoftPatch;

// It is a Pair's `contact`, so it is one allocation: all that the patches point to follows them.
typedef struct Contact {
    uint32_t a, b;
    uint32_t patch_count, capacity; // the latter in bytes
    SoftPatch *soft;                // by patch; NULL if both bodies are rigid
    float margin, drift; // of the query that found the points, and how far they have moved since, m
    float slop, noise;   // as in a PairMotion
    uint8_t jammed_steps;  // in a row
    float jam;             // overlap that correction has failed to remove, and leaves, m
    float size;            // as in a ContactEdge
    float still_speed;     // below this its bodies need no new look at it, m/s
    bool was_busy;         // at the last look
    float turn_rate;       // how fast curvature turned its constraints in the last step, rad/s
    bool is_touching;      // so a load now is no new hit
    bool is_loaded;        // in the last step
    bool is_curved;        // its geometry is to be taken at the middle of the step
    bool only_spheres;     // among the bodies that it can move
    bool is_kinematic;     // one of its bodies is driven, or a conveyor
    SeparationCache cache; // if it is curved
    Patch patches[];
} Contact;

#define FOR_EACH_PATCH(patch, contact)                                                             \
    for (Patch * (patch) = (contact)->patches;                                                     \
         (patch) < (contact)->patches + (contact)->patch_count; (patch)++)

#define FOR_EACH_POINT(point, constraint)                                                          \
    for (ConstraintPoint * (point) = (constraint)->points;                                         \
         (point) < (constraint)->points + (constraint)->count; (point)++)

static inline void contact_prefetch(const Contact *contact) {
    if (contact)
        prefetch_range(contact, (const char *)(contact->patches + 1) + sizeof(ConstraintPoint));
}

static inline bool point_is_on(const ConstraintPoint *point) { return point->target > ROW_OFF / 2; }

static inline double contact_min_gap(Contact *contact) {
    double gap = INFINITY;
    FOR_EACH_PATCH(patch, contact) {
        FOR_EACH_POINT(point, &patch->constraint) { gap = scalar_min(gap, point->gap); }
    }
    return gap;
}

// While a pair has a contact, its island keeps track of this there.
static inline void contact_sync_touching(Pair *pair) {
    if (pair->contact)
        pair->flags = (pair->flags & ~(uint32_t)PAIR_TOUCHING) |
                      (pair->contact->is_touching ? PAIR_TOUCHING : 0);
}

static inline uint32_t manifold_feature(const Manifold *manifold) {
    return manifold->part_a * 65537 + manifold->part_b;
}

// Whether a point that is near this one, and faces its way, bore a load in the last step. The
// contact may be NULL. `arm` is from the centre of the smaller body.
bool contact_is_loaded_near(const Contact *contact, const PairMotion *motion, uint32_t feature,
                            Vec3 normal, Vec3 arm);

static inline Vec3 smaller_arm(const Constraint *constraint, const PairMotion *motion) {
    return motion->b.body->size < motion->a.body->size ? constraint->arm_b : constraint->arm_a;
}

static inline bool point_is_loaded(const Contact *contact, const Patch *patch,
                                   const ConstraintPoint *point, const PairMotion *motion) {
    return contact->is_loaded && point->gap <= RELEASE_SLOPS * motion->slop &&
           (point->force[SOLVE_END] > 0 ||
            contact_is_loaded_near(
                contact, motion, patch->feature, patch->constraint.normal,
                vec3_add(smaller_arm(&patch->constraint, motion), point->offset)));
}

static inline bool manifold_point_is_loaded(const Contact *contact, const Manifold *manifold,
                                            const ManifoldPoint *point, const PairMotion *motion) {
    const SweptBody *smaller =
        motion->b.body->size < motion->a.body->size ? &motion->b : &motion->a;
    return contact && contact->is_loaded &&
           contact_is_loaded_near(contact, motion, manifold_feature(manifold), manifold->normal,
                                  swept_arm(smaller, point->position));
}

static inline Event pair_event(const Engine *engine, const Pair *pair, double time) {
    return (Event){
        time, 0, pair->a, pair->b, engine->paths[pair->a].version, engine->paths[pair->b].version};
}

// An island's step, as its contacts see it.
typedef struct {
    const Engine *engine;
    double start, duration; // s; the duration is 0 for an impact
} StepTimes;

// contact_cache.c

// Replaces the pair's patches with the manifolds that were found, and carries the forces over.
void contact_store(const Engine *engine, Pair *pair, const PairMotion *motion,
                   CollisionScratch *scratch);

// The same for a pair with a soft body, whose points it finds.
void contact_store_soft(const Engine *engine, Pair *pair, const PairMotion *motion,
                        ContactQuery query, CollisionScratch *scratch);

void contact_destroy(Pair *pair);
void collision_scratch_free(CollisionScratch *scratch);

// Sets each point's approach.
void contact_measure_approach(Contact *contact, const PairMotion *motion);

// Moves the anchor to the centre of pressure, and sets the twist radius. With no load yet, the
// points that will close within `step` share it.
void patch_centre_anchor(Patch *patch, double slop, double step);

// contact_update.c

// For a pair of the ready body `id`. Its edge, if it has one, goes in the output's `edges`, and
// another body that must join this one in its `bodies`.
void contact_update(const Engine *engine, Pair *pair, uint32_t id, TaskOutput *output);

// Two bodies that hardly move keep their contact as it is. Returns whether they do.
bool contact_keep_if_still(const Engine *engine, const Pair *pair, bool is_busy,
                           TaskOutput *output);

// ghost_contacts.c

// Replaces those of the manifolds that were found which touch and approach, but would only graze.
// Returns whether there were any.
bool ghosts_replace(const Engine *engine, Pair *pair, const PairMotion *motion,
                    CollisionScratch *scratch);

// For speculative points. If any would close within the step, moves the bodies on to when it would,
// finds the manifolds there, and takes their gaps back to the present.
void ghosts_collide_at_impact(const Engine *engine, Pair *pair, PairMotion *motion,
                              ContactQuery query, double step, ManifoldSet *found);

// contact_look_ahead.c

// Takes the geometry on to the middle of the step, which makes rolling and pivoting second order.
void contact_look_ahead(StepTimes step, Contact *contact, ManifoldSet *found);

// contact_rows.c

// Sets the targets for the mean solve. Returns the greatest change of speed that they ask for.
double contact_target_mean(StepTimes step, Contact *contact);

// Takes in the mean solve, and sets the targets for the end solve. Returns how fast any point is
// being crushed, or 0.
double contact_target_end(StepTimes step, Contact *contact);

// Sets the targets for an impact on the points that are on. They part at `rebound` times the speed
// that restitution gives them.
void contact_target_impact(StepTimes step, Contact *contact, double rebound);

// Whether any point that is on would rebound from an approach above this speed. Slower ones lose
// their restitution.
bool contact_has_rebound(Contact *contact, double min_speed);

// What the contact's forces take from a driven body or a conveyor, W.
double contact_power(StepTimes step, const Contact *contact, SolveKind kind);

// Its fastest hit among the points that are on. The speed is 0 if there is none.
Impact contact_hit(const Engine *engine, const Contact *contact);
