// The two solves of a step.
//
// The first finds the mean velocities, from half of the step's forces. Gaps may close and overlaps
// are eased. The second starts again from the velocities that the step began with, so that easing
// adds no speed. Its joints act half as they lay before the move, and half as they lie after it.
#include "physics/solvers/coupled/joints.h"

// The share of an overlap that is undone in a step, and the most, in the thinner body's thickness.
#define EASING 0.4
#define MAX_EASING 0.25

// Easing strains a soft body, so it goes no faster than about this share of its speed of sound.
#define SOFT_EASING 0.02

// A gap or an overlap of fewer slops is left as it is. Chasing it would only wedge a stack.
#define SETTLED_SLOPS 0.3

static Twist response_to(const Coupled *solver, uint32_t id, Twist impulse) {
    const RigidBody *body = coupled_body(solver, id);
    Mat3 inverse_inertia = actor_inverse_inertia(solver, id, body->collider.pose.orientation);
    return (Twist){vec3_scale(impulse.velocity, body->inverse_mass),
                   mat3_apply(&inverse_inertia, impulse.spin)};
}

static Vec3 node_acceleration(const Coupled *solver, const Node *node) {
    return vec3_add(vec3_add(node->acceleration, node->tug), solver->world->physics->gravity);
}

// Half of the step's forces, as they now are, on a rigid body.
static Twist half_kick(const Coupled *solver, uint32_t id) {
    Twist wrench = solver->actors[id].wrench;
    wrench.velocity = vec3_add_scaled(wrench.velocity, solver->world->physics->gravity,
                                      1 / coupled_body(solver, id)->inverse_mass);
    return motion_add_scaled((Twist){0}, wrench, solver->step / 2);
}

static double gentle_speed(const Coupled *solver, uint32_t id) {
    const Flesh *flesh = solver->actors[id].flesh;
    return flesh ? SOFT_EASING * flesh->shear_frequency * flesh->tet_mesh->spacing : INFINITY;
}

static double target_speed(const Coupled *solver, const Pair *pair, const Spot *spot) {
    const RigidBody *a = coupled_body(solver, pair->a), *b = coupled_body(solver, pair->b);
    double settled = SETTLED_SLOPS * pair_slop(a, b);
    if (spot->gap > -settled)
        return -scalar_max(spot->gap - settled, 0) / solver->step;
    double speed = scalar_min(EASING * (-spot->gap - settled),
                              MAX_EASING * scalar_min(a->thickness, b->thickness)) /
                   solver->step;
    return scalar_min(speed,
                      scalar_min(gentle_speed(solver, pair->a), gentle_speed(solver, pair->b)));
}

// The share of a joint's last load that is the first guess at its next. Joints in a loop can hold
// each other in any tension, and would keep it for ever. Where that shortens the step, it fades.
static double trust_in(const Coupled *solver, const Bond *bond) {
    for (int side = 0; side < ENDS; side++)
        if (is_awake(solver, bond->joint->ids[side]) &&
            plan_is_taut(solver, bond->joint->ids[side]))
            return 0.9;
    return 1;
}

