// Assembles contact points and joints into a problem's rows, and solves it.
//
// A row has two bodies, but a point of a soft body is a blend of several nodes, which other rows
// share. So each such point gets a proxy body, as light as it would be if every row that shares its
// nodes pushed alike: mass splitting (Tonge, Benevolenski and Voroshilov, 2012). That never
// overshoots, and the solve is repeated until the nodes agree with their proxies.
#include "physics/solvers/coupled/joints.h"

enum { MAX_ROUNDS = 6, FEW_BODIES = 4, FEW_IMPACT_BODIES = 16 };

// The fraction of the problem's speed to which they must agree.
#define PROXY_TOLERANCE 0.01

// A solve that misplaces a body by this fraction of its `min_extent` in a step is reported.
#define WARNING_FRACTION 0.2

void assemble_begin(Coupled *solver) {
    for (size_t i = 0; i < solver->members.count; i++)
        solver->sims[solver->members.items[i]].slot = 0;
    problem_clear(&solver->problem);
    solver->members.count = solver->owners.count = 0;
    solver->proxies.count = solver->weights.count = solver->node_points.count = 0;
    node_solver_clear(&solver->node_solver);
}

void assemble_body(Coupled *solver, uint32_t id, Twist unconstrained) {
    const RigidBody *body = body_at(solver, id);
    Mat3 inverse_inertia = coupled_inverse_inertia(solver, id, body->collider.pose.orientation);
    ARRAY_PUSH(solver->members, id);
    solver->sims[id].slot = (uint32_t)ARRAY_PUSH(
        solver->problem.bodies,
        (ProblemBody){body->inverse_mass, inverse_inertia, unconstrained, unconstrained});
}

// For the weights from `first` on, and the row that is about to be added.
static uint32_t add_proxy(Coupled *solver, SoftBody *soft, size_t first, double sign) {
    uint32_t slot = (uint32_t)ARRAY_PUSH(solver->problem.bodies, (ProblemBody){0});
    ARRAY_PUSH(solver->proxies,
               (SoftProxy){soft, (uint32_t)first, (uint32_t)(solver->weights.count - first), slot,
                           (uint32_t)solver->problem.rows.count, sign});
    return slot;
}

static void add_row(Coupled *solver, ConstraintRow row, RowOwner owner) {
    ARRAY_PUSH(solver->problem.rows, row);
    ARRAY_PUSH(solver->owners, owner);
}

void assemble_point(Coupled *solver, const Pair *pair, CoupledPoint *point, double target_speed,
                    Vec3 warm_start, Vec3 resistance) {
    const uint32_t ids[] = {pair->a, pair->b};
    SoftBody *softs[] = {solver->sims[pair->a].soft, solver->sims[pair->b].soft};
    if ((softs[0] || rigid_body_is_fixed(body_at(solver, pair->a))) &&
        (softs[1] || rigid_body_is_fixed(body_at(solver, pair->b)))) {
        node_solver_add(
            &solver->node_solver, softs, point->sides,
            (NodeContact){point->normal, {0}, target_speed, point->material.friction, warm_start});
        ARRAY_PUSH(solver->node_points, point);
        return;
    }
    uint32_t slots[2];
    for (int k = 0; k < 2; k++) {
        SoftBody *soft = solver->sims[ids[k]].soft;
        size_t first = solver->weights.count;
        if (soft)
            soft_surface_add_weights(soft, &point->sides[k], &solver->weights);
        slots[k] = soft ? add_proxy(solver, soft, first, k ? 1 : -1) : solver->sims[ids[k]].slot;
    }
    ConstraintRow row = {slots[0],
                         slots[1],
                         point->normal,
                         point->arms[0],
                         point->arms[1],
                         target_speed,
                         point->material.friction,
                         .impulse = warm_start};
    add_row(solver, row, (RowOwner){point});
    if (point->material.rolling > 0 || point->material.spinning > 0) {
        row.is_angular = true;
        row.target_speed = 0;
        row.radius = scalar_min(body_at(solver, pair->a)->size, body_at(solver, pair->b)->size);
        row.friction = point->material.rolling / row.radius;
        row.spin_friction = point->material.spinning / row.radius;
        row.impulse = vec3_is_zero(warm_start) ? warm_start : resistance;
        add_row(solver, row, (RowOwner){point, .part = 1});
    }
}

