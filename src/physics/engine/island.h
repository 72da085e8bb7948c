// Islands: connected components of the graph of contacts and joints. Each has its own step length,
// back end and tolerance, from what it holds, and sleeps as one.
//
// A step is planned when it starts: the mean solve gives the bodies' paths. It is finished when its
// time comes: the bodies move, and the end solve gives their velocities. For joints that is RATTLE
// (Andersen, 1983), and for springs and soft bodies velocity Verlet, so neither lets energy drift.
#pragma once

#include "physics/constraint/solver.h"
#include "physics/engine/contact.h"
#include "physics/soft/node_solver.h"

enum { MEMBERS_PER_TASK = 128, EDGES_PER_TASK = 256 };

typedef struct {
    uint32_t id;
    uint32_t loaded_contacts;
    double force;       // of those, N
    double lift;        // the potential energy that it has beyond a free fall's, J
    double energy_gain; // in the step, J
    Twist start, mean;
    Twist impulse; // from springs and joints, on the end velocity
    bool had_hit, is_still;
} Member;

// A point of a soft body, which the problem takes as a small body of its own (mass splitting).
typedef struct {
    SoftBody *soft;
    uint32_t first, count; // in the island's `weights`
    uint32_t slot, link;
    double sign; // of the constraint's force on it
} SoftProxy;

typedef struct Island {
    ARRAY(Member) members; // the problem's first bodies, in the same order
    ContactEdges edges;
    Indices joints;
    ConstraintProblem problem;
    SolverWorkspace *workspace;

    double start, step, end; // s
    double nominal_step;     // what it calls for, before the span is divided evenly, s
    double busy_level;       // its members' greatest
    double max_speed, slop;  // over its contacts: the greatest relative speed, and the least slop
    double violation;        // the greatest change of speed that its constraints ask for, m/s
    double effort;           // multiplies its sweeps; it grows while they leave energy added
    int newton_wait;         // steps until Newton's method, found too costly, is tried again
    bool is_busy, is_cold;   // the latter if it has no forces to warm start from
    bool has_soft, has_springs, is_cut;
    bool is_grounded; // in the step, something fixed has borne a load from it
    bool is_taut;     // its joints pull on some body with many times its weight
    bool has_tiny;    // body, among a crowd of others
    bool is_driven;   // something can do work on it

    // Results, for the serial part of a step.
    ARRAY(Impact) hits;
    double work;      // J
    double shortfall; // the speed by which a solve failed, or 0
    bool falls_asleep;
    Failure failure;

    struct IslandLoads *loads; // NULL until it has been checked for fracture
    ManifoldSet found;
    ARRAY(SoftProxy) proxies;
    Attachment weights;
    NodeSolver node_solver;
    ARRAY(Constraint *) node_constraints; // by its row
} Island;

#define FOR_EACH_MEMBER(member, island)                                                            \
    for (Member * (member) = (island)->members.items;                                              \
         (member) < (island)->members.items + (island)->members.count; (member)++)

#define FOR_EACH_EDGE(edge, island)                                                                \
    for (ContactEdge * (edge) = (island)->edges.items;                                             \
         (edge) < (island)->edges.items + (island)->edges.count; (edge)++)

static inline StepTimes island_times(const Engine *engine, const Island *island) {
    return (StepTimes){engine, island->start, island->step};
}

// Whether its energy is all in its bodies' motions and heights, and nothing can add to it.
static inline bool island_is_passive(const Island *island) {
    return !island->is_driven && !island->has_soft && !island->has_springs;
}

// For a loop over the members, whose bodies lie all over memory.
static inline Member *member_at(const Engine *engine, const Island *island, size_t index) {
    enum { PREFETCH_DISTANCE = 6 };
    if (index + PREFETCH_DISTANCE < island->members.count)
        body_prefetch(engine, island->members.items[index + PREFETCH_DISTANCE].id);
    return &island->members.items[index];
}

// The id may be WORLD_ID.
static inline uint32_t island_slot(const Engine *engine, uint32_t id) {
    return is_dynamic(engine, id) ? engine->sims[id].slot : FIXED_SLOT;
}

static inline void island_list_add(IslandList *list, Island *island) {
    ARRAY_PUSH(*list, island); // NOLINT(bugprone-sizeof-expression): it holds pointers
}

// islands.c

Island *island_create(void);
void island_destroy(Island *island);

// Empties it, for a step that starts now.
void island_clear(const Engine *engine, Island *island);

void island_add_member(const Engine *engine, Island *island, uint32_t id);

// The edge has body ids, and its bodies are members.
void island_add_edge(const Engine *engine, Island *island, ContactEdge edge);

// Sorts the ready bodies and their contacts into the batch's islands. The rest fly free.
void islands_build(Engine *engine);

// Plans the batch's steps, and queues their ends.
void islands_plan(Engine *engine);

// Ends the batch's steps now. Their bodies are then ready, or asleep.
void islands_finish(Engine *engine);

