// The two velocity solves of a step (RATTLE).
//
// The mean solve uses half of the step's forces. Gaps may close and penetration is corrected. The
// end solve starts again from the velocities that the step began with, so that position correction
// adds no speed. Its joints act half through their Jacobians before the move, and half after it.
#include "physics/solvers/coupled/joints.h"
#include "physics/solvers/coupled/warm_start.h"

// Baumgarte stabilisation: the fraction of the penetration that is corrected in a step, and the
// limit on that, in the smaller `min_extent`.
#define BAUMGARTE 0.4
#define MAX_CORRECTION 0.25

// Correction strains a soft body, so it goes no faster than about this fraction of its speed of
// sound.
#define SOFT_CORRECTION_SPEED 0.02

// A gap or a penetration of fewer slops is left as it is. Chasing it would only wedge a stack.
#define DEAD_ZONE_SLOPS 0.3

static Twist apply_inverse_mass(const Coupled *solver, uint32_t id, Twist impulse) {
    const RigidBody *body = body_at(solver, id);
    Mat3 inverse_inertia = coupled_inverse_inertia(solver, id, body->collider.pose.orientation);
    return (Twist){vec3_scale(impulse.velocity, body->inverse_mass),
                   mat3_apply(&inverse_inertia, impulse.spin)};
}

static Vec3 node_acceleration(const Coupled *solver, const SoftNode *node) {
    return vec3_add(vec3_add(node->acceleration, node->spring_acceleration),
                    solver->world->physics->gravity);
}

// Half of the step's forces, as they now are, on a rigid body.
static Twist half_kick(const Coupled *solver, uint32_t id) {
    Twist wrench = solver->sims[id].wrench;
    wrench.velocity = vec3_add_scaled(wrench.velocity, solver->world->physics->gravity,
                                      1 / body_at(solver, id)->inverse_mass);
    return twist_add_scaled((Twist){0}, wrench, solver->step / 2);
}

static double max_correction_speed(const Coupled *solver, uint32_t id) {
    const SoftBody *soft = solver->sims[id].soft;
    return soft ? SOFT_CORRECTION_SPEED * soft->shear_frequency * soft->tet_mesh->spacing
                : INFINITY;
}

static double target_speed(const Coupled *solver, const Pair *pair, const CoupledPoint *point) {
    const RigidBody *a = body_at(solver, pair->a), *b = body_at(solver, pair->b);
    double dead_zone = DEAD_ZONE_SLOPS * pair_slop(a, b);
    if (point->gap > -dead_zone)
        return -scalar_max(point->gap - dead_zone, 0) / solver->step;
    double speed = scalar_min(BAUMGARTE * (-point->gap - dead_zone),
                              MAX_CORRECTION * scalar_min(a->min_extent, b->min_extent)) /
                   solver->step;
    return scalar_min(speed, scalar_min(max_correction_speed(solver, pair->a),
                                        max_correction_speed(solver, pair->b)));
}

void solve_mean(Coupled *solver) {
    double half = solver->step / 2;
    springs_apply_forces(solver);
    assemble_begin(solver);
    for (size_t i = 0; i < solver->awake.count; i++) {
        uint32_t id = solver->awake.items[i];
        SoftBody *soft = solver->sims[id].soft;
        if (!soft)
            assemble_body(solver, id,
                          twist_add_scaled(body_at(solver, id)->motion,
                                           apply_inverse_mass(solver, id, half_kick(solver, id)),
                                           1));
        for (SoftNode *node = soft ? soft->nodes : NULL;
             soft && node < soft->nodes + soft->node_count; node++) {
            node->velocity_gain = vec3_scale(node_acceleration(solver, node), half);
            node->unconstrained = vec3_add(node->velocity, node->velocity_gain);
        }
    }
    for (size_t i = 0; i < solver->active_joints.count; i++) {
        JointSim *joint = &solver->joints.items[solver->active_joints.items[i]];
        joint_prepare_rows(solver, joint, SOLVE_MEAN);
        for (int k = 0; k < JOINT_ROWS; k++)
            joint->rows[k].impulse = vec3_scale(joint->forces[SOLVE_MEAN][k],
                                                half * warm_start_joint_weight(solver, joint));
        assemble_joint(solver, joint);
    }
    for (size_t i = 0; i < solver->contact_pairs.count; i++) {
        const Pair *pair = pair_at(solver, solver->contact_pairs.items[i]);
        CoupledContact *contact = pair_contact(pair);
        for (CoupledPoint *point = contact->points; point < contact->points + contact->count;
             point++)
            assemble_point(solver, pair, point, target_speed(solver, pair, point),
                           vec3_scale(point->forces[SOLVE_MEAN], half),
                           vec3_scale(point->resistances[SOLVE_MEAN], half));
    }
    assemble_solve(solver, SOLVE_MEAN);
    for (size_t i = 0; i < solver->members.count; i++) {
        CoupledBody *sim = &solver->sims[solver->members.items[i]];
        sim->mean = solver->problem.bodies.items[sim->slot].motion;
    }
}

