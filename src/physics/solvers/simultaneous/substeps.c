// Takes an island through a step, in substeps that end at its times of impact.
#include "physics/solvers/simultaneous/simultaneous.h"

// An island of up to this many bodies stops at each impact, up to so many times in a step.
enum { SMALL_ISLAND = 32, MAX_SUBSTEPS = 64 };

// Penetration shrinks by this fraction in a step, and by no more than this many sizes.
#define BAUMGARTE 0.5
#define MAX_CORRECTION 0.02
enum { POSITION_ITERATIONS = 16 };

static bool is_loaded(const SimultaneousPoint *point, SubstepSolve solve) {
    return !vec3_is_zero(point->cached[solve].force);
}

static void mark_persistent_points(Simultaneous *solver) {
    FOR_EACH_CONTACT(contact, solver) {
        double level_set_resting_speed = contact_resting_speed(solver, contact);
        FOR_EACH_POINT(point, solver, contact) {
            if (!point->persistent && point->gap > contact->slop)
                continue;
            double speed = contact_normal_speed(solver, contact, point);
            point->persistent =
                (point->persistent ? speed : fabs(speed)) <= level_set_resting_speed;
            contact->touching |= point->persistent;
        }
    }
}

static void integrate_body(Simultaneous *solver, RigidBody *body, Twist mean, double substep) {
    Pose *pose = &body->collider.pose;
    Quat old = pose->orientation;
    pose->position = vec3_add_scaled(pose->position, mean.velocity, substep);
    rigid_body_integrate_rotation(body, substep, &pose->orientation, &mean.spin);
    body->motion.spin = rigid_body_transport_spin(body, body->motion.spin, old, pose->orientation);
    world_clamp_to_bounds(solver->world, body);
}

static void integrate_island(Simultaneous *solver, double substep) {
    for (size_t i = 0; i < solver->island.count; i++)
        integrate_body(solver, body_at(solver, solver->island.items[i]),
                       solver->problem.bodies.items[i + 1].motion, substep);
    contacts_update(solver);
}

// Finds the mean velocities over the substep, with which a gap may close but no more, and moves the
// bodies by them. Under steady forces, these are the velocities half way through.
static void solve_mean(Simultaneous *solver, double substep) {
    assembly_begin(solver, substep / 2);
    FOR_EACH_CONTACT(contact, solver) {
        FOR_EACH_POINT(point, solver, contact) {
            uint32_t row =
                assembly_add(solver, contact, point, point->cached[SUBSTEP_MEAN], substep / 2)->row;
            // Gaps that are only rounding would make a flat face stand on three corners.
            double gap = point->gap > 1e-4 * contact->slop ? point->gap : 0;
            solver->problem.rows.items[row].target_speed = -gap / substep;
        }
    }
    assembly_report(solver, assembly_solve(solver, false));
    for (size_t i = 0; i < solver->sources.count; i++) {
        const RowSource *source = &solver->sources.items[i];
        source->point->cached[SUBSTEP_MEAN] = assembly_force(solver, source, substep / 2);
    }
    solver->time += substep;
    integrate_island(solver, substep);
}

// Whether a point that was not persistent has closed too gently to be an impact.
static bool has_settled(const Simultaneous *solver, const SimultaneousContact *contact,
                        const SimultaneousPoint *point, double substep) {
    Vec3 acceleration =
        vec3_sub(solver->sims[contact->b].acceleration, solver->sims[contact->a].acceleration);
    double speed = contact_normal_speed(solver, contact, point) +
                   substep * vec3_dot(acceleration, contact->normal);
    return fabs(speed) <= contact_resting_speed(solver, contact);
}

static void store_solution(Simultaneous *solver, double substep, bool had_impact) {
    for (size_t i = 0; i < solver->island.count; i++)
        solver->sims[solver->island.items[i]].supported = false;
    for (size_t i = 0; i < solver->sources.count; i++) {
        const RowSource *source = &solver->sources.items[i];
        SimultaneousPoint *point = source->point;
        point->cached[SUBSTEP_END] = assembly_force(solver, source, substep);
        point->persistent = is_loaded(point, SUBSTEP_END) && source->restitution_speed == 0;
        if (source->restitution_speed != 0)
            point->cached[SUBSTEP_MEAN] = point->cached[SUBSTEP_END] = (CachedForce){0};
        solver->sims[source->contact->a].supported |=
            point->persistent && solver->sims[source->contact->a].slot;
        solver->sims[source->contact->b].supported |=
            point->persistent && solver->sims[source->contact->b].slot;
    }
    for (size_t i = 0; i < solver->island.count; i++) {
        RigidBody *body = body_at(solver, solver->island.items[i]);
        SimultaneousBody *sim = &solver->sims[solver->island.items[i]];
        Twist end = solver->problem.bodies.items[i + 1].motion;
        Vec3 change = had_impact ? vec3_splat(0) : vec3_sub(end.velocity, body->motion.velocity);
        sim->acceleration =
            sim->supported ? vec3_scale(change, 1 / substep) : solver->world->physics->gravity;
        body->motion = end;
    }
}