// The same, before their time, for the islands of those of these bodies that are stepping.
void islands_cut(Engine *engine, const Indices *bodies);

// island_plan.c

void island_plan(const Engine *engine, Island *island);

// It uses half of the step's forces. The first of a step assembles the problem.
void island_solve_mean(const Engine *engine, Island *island, bool is_first);

// Adds the impulses of springs and joints to the problem's bodies.
void island_add_impulses(Island *island);

// island_finish.c

void island_finish(const Engine *engine, Island *island);

// island_energy.c

// After the end solve. Returns whether the step has clearly added energy, and sets the effort.
bool island_check_energy(const Engine *engine, Island *island, SolveResult result);

// Takes from each wedged body the speed that it has kept without moving.
void island_stop_wedged(const Engine *engine, Island *island);

// Scales the solved velocities, to take back what it has added.
void island_project_energy(const Engine *engine, Island *island);

// island_solve.c

// Puts the edge's constraints in the problem's list.
void island_link_edge(Island *island, const ContactEdge *edge);

// Adds the joints' constraints and the soft bodies' proxies to that, and orders it.
void island_assemble(const Engine *engine, Island *island);

// The problem's bodies must have their starting velocities.
SolveResult island_solve(const Engine *engine, Island *island, SolveKind kind);

// After a solve that lost `energy` and left the bodies' motions, solves for the rebound of the
// points that are on. Returns the fraction of its impulses that were applied.
double island_rebound(const Engine *engine, Island *island, double energy);

// What the last solve's forces took from drives, conveyors and motors, J.
double island_work(const Engine *engine, const Island *island);

static inline SolverBody solver_body(const RigidBody *body, Twist start) {
    return (SolverBody){body->inverse_mass, body->inverse_inertia,
                        rigid_body_axes(body, body->collider.pose.orientation), start, start};
}

// timestep.c

// A step may be this much longer than the island's last, for which its contacts' margins allow.
#define MAX_STEP_GROWTH 1.15

// For a body of this size, s.
double timestep_base(const Engine *engine, double size);

static inline double timestep_decay_busy_level(double level, double duration, double base_step) {
    enum { DECAY_STEPS = 25 };
    return level / (1 + duration / (DECAY_STEPS * base_step));
}

// The end of the first of the equal steps, none longer than this, that fill the rest of the span.
double timestep_end(const Engine *engine, double max_step);

// Fills in what the edge asks of the step, and returns the margins that its points need.
ContactQuery timestep_for_pair(const Engine *engine, const Pair *pair, const PairMotion *motion,
                               bool is_busy, ContactEdge *edge);

// The longest that the pair's next step can be; or 0 if neither body has had one.
static inline double timestep_next_limit(const Engine *engine, const Pair *pair) {
    return MAX_STEP_GROWTH *
           scalar_max(engine->sims[pair->a].last_step, engine->sims[pair->b].last_step);
}

// Sets a ready body's MotionBounds for its next step and, if it is busy, its sweep.
void timestep_bound_motion(const Engine *engine, uint32_t id);

// Sets the island's nominal step, and returns the longest that it may take.
double timestep_for_island(const Engine *engine, Island *island);

// After the mean solve: a shorter step if that shows that this one is too long, or else this one.
double timestep_check(const Engine *engine, Island *island);

// jams.c

// A jam that lasts this long will not clear, s.
#define JAM_TIME 0.25

// Adds the island's step to the jam. Returns whether that has now lasted JAM_TIME.
bool jam_lasts(const Engine *engine, const Island *island, Jam *jam);

// After a step, fails the run if a drive or a motor is crushing one of its bodies.
void jams_check(const Engine *engine, const Island *island);

// sleep.c

// After the body's step. Returns whether it has been still for long enough.
bool sleep_update_member(const Engine *engine, const Island *island, const Member *member);

// Whether all of it is still, and something fixed holds it.
bool sleep_is_due(const Engine *engine, const Island *island);

void sleep_begin(const Engine *engine, uint32_t id);

// soft_bodies.c

// Takes in what an emitter or a script has done to it.
void soft_take_in_changes(const Engine *engine, uint32_t id, bool is_new);
void soft_end_tick(Engine *engine);

// Gives a link the proxies for those of its ends that are on soft bodies.
void soft_add_proxy(Island *island, SoftBody *soft, size_t first_weight, uint32_t link, bool is_b);
void soft_add_contact_proxies(const Engine *engine, Island *island, const ContactEdge *edge);

// Sets the nodes' unconstrained velocities.
void soft_begin_mean(const Engine *engine, const Island *island, SoftBody *soft);
void soft_begin_end(const Engine *engine, const Island *island, const Member *member);

// Solves the problem and the nodes in turn, until they agree.
SolveResult soft_solve(const Engine *engine, Island *island, SolveBudget budget);

// Moves the nodes at their mean velocities.
void soft_drift(SoftBody *soft, double step);

// Keeps their end velocities, and fits the rigid body to them.
void soft_finish(SoftBody *soft, RigidBody *body);