// Adds a multiple of the joint's impulses, through its present Jacobian, to its bodies' totals.
static void accumulate_joint_impulses(Coupled *solver, const JointSim *joint, double multiple) {
    for (int k = 0; k < JOINT_ENDS * JOINT_ROWS; k++) {
        int side = k % JOINT_ENDS;
        const ConstraintRow *row = &joint->rows[k / JOINT_ENDS];
        uint32_t id = joint->def->ids[side];
        if (!is_awake(solver, id))
            continue;
        CoupledBody *sim = &solver->sims[id];
        Vec3 impulse = vec3_scale(row->impulse, side == END_BODY ? multiple : -multiple);
        if (sim->soft)
            attachment_scatter(sim->soft, joint->attachments[side].items,
                               joint->attachments[side].count, offsetof(SoftNode, velocity_gain),
                               impulse);
        else
            sim->impulse = twist_add_scaled(
                sim->impulse, row_wrench(row, side == END_BODY ? row->arm_b : row->arm_a, impulse),
                1);
    }
}

void solve_accept_mean(Coupled *solver) {
    warm_start_store_points(solver, SOLVE_MEAN, solver->step / 2);
    for (size_t i = 0; i < solver->node_points.count; i++) {
        const NodeRow *row = &solver->node_solver.rows.items[i];
        CoupledPoint *point = solver->node_points.items[i];
        point->end_gap =
            vec3_is_zero(row->contact.impulse)
                ? point->gap + node_solver_speed(&solver->node_solver, row) * solver->step
                : 0;
    }
    for (size_t i = 0; i < solver->owners.count; i++) {
        CoupledPoint *point = solver->owners.items[i].point;
        const ConstraintRow *row = &solver->problem.rows.items[i];
        if (row->has_yielded)
            joint_accumulate_yield(solver, solver->owners.items[i].joint, row);
        if (!point || row->is_angular)
            continue;
        double normal_speed =
            vec3_dot(row_velocity(row, solver->problem.bodies.items), row->normal);
        point->end_gap = vec3_is_zero(row->impulse) ? point->gap + normal_speed * solver->step : 0;
    }
    for (size_t i = 0; i < solver->members.count; i++)
        solver->sims[solver->members.items[i]].impulse =
            half_kick(solver, solver->members.items[i]);
    for (size_t i = 0; i < solver->active_joints.count; i++) {
        JointSim *joint = &solver->joints.items[solver->active_joints.items[i]];
        for (int k = 0; k < JOINT_ROWS; k++)
            joint->forces[SOLVE_MEAN][k] = vec3_scale(joint->rows[k].impulse, 2 / solver->step);
        accumulate_joint_impulses(solver, joint, 1);
    }
}