void assemble_joint(Coupled *solver, JointSim *joint) {
    for (int k = 0; k < JOINT_ROWS; k++) {
        ConstraintRow *row = &joint->rows[k];
        const RowLimits *limits = row->limits;
        double normal =
            scalar_clamp(vec3_dot(row->impulse, row->normal), limits->low, limits->high);
        row->impulse = vec3_add_scaled(
            vec3_clamp_length(vec3_reject(row->impulse, row->normal), limits->tangent), row->normal,
            normal);
        if (limits->low == limits->high && limits->tangent == 0)
            continue;
        for (int side = 0; side < JOINT_ENDS; side++) {
            uint32_t id = joint->def->ids[side], *slot = side == END_BODY ? &row->b : &row->a;
            *slot = id == WORLD_ID ? 0 : solver->sims[id].slot;
            const Attachment *attachment = &joint->attachments[side];
            size_t first = solver->weights.count;
            for (size_t i = 0; i < attachment->count; i++)
                ARRAY_PUSH(solver->weights, attachment->items[i]);
            if (attachment->count)
                *slot = add_proxy(solver, solver->sims[id].soft, first, side == END_BODY ? 1 : -1);
        }
        add_row(solver, *row, (RowOwner){.joint = joint, .part = k});
    }
}

#define FOR_EACH_PROXY(proxy, solver)                                                              \
    for (const SoftProxy *(proxy) = (solver)->proxies.items;                                       \
         (proxy) < (solver)->proxies.items + (solver)->proxies.count; (proxy)++)

static Vec3 proxy_impulse(const Coupled *solver, const SoftProxy *proxy) {
    return vec3_scale(solver->problem.rows.items[proxy->row].impulse, proxy->sign);
}

static Vec3 proxy_velocity(const Coupled *solver, const SoftProxy *proxy) {
    return attachment_gather(proxy->soft, solver->weights.items + proxy->first, proxy->count,
                             offsetof(SoftNode, solved));
}

// Sets the nodes' velocities from the rows' impulses.
static void apply_node_impulses(Coupled *solver) {
    for (size_t i = 0; i < solver->awake.count; i++) {
        SoftBody *soft = solver->sims[solver->awake.items[i]].soft;
        for (size_t k = 0; soft && k < soft->node_count; k++) {
            soft->nodes[k].solved = soft->nodes[k].unconstrained;
            soft->nodes[k].split_count = 0;
        }
    }
    FOR_EACH_PROXY(proxy, solver)
    attachment_scatter(proxy->soft, solver->weights.items + proxy->first, proxy->count,
                       offsetof(SoftNode, solved), proxy_impulse(solver, proxy));
}

static bool limit_strains(Coupled *solver) {
    bool changed = false;
    for (size_t i = 0; i < solver->awake.count; i++) {
        SoftBody *soft = solver->sims[solver->awake.items[i]].soft;
        changed |= soft && soft_body_limit_strain(soft, solver->step);
    }
    return changed;
}

static bool is_active(const Coupled *solver, const SoftProxy *proxy) {
    const ConstraintRow *row = &solver->problem.rows.items[proxy->row];
    return row->limits || !vec3_is_zero(row->impulse) ||
           vec3_dot(row_velocity(row, solver->problem.bodies.items), row->normal) <
               row->target_speed;
}

static void update_proxies(Coupled *solver) {
    ProblemBody *bodies = solver->problem.bodies.items;
    FOR_EACH_PROXY(proxy, solver)
    bodies[proxy->slot].motion = (Twist){proxy_velocity(solver, proxy)};
    FOR_EACH_PROXY(proxy, solver) {
        const NodeWeight *weights = solver->weights.items + proxy->first;
        for (size_t i = 0, count = is_active(solver, proxy) ? proxy->count : 0; i < count; i++)
            proxy->soft->nodes[weights[i].node].split_count += fabs(weights[i].weight);
    }
    FOR_EACH_PROXY(proxy, solver) {
        const NodeWeight *weights = solver->weights.items + proxy->first;
        double inverse_mass = 0, is_inactive = !is_active(solver, proxy);
        for (const NodeWeight *weight = weights; weight < weights + proxy->count; weight++) {
            const SoftNode *node = &proxy->soft->nodes[weight->node];
            inverse_mass += fabs(weight->weight) *
                            (node->split_count + is_inactive * fabs(weight->weight)) *
                            node->inverse_mass;
        }
        ProblemBody *body = &bodies[proxy->slot];
        body->inverse_mass = inverse_mass;
        body->inverse_inertia = mat3_scale(MAT3_IDENTITY, inverse_mass);
        body->unconstrained = (Twist){
            vec3_add_scaled(body->motion.velocity, proxy_impulse(solver, proxy), -inverse_mass)};
    }
}

