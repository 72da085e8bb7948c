// Impacts with restitution, one pair at a time, so that an impulse passes along a row of balls.
// Each pair is solved with whatever is joined to it, since a ball on a string or a door on its
// hinges does not respond as a free body would.
#include "physics/solvers/coupled/joints.h"

// In a step; what is left then is persistent contact. An impact on many joined bodies counts as
// several.
enum { MAX_IMPACTS_PER_PAIR = 24, BODIES_PER_IMPACT = 3 };

// Among this many bodies, no step is cut short for an impact: it is taken early instead. With
// fewer, it may be early by this fraction of a step.
#define MANY_BODIES 200
#define MIN_IMPACT_WINDOW (1.0 / 256)

// Things that rattle would cut every step. So each cut widens the window by this factor, which
// decays again within a few whole steps.
#define WINDOW_GROWTH 1.5
#define WINDOW_DECAY 0.7

static double approach_speed(const Coupled *solver, const Pair *pair, const CoupledPoint *point) {
    return vec3_dot(point->normal,
                    vec3_sub(twist_velocity_at(body_at(solver, pair->a)->motion, point->arms[0]),
                             twist_velocity_at(body_at(solver, pair->b)->motion, point->arms[1])));
}

// From now; infinite if it will not bounce. A slower approach is only settling.
static double point_time_of_impact(const Coupled *solver, const Pair *pair,
                                   const CoupledPoint *point) {
    if (point->material.restitution == 0)
        return INFINITY;
    const RigidBody *a = body_at(solver, pair->a), *b = body_at(solver, pair->b);
    double approach = approach_speed(solver, pair, point);
    double noise = 1e-8 * (vec3_length(a->motion.velocity) + vec3_length(b->motion.velocity) +
                           pair_slop(a, b) / solver->nominal_step);
    double acceleration =
        vec3_dot(point->normal, vec3_sub(solver->sims[pair->a].acceleration.velocity,
                                         solver->sims[pair->b].acceleration.velocity));
    // An impact that gravity plays no part in is real however slow.
    double weight = fabs(vec3_dot(point->normal, solver->world->physics->gravity)) +
                    1e-2 * solver->world->gravity;
    double discriminant = approach * approach + 2 * acceleration * scalar_max(point->gap, 0);
    if (approach <= noise + 2 * scalar_max(weight, acceleration) * solver->nominal_step ||
        discriminant <= 0)
        return INFINITY;
    return 2 * scalar_max(point->gap, 0) / (approach + sqrt(discriminant));
}

static void assemble_joined(Coupled *solver, uint32_t first) {
    if (!solver->sims[first].awake || solver->sims[first].slot)
        return;
    size_t next = solver->members.count;
    assemble_body(solver, first, body_at(solver, first)->motion);
    for (; next < solver->members.count; next++) {
        FOR_EACH_JOINT_OF(index, solver, solver->members.items[next]) {
            JointSim *joint = &solver->joints.items[*index];
            if (!joint_is_intact(joint) || joint->visit_stamp == solver->visit_stamp ||
                joint->attachments[END_BODY].count || joint->attachments[END_BASE].count)
                continue;
            joint->visit_stamp = solver->visit_stamp;
            for (const uint32_t *id = joint->def->ids; id < joint->def->ids + JOINT_ENDS; id++)
                if (is_awake(solver, *id) && !solver->sims[*id].slot)
                    assemble_body(solver, *id, body_at(solver, *id)->motion);
            joint_prepare_rows(solver, joint, SOLVE_IMPACT);
            assemble_joint(solver, joint);
            ARRAY_PUSH(solver->queue, *index);
        }
    }
}

// The impulses' work is what the kinetic energy gains, J.
static double work_done(const ConstraintProblem *problem) {
    double work = 0;
    const ProblemBody *bodies = problem->bodies.items;
    for (const ConstraintRow *row = problem->rows.items;
         row < problem->rows.items + problem->rows.count; row++)
        work += vec3_dot(
            row->impulse,
            vec3_add(row_velocity_from(row, &bodies[row->a].unconstrained,
                                       &bodies[row->b].unconstrained),
                     row_velocity_from(row, &bodies[row->a].motion, &bodies[row->b].motion)));
    return work / 2;
}

