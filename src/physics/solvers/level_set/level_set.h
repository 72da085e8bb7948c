// The `repulsion` and `shock` solvers' state: rigid bodies with level-set collision, after
// Guendelman, Bridson and Fedkiw (2003). A step has elastic collision iterations, the velocity
// update, inelastic contact iterations, optional shock propagation, repulsion and the position
// update.
#pragma once

#include "physics/dynamics/contact_forces.h"
#include "physics/solvers/level_set/interference.h"

// In Pair.flags: the two have touched and not yet separated, so a further collision is no new
// impact.
enum { PAIR_HAS_TOUCHED = 1 };

// The flags' other bits hold the index of its CachedPair.
enum { PAIR_CACHE_SHIFT = 1 };

// A body rests on another where the normal has at least this much upward part.
#define MIN_UPWARD 0.5

// A body as impulses see it. A fixed or frozen one has no inverse mass or inertia.
typedef struct {
    Twist motion;
    double inverse_mass;
    Mat3 inverse_inertia; // in world space
    uint64_t changed_at;  // by the solver's clock
    // In this step.
    int contact_count; // 0 for a fixed body
    double load_ratio; // the greatest mass that rests on it, over its own
    bool had_impact, is_supported;
    double impact_delay; // from its start, s
} LevelSetBody;

static inline void body_set_mass(LevelSetBody *sim, const RigidBody *body) {
    sim->inverse_mass = body->inverse_mass;
    sim->inverse_inertia = rigid_body_inverse_inertia(body, body->collider.pose.orientation);
}

// A sample that is inside the other body, or could be by the end of the step.
typedef struct {
    SdfSample sample;
    Vec3 angular_a, angular_b;        // each body's change of spin per unit normal impulse
    double normal_mass, tangent_mass; // kg
    // The impulses on b so far in this step, N s.
    double repulsion, normal_impulse;
    Vec3 friction;
} LevelSetPoint;

// A pair that has such points.
typedef struct {
    uint32_t pair;
    LevelSetBody *a, *b;
    size_t first, count; // among the solver's points
    ContactMaterial material;
    Vec3 resistance;     // the angular impulse on b against rolling and spinning, N m s
    double warm_impulse; // the normal impulse that its contact iterations began from, N s
    uint64_t visited_at; // by the solver's clock
    int collision_count; // in this step
} LevelSetContact;

// A contact that is due to collide.
typedef struct {
    double time; // from the start of the step, s
    uint32_t contact;
} PendingCollision;

// The force on b at a sample, N, kept to warm start the next step.
typedef struct {
    uint32_t feature;
    Vec3 force;
} CachedPoint;

typedef struct {
    uint32_t a, b;
    size_t first, count;   // in the solver's `cached_points`
    double normal_impulse; // the normal impulse that they sum to, N s
    double fraction;       // how much of them warm starts the next step
} CachedPair;

typedef struct {
    bool asleep;
    uint32_t island;             // a body of its island; kept while it sleeps
    Pose anchor;                 // where it has stayed since `still_since`
    double still_since;          // s
    bool anchored;               // false until it has an anchor
    bool cannot_sleep, grounded; // of a whole island
} SleepState;

// A body in the contact graph of what rests on what.
typedef struct {
    uint32_t level;      // 1 more than the highest body under it; 0 if no chain reaches a fixed one
    uint32_t in_degree;  // bodies under it that have yet to get their levels
    uint32_t first_edge; // the head of its list of edges, to the bodies on it
    bool sorted;
} GraphNode;

typedef struct {
    uint32_t upper, next;
} GraphEdge;

typedef struct {
    GraphNode *nodes; // by body
    ARRAY(GraphEdge) edges;
    Indices sorted;
    Indices level_ends, contacts; // the contacts, level by level
} ContactGraph;

typedef struct {
    World *world;
    bool shock;
    double max_step;          // set once, from the scene, s
    double step_start, step;  // s
    uint64_t clock;           // counts visits to contacts
    LevelSetBody *sims;       // by body
    SleepState *sleep_states; // by body
    double *overloads;        // by body: how long its excess load would last at the most allowed, s
    ARRAY(double) separations;       // by pair, m; infinite for one that is ignored
    ARRAY(LevelSetContact) contacts; // those with a fixed body come last
    ARRAY(LevelSetPoint) points;
    Indices all_contacts; // their indices
    Indices overloaded;   // scratch: some of those
    ARRAY(PendingCollision) pending;
    ContactForces forces; // at the end of the last tick
    // Only for shock propagation.
    ContactGraph graph;
    ARRAY(CachedPair) cached_pairs; // one for each contact of the last step
    ARRAY(CachedPoint) cached_points;
    double energy_gain; // what it has lately added, J
} LevelSet;

// timestep.c

double level_set_max_step(const World *world);

// Sets the step, the pairs and their separations. Returns whether it uses all the remaining time.
bool level_set_choose_step(LevelSet *solver, double remaining);

// Of any body's centre, m/s.
double level_set_max_speed(const World *world);

// A bound on how fast the gap between two bodies can shrink, m/s.
double level_set_closing_speed(const RigidBody *a, const RigidBody *b);

// How far two bodies that touch may move against each other in a step, m.
double level_set_max_travel(const RigidBody *a, const RigidBody *b);

// Contact iterations can leave an approach this slow, which is therefore no collision, m/s.
static inline double level_set_resting_speed(const LevelSet *solver) {
    return 2 * solver->world->gravity * solver->max_step;
}

// Bodies within this distance get samples even if they are still, m.
static inline double proximity_margin(const RigidBody *a, const RigidBody *b) {
    return OVERLAP_SLOPS * pair_slop(a, b);
}

// contact_gen.c

void contacts_generate(LevelSet *solver);

// Records an impact, unless the two were touching already.
void contact_record_impact(LevelSet *solver, const LevelSetContact *contact,
                           const SdfSample *sample, double speed, double impulse);

// The stages.

void level_set_resolve_collisions(LevelSet *solver);
void level_set_resolve_contacts(LevelSet *solver);
void level_set_propagate_shock(LevelSet *solver);
void level_set_repel(LevelSet *solver);

// One iteration on one contact. Returns the change of speed that it makes, m/s.
double contact_solve(LevelSet *solver, LevelSetContact *contact);

// warm_start.c

// Before the contact iterations, after them, and after shock propagation.
void warm_start_apply(LevelSet *solver);
void warm_start_store(LevelSet *solver);
void warm_start_limit(LevelSet *solver);
void warm_start_forget(void *state, Pair *pair);

// diagnostics.c

// After the repulsion.
void diagnostics_check_overlaps(LevelSet *solver);
void diagnostics_check_loads(LevelSet *solver);

// After shock propagation, given level_set_kinetic_energy from before it.
void diagnostics_check_shock(LevelSet *solver, double energy_before);
double level_set_kinetic_energy(const LevelSet *solver);

// force_export.c

// After a tick's last step, and before any body falls asleep.
void level_set_store_forces(LevelSet *solver);
void level_set_export_forces(void *state, Frame *frame);

// sleep.c

// Whether it moves in this step.
static inline bool is_active(const LevelSet *solver, uint32_t body) {
    const RigidBody *rigid = &solver->world->bodies.items[body];
    return !rigid_body_is_fixed(rigid) && !rigid->absent && !solver->sleep_states[body].asleep;
}

// Wakes a sleeping body and all that fell asleep with it.
void level_set_wake(LevelSet *solver, uint32_t body);

// At the end of a tick, puts to sleep the islands that have stayed still.
void level_set_update_sleep(LevelSet *solver);