void solve_mean(Coupled *solver) {
    double half = solver->step / 2;
    springs_pull(solver);
    assemble_begin(solver);
    for (size_t i = 0; i < solver->awake.count; i++) {
        uint32_t id = solver->awake.items[i];
        Flesh *flesh = solver->actors[id].flesh;
        if (!flesh)
            assemble_body(solver, id,
                          motion_add_scaled(coupled_body(solver, id)->motion,
                                            response_to(solver, id, half_kick(solver, id)), 1));
        for (Node *node = flesh ? flesh->nodes : NULL; flesh && node < flesh->nodes + flesh->count;
             node++) {
            node->kept = vec3_scale(node_acceleration(solver, node), half);
            node->free = vec3_add(node->velocity, node->kept);
        }
    }
    for (size_t i = 0; i < solver->joined.count; i++) {
        Bond *bond = &solver->bonds.items[solver->joined.items[i]];
        bond_aim(solver, bond, SOLVE_MEAN);
        for (int k = 0; k < JOINT_ROWS; k++)
            bond->rows[k].impulse =
                vec3_scale(bond->forces[SOLVE_MEAN][k], half * trust_in(solver, bond));
        assemble_bond(solver, bond);
    }
    for (size_t i = 0; i < solver->meetings.count; i++) {
        const Pair *pair = coupled_pair(solver, solver->meetings.items[i]);
        Meeting *meeting = meeting_of(pair);
        for (Spot *spot = meeting->spots; spot < meeting->spots + meeting->count; spot++)
            assemble_spot(solver, pair, spot, target_speed(solver, pair, spot),
                          vec3_scale(spot->forces[SOLVE_MEAN], half),
                          vec3_scale(spot->resistances[SOLVE_MEAN], half));
    }
    assemble_solve(solver, SOLVE_MEAN);
    for (size_t i = 0; i < solver->members.count; i++) {
        Actor *actor = &solver->actors[solver->members.items[i]];
        actor->mean = solver->problem.bodies.items[actor->slot].motion;
    }
}

// Adds a multiple of the joint's impulses, through its rows as they now lie, to what its bodies
// keep.
static void keep_impulses(Coupled *solver, const Bond *bond, double multiple) {
    for (int k = 0; k < ENDS * JOINT_ROWS; k++) {
        int side = k % ENDS;
        const Row *row = &bond->rows[k / ENDS];
        uint32_t id = bond->joint->ids[side];
        if (!is_awake(solver, id))
            continue;
        Actor *actor = &solver->actors[id];
        Vec3 impulse = vec3_scale(row->impulse, side == END_BODY ? multiple : -multiple);
        if (actor->flesh)
            hold_push(actor->flesh, bond->holds[side].items, bond->holds[side].count,
                      offsetof(Node, kept), impulse);
        else
            actor->kept = motion_add_scaled(
                actor->kept, row_wrench(row, side == END_BODY ? row->arm_b : row->arm_a, impulse),
                1);
    }
}

static void store_spot_loads(const Coupled *solver, Purpose purpose, double duration) {
    for (size_t i = 0; i < solver->origins.count; i++) {
        Origin origin = solver->origins.items[i];
        if (origin.spot)
            (origin.part ? origin.spot->resistances : origin.spot->forces)[purpose] =
                vec3_scale(solver->problem.rows.items[i].impulse, 1 / duration);
    }
}

void solve_accept_mean(Coupled *solver) {
    store_spot_loads(solver, SOLVE_MEAN, solver->step / 2);
    for (size_t i = 0; i < solver->origins.count; i++) {
        Spot *spot = solver->origins.items[i].spot;
        const Row *row = &solver->problem.rows.items[i];
        if (row->has_yielded)
            bond_give(solver, solver->origins.items[i].bond, row);
        if (!spot || row->turns)
            continue;
        double parting = vec3_dot(row_velocity(row, solver->problem.bodies.items), row->normal);
        spot->end_gap = vec3_is_zero(row->impulse) ? spot->gap + parting * solver->step : 0;
    }
    for (size_t i = 0; i < solver->members.count; i++)
        solver->actors[solver->members.items[i]].kept = half_kick(solver, solver->members.items[i]);
    for (size_t i = 0; i < solver->joined.count; i++) {
        Bond *bond = &solver->bonds.items[solver->joined.items[i]];
        for (int k = 0; k < JOINT_ROWS; k++)
            bond->forces[SOLVE_MEAN][k] = vec3_scale(bond->rows[k].impulse, 2 / solver->step);
        keep_impulses(solver, bond, 1);
    }
}

