// Impacts: time of impact, Newton restitution that adds no energy, and their events.
#include "physics/solvers/simultaneous/simultaneous.h"

// An impact is due when its gap is under this many slops.
#define TOI_TOLERANCE 1e-3

// Above this restitution an impact is solved finely, since little loss is there to hide an error.
#define FINE_RESTITUTION 0.9

// Bisections in the search for the most restitution that adds no energy, in a small problem.
enum { MAX_BISECTIONS = 7, FEW_ROWS = 64 };

// When a gap closes under a steady acceleration, unless it does so too gently to count.
static double closing_time(double gap, double speed, double acceleration,
                           double level_set_resting_speed) {
    double discriminant = speed * speed - 2 * acceleration * gap;
    if (discriminant <= level_set_resting_speed * level_set_resting_speed ||
        (speed >= 0 && acceleration >= 0))
        return INFINITY;
    return speed < 0 ? 2 * gap / (sqrt(discriminant) - speed)
                     : (sqrt(discriminant) + speed) / -acceleration;
}

double impacts_next_time(const Simultaneous *solver) {
    double earliest = INFINITY;
    FOR_EACH_CONTACT(contact, solver) {
        double level_set_resting_speed = contact_resting_speed(solver, contact);
        double acceleration = vec3_dot(
            vec3_sub(solver->sims[contact->b].acceleration, solver->sims[contact->a].acceleration),
            contact->normal);
        FOR_EACH_POINT(point, solver, contact) {
            if (!point->persistent)
                earliest =
                    scalar_min(earliest, closing_time(scalar_max(point->gap, 0),
                                                      contact_normal_speed(solver, contact, point),
                                                      acceleration, level_set_resting_speed));
        }
    }
    return earliest;
}

// Newton's law, u' >= -e u, holds at every point that is not at rest, even one that is opening.
// That is what makes an elastic impact at several points conserve energy (Moreau, 1988).
static bool set_restitution_speeds(Simultaneous *solver) {
    bool any = false;
    for (size_t i = 0; i < solver->sources.count; i++) {
        RowSource *source = &solver->sources.items[i];
        if (source->point->persistent)
            continue;
        source->speed = contact_normal_speed(solver, source->contact, source->point);
        double restitution_speed = -source->contact->material.restitution * source->speed;
        if (fabs(restitution_speed) > contact_resting_speed(solver, source->contact))
            source->restitution_speed = restitution_speed;
        any |= source->restitution_speed > 0;
    }
    return any;
}

static double solve_with_fraction(Simultaneous *solver, double fraction) {
    bool fine = false;
    for (size_t i = 0; i < solver->sources.count; i++) {
        const RowSource *source = &solver->sources.items[i];
        solver->problem.rows.items[source->row].target_speed = fraction * source->restitution_speed;
        fine |= fraction * source->restitution_speed > FINE_RESTITUTION * fabs(source->speed);
    }
    return assembly_solve(solver, fine);
}

// The impulses' work is each one times the mean of its velocities before and after.
static bool adds_energy(const Simultaneous *solver) {
    const ConstraintProblem *problem = &solver->problem;
    const Twist still = {0};
    double work = 0, scale = 0;
    for (size_t i = 0; i < problem->rows.count; i++) {
        const ConstraintRow *row = &problem->rows.items[i];
        const Twist *a =
            row->a ? &body_at(solver, solver->island.items[row->a - 1])->motion : &still;
        const Twist *b =
            row->b ? &body_at(solver, solver->island.items[row->b - 1])->motion : &still;
        double before = vec3_dot(row->impulse, row_velocity_from(row, a, b));
        work += before + vec3_dot(row->impulse, row_velocity(row, problem->bodies.items));
        scale += fabs(before);
    }
    return work > 1e-7 * scale;
}

static void clear_impulses(ConstraintProblem *problem) {
    for (size_t i = 0; i < problem->rows.count; i++)
        problem->rows.items[i].impulse = vec3_splat(0);
}