// Newton restitution can add energy, with friction or at several points. It is then reduced.
static void solve_impact(Coupled *solver, size_t first_row, Impact *impact) {
    ConstraintProblem *problem = &solver->problem;
    for (int tries = 0; tries < 12; tries++) {
        assemble_solve(solver, SOLVE_IMPACT);
        impact->impulse = 0;
        for (const ConstraintRow *row = problem->rows.items + first_row;
             row < problem->rows.items + problem->rows.count; row++)
            impact->impulse += row->is_angular ? 0 : row_load(row);
        if (work_done(problem) <= 1e-7 * impact->impulse * impact->speed)
            break;
        for (size_t i = first_row; i < problem->rows.count; i++)
            problem->rows.items[i].target_speed *= 1 - (tries + 1.0) * (tries + 1.0) / 121;
    }
}

static void resolve_impact(Coupled *solver, const Pair *pair, double window) {
    CoupledContact *contact = pair_contact(pair);
    assemble_begin(solver);
    solver->visit_stamp++;
    solver->queue.count = 0;
    assemble_joined(solver, pair->a);
    assemble_joined(solver, pair->b);
    size_t first_row = solver->problem.rows.count;
    Impact impact = {solver->time, pair->a, pair->b};
    double slop = pair_slop(body_at(solver, pair->a), body_at(solver, pair->b));
    for (CoupledPoint *point = contact->points; point < contact->points + contact->count; point++) {
        bool is_due = point_time_of_impact(solver, pair, point) <= window;
        double approach = is_due ? approach_speed(solver, pair, point) : 0;
        if (is_due || point->gap <= slop)
            assemble_point(solver, pair, point, point->material.restitution * approach,
                           vec3_splat(0), vec3_splat(0));
        if (approach > impact.speed)
            impact =
                (Impact){solver->time, pair->a, pair->b, point->position, point->normal, approach};
    }
    solve_impact(solver, first_row, &impact);
    for (size_t i = 0; i < solver->members.count; i++) {
        uint32_t id = solver->members.items[i];
        RigidBody *body = body_at(solver, id);
        Twist after = solver->problem.bodies.items[solver->sims[id].slot].motion;
        world_record_bounce(solver->world,
                            (Bounce){id, solver->time, body->collider.pose, body->motion, after});
        body->motion = after;
    }
    for (size_t i = 0; i < solver->queue.count; i++)
        joint_update_load(solver, &solver->joints.items[solver->queue.items[i]], 0);
    if (!contact->touching)
        world_record_impact(solver->world, impact);
    contact->impact_count += 1 + (int)(solver->members.count / BODIES_PER_IMPACT);
}

static double pair_time_of_impact(const Coupled *solver, const Pair *pair) {
    const CoupledContact *contact = pair_contact(pair);
    double earliest = INFINITY;
    for (size_t i = 0; i < contact->count && contact->impact_count < MAX_IMPACTS_PER_PAIR; i++)
        earliest = scalar_min(earliest, point_time_of_impact(solver, pair, &contact->points[i]));
    return earliest;
}

static void stop_at_next_impact(Coupled *solver, double earliest) {
    solver->step = scalar_min(solver->step, earliest);
    for (size_t i = 0; i < solver->contact_pairs.count; i++) {
        const Pair *pair = pair_at(solver, solver->contact_pairs.items[i]);
        CoupledContact *contact = pair_contact(pair);
        for (CoupledPoint *point = contact->points; point < contact->points + contact->count;
             point++) {
            double time = point_time_of_impact(solver, pair, point);
            point->impact_pending = time >= solver->step && !isinf(time);
        }
    }
}

bool coupled_resolve_impacts(Coupled *solver) {
    solver->impact_window = scalar_max(solver->impact_window, MIN_IMPACT_WINDOW);
    double fullness = scalar_min((double)solver->awake.count / MANY_BODIES, 1);
    double window = solver->nominal_step * scalar_max(fullness * fullness, solver->impact_window),
           earliest = INFINITY;
    bool any = false;
    for (bool again = true; again; any |= again) {
        again = false;
        earliest = INFINITY;
        for (size_t i = 0; i < solver->contact_pairs.count; i++) {
            const Pair *pair = pair_at(solver, solver->contact_pairs.items[i]);
            double time = pair_time_of_impact(solver, pair);
            if (time <= window)
                resolve_impact(solver, pair, window);
            again |= time <= window;
            earliest = scalar_min(earliest, time);
        }
    }
    if (!any)
        solver->impact_window = scalar_min(
            solver->impact_window * (earliest < solver->step ? WINDOW_GROWTH : WINDOW_DECAY), 1);
    stop_at_next_impact(solver, earliest);
    if (any)
        joints_list_active(solver);
    return any;
}
