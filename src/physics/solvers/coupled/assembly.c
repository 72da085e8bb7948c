// Writes spots and joints as a problem's rows, and solves it.
//
// A row has two bodies, but a point of a soft body is a blend of several nodes, which other rows
// share. So each such point stands in as a body of its own, as light as it would be if every row
// that shares its nodes pushed alike (Tonge, Benevolenski and Voroshilov, 2012). That never
// overshoots, and the solve is repeated until the nodes agree with their stand-ins.
#include "physics/solvers/coupled/joints.h"

enum { MAX_ROUNDS = 6, FEW_BODIES = 4, FEW_STRUCK = 16 };

// The share of the problem's speed to which they must agree.
#define AGREEMENT 0.01

// A solve that leaves a body astray by this share of its thickness in a step is reported.
#define SHORT_SHARE 0.2

void assemble_begin(Coupled *solver) {
    for (size_t i = 0; i < solver->members.count; i++)
        solver->actors[solver->members.items[i]].slot = 0;
    problem_clear(&solver->problem);
    solver->members.count = solver->origins.count = 0;
    solver->handles.count = solver->shares.count = 0;
}

void assemble_body(Coupled *solver, uint32_t id, Twist free) {
    const RigidBody *body = coupled_body(solver, id);
    Mat3 inverse_inertia = actor_inverse_inertia(solver, id, body->collider.pose.orientation);
    ARRAY_PUSH(solver->members, id);
    solver->actors[id].slot = (uint32_t)ARRAY_PUSH(
        solver->problem.bodies, (ProblemBody){body->inverse_mass, inverse_inertia, free, free});
}

// For the shares from `first` on, and the row that is about to be added.
static uint32_t add_handle(Coupled *solver, Flesh *flesh, size_t first, double sign) {
    uint32_t slot = (uint32_t)ARRAY_PUSH(solver->problem.bodies, (ProblemBody){0});
    ARRAY_PUSH(solver->handles,
               (Handle){flesh, (uint32_t)first, (uint32_t)(solver->shares.count - first), slot,
                        (uint32_t)solver->problem.rows.count, sign});
    return slot;
}

static void add_row(Coupled *solver, Row row, Origin origin) {
    ARRAY_PUSH(solver->problem.rows, row);
    ARRAY_PUSH(solver->origins, origin);
}

void assemble_spot(Coupled *solver, const Pair *pair, Spot *spot, double least_speed, Vec3 guess,
                   Vec3 resistance) {
    const uint32_t ids[] = {pair->a, pair->b};
    uint32_t slots[2];
    for (int k = 0; k < 2; k++) {
        Flesh *flesh = solver->actors[ids[k]].flesh;
        size_t first = solver->shares.count;
        if (flesh)
            hull_add_shares(flesh, &spot->sides[k], &solver->shares);
        slots[k] =
            flesh ? add_handle(solver, flesh, first, k ? 1 : -1) : solver->actors[ids[k]].slot;
    }
    Row row = {slots[0],      slots[1],    spot->normal,        spot->arms[0],
               spot->arms[1], least_speed, spot->grip.friction, .impulse = guess};
    add_row(solver, row, (Origin){spot});
    if (spot->grip.rolling > 0 || spot->grip.spinning > 0) {
        row.turns = true;
        row.least_speed = 0;
        row.radius =
            scalar_min(coupled_body(solver, pair->a)->size, coupled_body(solver, pair->b)->size);
        row.friction = spot->grip.rolling / row.radius;
        row.twist = spot->grip.spinning / row.radius;
        row.impulse = vec3_is_zero(guess) ? guess : resistance;
        add_row(solver, row, (Origin){spot, .part = 1});
    }
}

void assemble_bond(Coupled *solver, Bond *bond) {
    for (int k = 0; k < JOINT_ROWS; k++) {
        Row *row = &bond->rows[k];
        const Bounds *bounds = row->bounds;
        double along = scalar_clamp(vec3_dot(row->impulse, row->normal), bounds->low, bounds->high);
        row->impulse = vec3_add_scaled(
            vec3_limit(vec3_across(row->impulse, row->normal), bounds->across), row->normal, along);
        if (bounds->low == bounds->high && bounds->across == 0)
            continue;
        for (int side = 0; side < ENDS; side++) {
            uint32_t id = bond->joint->ids[side], *slot = side == END_BODY ? &row->b : &row->a;
            *slot = id == WORLD_ID ? 0 : solver->actors[id].slot;
            const Hold *hold = &bond->holds[side];
            size_t first = solver->shares.count;
            for (size_t i = 0; i < hold->count; i++)
                ARRAY_PUSH(solver->shares, hold->items[i]);
            if (hold->count)
                *slot =
                    add_handle(solver, solver->actors[id].flesh, first, side == END_BODY ? 1 : -1);
        }
        add_row(solver, *row, (Origin){.bond = bond, .part = k});
    }
}

#define FOR_EACH_HANDLE(handle, solver)                                                            \
    for (const Handle *(handle) = (solver)->handles.items;                                         \
         (handle) < (solver)->handles.items + (solver)->handles.count; (handle)++)

static Vec3 impulse_on(const Coupled *solver, const Handle *handle) {
    return vec3_scale(solver->problem.rows.items[handle->row].impulse, handle->sign);
}

static Vec3 velocity_at(const Coupled *solver, const Handle *handle) {
    return hold_vector(handle->flesh, solver->shares.items + handle->first, handle->count,
                       offsetof(Node, solved));
}