// With friction, or with unequal restitutions, Newton's law can add energy, and jammed bodies
// cannot obey it at all. Then all restitution is scaled down alike. With none, neither can happen.
static double solve_without_gain(Simultaneous *solver) {
    int bisections = solver->problem.rows.count <= FEW_ROWS ? MAX_BISECTIONS : 1;
    double safe = 0, unsafe = 1, fraction = 1;
    for (int i = 0; i <= bisections; i++) {
        bool solved = solve_with_fraction(solver, fraction) == 0;
        if (solved && !adds_energy(solver)) {
            if (i == 0 || i == bisections)
                return 0;
            safe = fraction;
        } else {
            unsafe = fraction;
        }
        if (!solved)
            clear_impulses(&solver->problem);
        fraction = (safe + unsafe) / 2;
    }
    double residual = solve_with_fraction(solver, safe);
    return safe > 0 && (residual > 0 || adds_energy(solver)) ? solve_with_fraction(solver, 0)
                                                             : residual;
}

// A contact's sources lie together, from `first` to `end`. They make one impact, at their centre of
// pressure. Returns whether it was faster than rest.
static bool record_impact(Simultaneous *solver, const RowSource *first, const RowSource *end) {
    SimultaneousContact *contact = first->contact;
    Impact impact = {
        .time = solver->time, .a = contact->a, .b = contact->b, .normal = contact->normal};
    for (const RowSource *source = first; source < end; source++) {
        double impulse = row_load(&solver->problem.rows.items[source->row]);
        impact.impulse += impulse;
        impact.position = vec3_add_scaled(impact.position, source->point->position, impulse);
        impact.speed = scalar_max(impact.speed, -source->speed);
    }
    if (impact.impulse == 0)
        return false;
    impact.position = vec3_scale(impact.position, 1 / impact.impulse);
    bool is_impact = impact.speed > contact_resting_speed(solver, contact);
    if (is_impact && !contact->touching)
        world_record_impact(solver->world, impact);
    contact->touching = true;
    return is_impact;
}

bool impacts_solve(Simultaneous *solver) {
    assembly_report(solver, set_restitution_speeds(solver) ? solve_without_gain(solver)
                                                           : solve_with_fraction(solver, 0));
    bool any = false;
    const RowSource *end = solver->sources.items + solver->sources.count;
    for (const RowSource *first = solver->sources.items, *next = first; first < end; first = next) {
        while (next < end && next->contact == first->contact)
            next++;
        any |= record_impact(solver, first, next);
    }
    for (size_t i = 0; any && i < solver->island.count; i++) {
        uint32_t id = solver->island.items[i];
        const RigidBody *body = body_at(solver, id);
        const ProblemBody *solved = &solver->problem.bodies.items[i + 1];
        Twist before = solver->sims[id].supported ? body->motion : solved->unconstrained;
        world_record_bounce(
            solver->world, (Bounce){id, solver->time, body->collider.pose, before, solved->motion});
    }
    return any;
}

static bool is_impact_due(const Simultaneous *solver) {
    FOR_EACH_CONTACT(contact, solver) {
        FOR_EACH_POINT(point, solver, contact) {
            if (!point->persistent && point->gap <= TOI_TOLERANCE * contact->slop &&
                contact_normal_speed(solver, contact, point) <
                    -contact_resting_speed(solver, contact))
                return true;
        }
    }
    return false;
}

bool impacts_resolve_due(Simultaneous *solver) {
    if (!is_impact_due(solver))
        return false;
    assembly_begin(solver, 0);
    FOR_EACH_CONTACT(contact, solver) {
        FOR_EACH_POINT(point, solver, contact) {
            if (point->persistent || point->gap <= contact->slop)
                assembly_add(solver, contact, point, (CachedForce){0}, 0);
        }
    }
    impacts_solve(solver);
    for (size_t i = 0; i < solver->island.count; i++)
        body_at(solver, solver->island.items[i])->motion =
            solver->problem.bodies.items[i + 1].motion;
    return true;
}
