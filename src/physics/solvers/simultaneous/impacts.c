// Impacts: when they fall, their restitution, and their record.
#include "physics/solvers/simultaneous/simultaneous.h"

// An impact is due when its gap is under this many slops.
#define ARRIVED_SLOPS 1e-3

// Above this restitution an impact is solved finely, since little loss is there to hide an error.
#define LIVELY 0.9

// Halvings in the search for the most restitution that adds no energy, in a small problem.
enum { MAX_HALVINGS = 7, FEW_ROWS = 64 };

// When a gap closes under a steady acceleration, unless it does so too gently to count.
static double closing_time(double gap, double speed, double acceleration, double resting_speed) {
    double square = speed * speed - 2 * acceleration * gap;
    if (square <= resting_speed * resting_speed || (speed >= 0 && acceleration >= 0))
        return INFINITY;
    return speed < 0 ? 2 * gap / (sqrt(square) - speed) : (sqrt(square) + speed) / -acceleration;
}

double blows_next_time(const Simultaneous *solver) {
    double soonest = INFINITY;
    FOR_EACH_LINK(link, solver) {
        double resting_speed = link_resting_speed(solver, link);
        double acceleration = vec3_dot(
            vec3_sub(solver->members[link->b].acceleration, solver->members[link->a].acceleration),
            link->normal);
        FOR_EACH_TOUCH(touch, solver, link) {
            if (!touch->lasting)
                soonest = scalar_min(soonest, closing_time(scalar_max(touch->gap, 0),
                                                           link_parting_speed(solver, link, touch),
                                                           acceleration, resting_speed));
        }
    }
    return soonest;
}

// Newton's rule, u' >= -e u, holds at every touch that is not at rest, even one that is opening.
// That is what makes an elastic impact at several points keep its energy (Moreau, 1988).
static bool find_rebounds(Simultaneous *solver) {
    bool any = false;
    for (size_t i = 0; i < solver->sources.count; i++) {
        Source *source = &solver->sources.items[i];
        if (source->touch->lasting)
            continue;
        source->speed = link_parting_speed(solver, source->link, source->touch);
        double rebound = -source->link->grip.restitution * source->speed;
        if (fabs(rebound) > link_resting_speed(solver, source->link))
            source->rebound = rebound;
        any |= source->rebound > 0;
    }
    return any;
}

static double solve_with_share(Simultaneous *solver, double share) {
    bool lively = false;
    for (size_t i = 0; i < solver->sources.count; i++) {
        const Source *source = &solver->sources.items[i];
        solver->problem.rows.items[source->row].least_speed = share * source->rebound;
        lively |= share * source->rebound > LIVELY * fabs(source->speed);
    }
    return assembly_solve(solver, lively);
}

// The impulses' work is each one times the mean of its velocities before and after.
static bool adds_energy(const Simultaneous *solver) {
    const Problem *problem = &solver->problem;
    const Twist still = {0};
    double work = 0, scale = 0;
    for (size_t i = 0; i < problem->rows.count; i++) {
        const Row *row = &problem->rows.items[i];
        const Twist *a =
            row->a ? &body_of(solver, solver->group.items[row->a - 1])->motion : &still;
        const Twist *b =
            row->b ? &body_of(solver, solver->group.items[row->b - 1])->motion : &still;
        double before = vec3_dot(row->impulse, row_velocity_from(row, a, b));
        work += before + vec3_dot(row->impulse, row_velocity(row, problem->bodies.items));
        scale += fabs(before);
    }
    return work > 1e-7 * scale;
}

static void forget_impulses(Problem *problem) {
    for (size_t i = 0; i < problem->rows.count; i++)
        problem->rows.items[i].impulse = vec3_all(0);
}

// With friction, or with unequal restitutions, Newton's rule can add energy, and jammed bodies
// cannot obey it at all. Then every rebound is scaled down alike. With none, neither can happen.
static double solve_without_gain(Simultaneous *solver) {
    int halvings = solver->problem.rows.count <= FEW_ROWS ? MAX_HALVINGS : 1;
    double safe = 0, unsafe = 1, share = 1;
    for (int i = 0; i <= halvings; i++) {
        bool solved = solve_with_share(solver, share) == 0;
        if (solved && !adds_energy(solver)) {
            if (i == 0 || i == halvings)
                return 0;
            safe = share;
        } else {
            unsafe = share;
        }
        if (!solved)
            forget_impulses(&solver->problem);
        share = (safe + unsafe) / 2;
    }
    double shortfall = solve_with_share(solver, safe);
    return safe > 0 && (shortfall > 0 || adds_energy(solver)) ? solve_with_share(solver, 0)
                                                              : shortfall;
}

// A link's sources lie together, from `first` to `end`. They make one impact, at their centre of
// pressure. Returns whether any was a blow.
static bool note_impact(Simultaneous *solver, const Source *first, const Source *end) {
    Link *link = first->link;
    Impact impact = {.time = solver->time, .a = link->a, .b = link->b, .normal = link->normal};
    for (const Source *source = first; source < end; source++) {
        double impulse = row_load(&solver->problem.rows.items[source->row]);
        impact.impulse += impulse;
        impact.position = vec3_add_scaled(impact.position, source->touch->position, impulse);
        impact.speed = scalar_max(impact.speed, -source->speed);
    }
    if (impact.impulse == 0)
        return false;
    impact.position = vec3_scale(impact.position, 1 / impact.impulse);
    bool blow = impact.speed > link_resting_speed(solver, link);
    if (blow && !link->met)
        world_note_impact(solver->world, impact);
    link->met = true;
    return blow;
}

bool blows_solve(Simultaneous *solver) {
    assembly_report(solver, find_rebounds(solver) ? solve_without_gain(solver)
                                                  : solve_with_share(solver, 0));
    bool any = false;
    const Source *end = solver->sources.items + solver->sources.count;
    for (const Source *first = solver->sources.items, *next = first; first < end; first = next) {
        while (next < end && next->link == first->link)
            next++;
        any |= note_impact(solver, first, next);
    }
    for (size_t i = 0; any && i < solver->group.count; i++) {
        uint32_t id = solver->group.items[i];
        const RigidBody *body = body_of(solver, id);
        const ProblemBody *solved = &solver->problem.bodies.items[i + 1];
        Twist before = solver->members[id].held ? body->motion : solved->free;
        world_note_bounce(solver->world,
                          (Bounce){id, solver->time, body->collider.pose, before, solved->motion});
    }
    return any;
}

static bool is_impact_due(const Simultaneous *solver) {
    FOR_EACH_LINK(link, solver) {
        FOR_EACH_TOUCH(touch, solver, link) {
            if (!touch->lasting && touch->gap <= ARRIVED_SLOPS * link->slop &&
                link_parting_speed(solver, link, touch) < -link_resting_speed(solver, link))
                return true;
        }
    }
    return false;
}

bool blows_strike(Simultaneous *solver) {
    if (!is_impact_due(solver))
        return false;
    assembly_begin(solver, 0);
    FOR_EACH_LINK(link, solver) {
        FOR_EACH_TOUCH(touch, solver, link) {
            if (touch->lasting || touch->gap <= link->slop)
                assembly_add(solver, link, touch, (Load){0}, 0);
        }
    }
    blows_solve(solver);
    for (size_t i = 0; i < solver->group.count; i++)
        body_of(solver, solver->group.items[i])->motion =
            solver->problem.bodies.items[i + 1].motion;
    return true;
}