// Sets the nodes' velocities from the rows' impulses.
static void push_nodes(Coupled *solver) {
    for (size_t i = 0; i < solver->awake.count; i++) {
        Flesh *flesh = solver->actors[solver->awake.items[i]].flesh;
        for (size_t k = 0; flesh && k < flesh->count; k++) {
            flesh->nodes[k].solved = flesh->nodes[k].free;
            flesh->nodes[k].crowding = 0;
        }
    }
    FOR_EACH_HANDLE(handle, solver)
    hold_push(handle->flesh, solver->shares.items + handle->first, handle->count,
              offsetof(Node, solved), impulse_on(solver, handle));
}

static bool limit_strains(Coupled *solver) {
    bool changed = false;
    for (size_t i = 0; i < solver->awake.count; i++) {
        Flesh *flesh = solver->actors[solver->awake.items[i]].flesh;
        changed |= flesh && flesh_limit_strain(flesh, solver->step);
    }
    return changed;
}

static bool is_in_use(const Coupled *solver, const Handle *handle) {
    const Row *row = &solver->problem.rows.items[handle->row];
    return row->bounds || !vec3_is_zero(row->impulse) ||
           vec3_dot(row_velocity(row, solver->problem.bodies.items), row->normal) <
               row->least_speed;
}

static void set_stand_ins(Coupled *solver) {
    ProblemBody *bodies = solver->problem.bodies.items;
    FOR_EACH_HANDLE(handle, solver)
    bodies[handle->slot].motion = (Twist){velocity_at(solver, handle)};
    FOR_EACH_HANDLE(handle, solver) {
        const Share *shares = solver->shares.items + handle->first;
        for (size_t i = 0, count = is_in_use(solver, handle) ? handle->count : 0; i < count; i++)
            handle->flesh->nodes[shares[i].node].crowding += fabs(shares[i].weight);
    }
    FOR_EACH_HANDLE(handle, solver) {
        const Share *shares = solver->shares.items + handle->first;
        double lightness = 0, own = !is_in_use(solver, handle);
        for (const Share *share = shares; share < shares + handle->count; share++) {
            const Node *node = &handle->flesh->nodes[share->node];
            lightness += fabs(share->weight) * (node->crowding + own * fabs(share->weight)) *
                         node->inverse_mass;
        }
        ProblemBody *body = &bodies[handle->slot];
        body->inverse_mass = lightness;
        body->inverse_inertia = mat3_scale(MAT3_IDENTITY, lightness);
        body->free =
            (Twist){vec3_add_scaled(body->motion.velocity, impulse_on(solver, handle), -lightness)};
    }
}

// Whether the nodes have done what their stand-ins did, where that matters.
static bool stand_ins_agree(const Coupled *solver, double speed) {
    FOR_EACH_HANDLE(handle, solver) {
        const Row *row = &solver->problem.rows.items[handle->row];
        const ProblemBody *bodies = solver->problem.bodies.items;
        Vec3 error = vec3_sub(velocity_at(solver, handle), bodies[handle->slot].motion.velocity);
        double spare =
            vec3_dot(vec3_add_scaled(row_velocity(row, bodies), error, handle->sign), row->normal) -
            row->least_speed;
        if (row->bounds || !vec3_is_zero(row->impulse) ? vec3_length(error) > speed
                                                       : spare < -speed)
            return false;
    }
    return true;
}

// Bodies that travel together have relative speeds that are only rounding.
static Accuracy accuracy_for(const Coupled *solver, Purpose purpose, double *thinnest) {
    Accuracy accuracy = {solver->world->gravity * solver->step,
                         solver->members.count <=
                                 (purpose == SOLVE_BLOW ? FEW_STRUCK : FEW_BODIES) &&
                             !solver->handles.count,
                         true};
    const Indices *ids = purpose == SOLVE_BLOW ? &solver->members : &solver->awake;
    for (size_t i = 0; i < ids->count; i++) {
        const RigidBody *body = coupled_body(solver, ids->items[i]);
        double speed =
            vec3_length(body->motion.velocity) + body->size * vec3_length(body->motion.spin);
        accuracy.least_speed =
            scalar_max(accuracy.least_speed, 1e-4 * speed + 1e-8 * body->thickness / solver->step);
        *thinnest = scalar_min(*thinnest, body->thickness);
    }
    return accuracy;
}

void assemble_solve(Coupled *solver, Purpose purpose) {
    double thinnest = INFINITY, shortfall = 0;
    Accuracy accuracy = accuracy_for(solver, purpose, &thinnest);
    if (purpose != SOLVE_BLOW)
        push_nodes(solver);
    bool agrees = false;
    for (int round = 0; round < MAX_ROUNDS; round++) {
        bool strained = round == 1 && purpose != SOLVE_BLOW && limit_strains(solver);
        if (!strained && agrees)
            break;
        set_stand_ins(solver);
        shortfall = islands_converge(&solver->islands, &solver->problem, accuracy);
        if (solver->handles.count)
            push_nodes(solver);
        agrees =
            !solver->handles.count ||
            stand_ins_agree(solver, AGREEMENT * scalar_max(accuracy.least_speed,
                                                           0.1 * problem_speed(&solver->problem)));
    }
    for (size_t i = 0; i < solver->origins.count; i++) {
        Origin origin = solver->origins.items[i];
        if (origin.bond)
            origin.bond->rows[origin.part].impulse = solver->problem.rows.items[i].impulse;
    }
    if (purpose == SOLVE_END && shortfall * solver->step > SHORT_SHARE * thinnest)
        world_note_unsolved(solver->world, solver->time, shortfall);
}