// The rows then hold the whole step's impulse, which is what their limits are for.
static void update_joint_jacobian(Coupled *solver, JointSim *joint) {
    ConstraintRow before[JOINT_ROWS];
    memcpy(before, joint->rows, sizeof before);
    bool is_equality[JOINT_ROWS];
    for (int k = 0; k < JOINT_ROWS; k++)
        is_equality[k] =
            joint->limits[k].tangent > 0 && joint->limits[k].high > 0 && joint->limits[k].low < 0;
    joint_prepare_rows(solver, joint, SOLVE_END);
    for (int k = 0; k < JOINT_ROWS; k++) {
        ConstraintRow *row = &joint->rows[k];
        double normal = vec3_dot(before[k].impulse, before[k].normal);
        row->impulse =
            is_equality[k]
                ? before[k].impulse
                : vec3_add_scaled(
                      vec3_reject(vec3_reject(before[k].impulse, before[k].normal), row->normal),
                      row->normal, normal);
    }
    accumulate_joint_impulses(solver, joint, -1);
    for (int k = 0; k < JOINT_ROWS; k++)
        joint->rows[k].impulse = vec3_scale(joint->forces[SOLVE_END][k],
                                            solver->step * warm_start_joint_weight(solver, joint));
}

static void begin_soft_body(const Coupled *solver, uint32_t id) {
    const CoupledBody *sim = &solver->sims[id];
    SoftBody *soft = sim->soft;
    for (SoftNode *node = soft->nodes; node < soft->nodes + soft->node_count; node++)
        node->unconstrained = vec3_add_scaled(vec3_add(node->start_velocity, node->velocity_gain),
                                              node_acceleration(solver, node), solver->step / 2);
    const RigidBody *body = body_at(solver, id);
    soft_body_damp(soft, solver->step,
                   sim->support * body->size * body->material->rolling_resistance);
}

static void add_closed_points(Coupled *solver, const Pair *pair) {
    CoupledContact *contact = pair_contact(pair);
    double slop = pair_slop(body_at(solver, pair->a), body_at(solver, pair->b));
    for (CoupledPoint *point = contact->points; point < contact->points + contact->count; point++) {
        // A loaded point opens and closes with the solver's errors, so it is slow to release.
        bool is_loaded = !vec3_is_zero(point->forces[SOLVE_END]);
        if (point->end_gap <= (is_loaded ? RELEASE_SLOPS : 1) * slop && !point->impact_pending)
            assemble_point(solver, pair, point, 0,
                           vec3_scale(point->forces[SOLVE_END], solver->step),
                           vec3_scale(point->resistances[SOLVE_END], solver->step));
        point->forces[SOLVE_END] = point->resistances[SOLVE_END] = vec3_splat(0);
    }
}

// The bodies have their mean velocities meanwhile, which is what dampers should see.
void solve_end(Coupled *solver) {
    springs_apply_forces(solver);
    for (size_t i = 0; i < solver->active_joints.count; i++)
        update_joint_jacobian(solver, &solver->joints.items[solver->active_joints.items[i]]);
    assemble_begin(solver);
    for (size_t i = 0; i < solver->awake.count; i++) {
        uint32_t id = solver->awake.items[i];
        const CoupledBody *sim = &solver->sims[id];
        if (sim->soft)
            begin_soft_body(solver, id);
        else
            assemble_body(
                solver, id,
                twist_add_scaled(
                    sim->unforced,
                    apply_inverse_mass(solver, id,
                                       twist_add_scaled(sim->impulse, half_kick(solver, id), 1)),
                    1));
    }
    for (size_t i = 0; i < solver->active_joints.count; i++)
        assemble_joint(solver, &solver->joints.items[solver->active_joints.items[i]]);
    for (size_t i = 0; i < solver->contact_pairs.count; i++)
        add_closed_points(solver, pair_at(solver, solver->contact_pairs.items[i]));
    assemble_solve(solver, SOLVE_END);
    warm_start_store_points(solver, SOLVE_END, solver->step);
    for (size_t i = 0; i < solver->active_joints.count; i++) {
        JointSim *joint = &solver->joints.items[solver->active_joints.items[i]];
        for (int k = 0; k < JOINT_ROWS; k++)
            joint->forces[SOLVE_END][k] = vec3_scale(joint->rows[k].impulse, 1 / solver->step);
    }
}