// The rows then hold the whole step's impulse, which is what their bounds are for.
static void turn_bond(Coupled *solver, Bond *bond) {
    Row before[JOINT_ROWS];
    memcpy(before, bond->rows, sizeof before);
    bool is_whole[JOINT_ROWS];
    for (int k = 0; k < JOINT_ROWS; k++)
        is_whole[k] =
            bond->bounds[k].across > 0 && bond->bounds[k].high > 0 && bond->bounds[k].low < 0;
    bond_aim(solver, bond, SOLVE_END);
    for (int k = 0; k < JOINT_ROWS; k++) {
        Row *row = &bond->rows[k];
        double along = vec3_dot(before[k].impulse, before[k].normal);
        row->impulse =
            is_whole[k]
                ? before[k].impulse
                : vec3_add_scaled(
                      vec3_across(vec3_across(before[k].impulse, before[k].normal), row->normal),
                      row->normal, along);
    }
    keep_impulses(solver, bond, -1);
    for (int k = 0; k < JOINT_ROWS; k++)
        bond->rows[k].impulse =
            vec3_scale(bond->forces[SOLVE_END][k], solver->step * trust_in(solver, bond));
}

static void begin_flesh(const Coupled *solver, uint32_t id) {
    const Actor *actor = &solver->actors[id];
    Flesh *flesh = actor->flesh;
    for (Node *node = flesh->nodes; node < flesh->nodes + flesh->count; node++)
        node->free = vec3_add_scaled(vec3_add(node->began, node->kept),
                                     node_acceleration(solver, node), solver->step / 2);
    const RigidBody *body = coupled_body(solver, id);
    flesh_damp(flesh, solver->step,
               actor->support * body->size * body->material->rolling_resistance);
}

static void add_closed_spots(Coupled *solver, const Pair *pair) {
    Meeting *meeting = meeting_of(pair);
    double slop = pair_slop(coupled_body(solver, pair->a), coupled_body(solver, pair->b));
    for (Spot *spot = meeting->spots; spot < meeting->spots + meeting->count; spot++) {
        // A loaded point opens and closes with the solver's errors, so it is slow to part.
        bool is_loaded = !vec3_is_zero(spot->forces[SOLVE_END]);
        if (spot->end_gap <= (is_loaded ? RELEASE_SLOPS : 1) * slop && !spot->pending)
            assemble_spot(solver, pair, spot, 0, vec3_scale(spot->forces[SOLVE_END], solver->step),
                          vec3_scale(spot->resistances[SOLVE_END], solver->step));
        spot->forces[SOLVE_END] = spot->resistances[SOLVE_END] = vec3_all(0);
    }
}

// The bodies' motions are their mean ones meanwhile, which is what dampers should feel.
void solve_end(Coupled *solver) {
    springs_pull(solver);
    for (size_t i = 0; i < solver->joined.count; i++)
        turn_bond(solver, &solver->bonds.items[solver->joined.items[i]]);
    assemble_begin(solver);
    for (size_t i = 0; i < solver->awake.count; i++) {
        uint32_t id = solver->awake.items[i];
        const Actor *actor = &solver->actors[id];
        if (actor->flesh)
            begin_flesh(solver, id);
        else
            assemble_body(solver, id,
                          motion_add_scaled(
                              actor->coasting,
                              response_to(solver, id,
                                          motion_add_scaled(actor->kept, half_kick(solver, id), 1)),
                              1));
    }
    for (size_t i = 0; i < solver->joined.count; i++)
        assemble_bond(solver, &solver->bonds.items[solver->joined.items[i]]);
    for (size_t i = 0; i < solver->meetings.count; i++)
        add_closed_spots(solver, coupled_pair(solver, solver->meetings.items[i]));
    assemble_solve(solver, SOLVE_END);
    store_spot_loads(solver, SOLVE_END, solver->step);
    for (size_t i = 0; i < solver->joined.count; i++) {
        Bond *bond = &solver->bonds.items[solver->joined.items[i]];
        for (int k = 0; k < JOINT_ROWS; k++)
            bond->forces[SOLVE_END][k] = vec3_scale(bond->rows[k].impulse, 1 / solver->step);
    }
}