// Whether the nodes have done what their proxies did, where that matters.
static bool proxies_agree(const Coupled *solver, double speed) {
    FOR_EACH_PROXY(proxy, solver) {
        const ConstraintRow *row = &solver->problem.rows.items[proxy->row];
        const ProblemBody *bodies = solver->problem.bodies.items;
        Vec3 error = vec3_sub(proxy_velocity(solver, proxy), bodies[proxy->slot].motion.velocity);
        double slack =
            vec3_dot(vec3_add_scaled(row_velocity(row, bodies), error, proxy->sign), row->normal) -
            row->target_speed;
        if (row->limits || !vec3_is_zero(row->impulse) ? vec3_length(error) > speed
                                                       : slack < -speed)
            return false;
    }
    return true;
}

// Bodies that travel together have relative speeds that are only rounding.
static SolveAccuracy accuracy_for(const Coupled *solver, SolveKind kind, double *min_extent) {
    SolveAccuracy accuracy = {solver->world->gravity * solver->step,
                              solver->members.count <=
                                      (kind == SOLVE_IMPACT ? FEW_IMPACT_BODIES : FEW_BODIES) &&
                                  !solver->proxies.count,
                              true};
    const Indices *ids = kind == SOLVE_IMPACT ? &solver->members : &solver->awake;
    for (size_t i = 0; i < ids->count; i++) {
        const RigidBody *body = body_at(solver, ids->items[i]);
        double speed =
            vec3_length(body->motion.velocity) + body->size * vec3_length(body->motion.spin);
        accuracy.min_speed =
            scalar_max(accuracy.min_speed, 1e-4 * speed + 1e-8 * body->min_extent / solver->step);
        *min_extent = scalar_min(*min_extent, body->min_extent);
    }
    return accuracy;
}

void assemble_solve(Coupled *solver, SolveKind kind) {
    double min_extent = INFINITY, residual = 0;
    SolveAccuracy accuracy = accuracy_for(solver, kind, &min_extent);
    if (kind != SOLVE_IMPACT)
        apply_node_impulses(solver);
    bool agrees = false;
    double node_speed = 0;
    for (size_t i = 0; i < solver->awake.count; i++)
        if (solver->sims[solver->awake.items[i]].soft)
            node_speed =
                scalar_max(node_speed, solver->sims[solver->awake.items[i]].soft->vibration_speed);
    for (int round = 0; round < MAX_ROUNDS; round++) {
        bool strained = round == 1 && kind != SOLVE_IMPACT && limit_strains(solver);
        if (round < 2 ? !round || strained || solver->proxies.count : solver->proxies.count)
            strained |= node_solver_solve(&solver->node_solver,
                                          PROXY_TOLERANCE *
                                              scalar_max(accuracy.min_speed, 0.1 * node_speed));
        if (agrees && (!strained || !solver->proxies.count))
            break;
        update_proxies(solver);
        residual = island_solver_solve(&solver->island_solver, &solver->problem, accuracy);
        if (solver->proxies.count)
            apply_node_impulses(solver);
        agrees = !solver->proxies.count ||
                 proxies_agree(solver,
                               PROXY_TOLERANCE * scalar_max(accuracy.min_speed,
                                                            0.1 * problem_speed(&solver->problem)));
    }
    for (size_t i = 0; i < solver->owners.count; i++) {
        RowOwner owner = solver->owners.items[i];
        if (owner.joint)
            owner.joint->rows[owner.part].impulse = solver->problem.rows.items[i].impulse;
    }
    if (kind == SOLVE_END && residual * solver->step > WARNING_FRACTION * min_extent)
        world_record_unconverged(solver->world, solver->time, residual);
}