// Finds the velocities at the end of the substep, from the points that are closed by then.
static void solve_end(Simultaneous *solver, double substep, bool takes_impacts) {
    assembly_begin(solver, substep);
    FOR_EACH_CONTACT(contact, solver) {
        FOR_EACH_POINT(point, solver, contact) {
            bool closed = point->gap <= contact->slop || is_loaded(point, SUBSTEP_MEAN);
            if (closed && (point->persistent || takes_impacts ||
                           has_settled(solver, contact, point, substep))) {
                point->persistent |= !takes_impacts;
                assembly_add(solver, contact, point, point->cached[SUBSTEP_END], substep);
            } else {
                point->persistent = false;
                point->cached[SUBSTEP_MEAN] = point->cached[SUBSTEP_END] = (CachedForce){0};
            }
        }
    }
    store_solution(solver, substep, impacts_solve(solver));
}

static bool has_overlap(const Simultaneous *solver) {
    FOR_EACH_CONTACT(contact, solver) {
        FOR_EACH_POINT(point, solver, contact) {
            if (point->gap < -contact->slop)
                return true;
        }
    }
    return false;
}

// A few iterations would leave a light body squeezed into whatever lies behind it. So position
// correction takes the fourth root of each mass, which still moves the lighter body further.
static void prepare_position_body(ProblemBody *body) {
    double factor = sqrt(sqrt(body->inverse_mass)) / body->inverse_mass;
    body->unconstrained = (Twist){0};
    body->inverse_mass *= factor;
    for (int k = 0; k < 3; k++)
        body->inverse_inertia.column[k] = vec3_scale(body->inverse_inertia.column[k], factor);
}

// Position correction: shifts overlapping bodies apart, and leaves their velocities alone. There
// may be no space to separate them, so this is not solved to any tolerance.
static void solve_positions(Simultaneous *solver) {
    ConstraintProblem *problem = &solver->problem;
    assembly_begin(solver, 0);
    for (size_t i = 1; i < problem->bodies.count; i++)
        prepare_position_body(&problem->bodies.items[i]);
    FOR_EACH_CONTACT(contact, solver) {
        double max_correction =
            MAX_CORRECTION * moving_size(body_at(solver, contact->a), body_at(solver, contact->b));
        FOR_EACH_POINT(point, solver, contact) {
            uint32_t row = assembly_add(solver, contact, point, (CachedForce){0}, 0)->row;
            double shift =
                point->gap > 0 ? -point->gap : scalar_min(-BAUMGARTE * point->gap, max_correction);
            problem->rows.items[row].target_speed = shift / solver->step;
        }
    }
    for (size_t i = 0; i < problem->rows.count; i++)
        problem->rows.items[i].friction = problem->rows.items[i].spin_friction = 0;
    problem_prepare(problem);
    pgs_relax(&solver->island_solver.workspace.pgs, problem, POSITION_ITERATIONS);
    integrate_island(solver, solver->step);
}

static void integrate_free_body(Simultaneous *solver, uint32_t id) {
    RigidBody *body = body_at(solver, id);
    Vec3 gravity = solver->world->physics->gravity;
    Twist mean = body->motion;
    mean.velocity = vec3_add_scaled(mean.velocity, gravity, solver->step / 2);
    integrate_body(solver, body, mean, solver->step);
    body->motion.velocity = vec3_add_scaled(body->motion.velocity, gravity, solver->step);
    solver->sims[id].acceleration = gravity;
    solver->sims[id].supported = false;
}

void substeps_advance_island(Simultaneous *solver) {
    if (solver->first_contact == solver->current.contacts.count) {
        integrate_free_body(solver, solver->island.items[0]);
        return;
    }
    int substeps_left = solver->island.count <= SMALL_ISLAND ? MAX_SUBSTEPS : 0;
    for (double remaining = solver->step;; substeps_left--) {
        mark_persistent_points(solver);
        if (substeps_left > 0 && impacts_resolve_due(solver))
            continue;
        if (remaining == 0)
            break;
        double substep =
            substeps_left > 0 ? scalar_min(impacts_next_time(solver), remaining) : remaining;
        // A sliver of time would magnify rounding in the gaps.
        substep = substep > remaining - 1e-9 * solver->step
                      ? remaining
                      : scalar_max(substep, 1e-9 * solver->step);
        solve_mean(solver, substep);
        solve_end(solver, substep, substeps_left <= 0);
        remaining -= substep;
    }
    if (has_overlap(solver))
        solve_positions(solver);
}
