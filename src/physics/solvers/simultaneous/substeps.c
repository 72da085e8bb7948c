// Takes a group through a step, in spans that end at its impacts.
#include "physics/solvers/simultaneous/simultaneous.h"

// A group of up to this many bodies stops at each impact, up to so many times in a step.
enum { SMALL_GROUP = 32, MAX_STOPS = 64 };

// Overlaps shrink by this share in a step, and by no more than this many sizes.
#define EASING_SHARE 0.5
#define MAX_EASING 0.02
enum { EASING_SWEEPS = 16 };

static bool bears(const Touch *touch, Stage stage) {
    return !vec3_is_zero(touch->loads[stage].force);
}

static void mark_lasting_touches(Simultaneous *solver) {
    FOR_EACH_LINK(link, solver) {
        double resting_speed = link_resting_speed(solver, link);
        FOR_EACH_TOUCH(touch, solver, link) {
            if (!touch->lasting && touch->gap > link->slop)
                continue;
            double speed = link_parting_speed(solver, link, touch);
            touch->lasting = (touch->lasting ? speed : fabs(speed)) <= resting_speed;
            link->met |= touch->lasting;
        }
    }
}

static void move_body(Simultaneous *solver, RigidBody *body, Twist mean, double span) {
    Pose *pose = &body->collider.pose;
    Quat old = pose->orientation;
    pose->position = vec3_add_scaled(pose->position, mean.velocity, span);
    rigid_body_tumble(body, span, &pose->orientation, &mean.spin);
    body->motion.spin = rigid_body_carry_spin(body, body->motion.spin, old, pose->orientation);
    world_confine(solver->world, body);
}

static void move_as_solved(Simultaneous *solver, double span) {
    for (size_t i = 0; i < solver->group.count; i++)
        move_body(solver, body_of(solver, solver->group.items[i]),
                  solver->problem.bodies.items[i + 1].motion, span);
    links_refresh(solver);
}

// Finds the mean velocities over the span, with which a gap may close but no more, and moves the
// bodies by them. Under steady forces, these are the velocities half way through.
static void move(Simultaneous *solver, double span) {
    assembly_begin(solver, span / 2);
    FOR_EACH_LINK(link, solver) {
        FOR_EACH_TOUCH(touch, solver, link) {
            uint32_t row =
                assembly_add(solver, link, touch, touch->loads[STAGE_MOVE], span / 2)->row;
            // Gaps that are only rounding would make a flat face stand on three corners.
            double gap = touch->gap > 1e-4 * link->slop ? touch->gap : 0;
            solver->problem.rows.items[row].least_speed = -gap / span;
        }
    }
    assembly_report(solver, assembly_solve(solver, false));
    for (size_t i = 0; i < solver->sources.count; i++) {
        const Source *source = &solver->sources.items[i];
        source->touch->loads[STAGE_MOVE] = assembly_load(solver, source, span / 2);
    }
    solver->time += span;
    move_as_solved(solver, span);
}

// Whether a touch that was not lasting has closed too gently to be an impact.
static bool has_settled(const Simultaneous *solver, const Link *link, const Touch *touch,
                        double span) {
    Vec3 acceleration =
        vec3_sub(solver->members[link->b].acceleration, solver->members[link->a].acceleration);
    double speed =
        link_parting_speed(solver, link, touch) + span * vec3_dot(acceleration, link->normal);
    return fabs(speed) <= link_resting_speed(solver, link);
}

static void keep_solution(Simultaneous *solver, double span, bool struck) {
    for (size_t i = 0; i < solver->group.count; i++)
        solver->members[solver->group.items[i]].held = false;
    for (size_t i = 0; i < solver->sources.count; i++) {
        const Source *source = &solver->sources.items[i];
        Touch *touch = source->touch;
        touch->loads[STAGE_END] = assembly_load(solver, source, span);
        touch->lasting = bears(touch, STAGE_END) && source->rebound == 0;
        if (source->rebound != 0)
            touch->loads[STAGE_MOVE] = touch->loads[STAGE_END] = (Load){0};
        solver->members[source->link->a].held |=
            touch->lasting && solver->members[source->link->a].place;
        solver->members[source->link->b].held |=
            touch->lasting && solver->members[source->link->b].place;
    }
    for (size_t i = 0; i < solver->group.count; i++) {
        RigidBody *body = body_of(solver, solver->group.items[i]);
        Member *member = &solver->members[solver->group.items[i]];
        Twist end = solver->problem.bodies.items[i + 1].motion;
        Vec3 change = struck ? vec3_all(0) : vec3_sub(end.velocity, body->motion.velocity);
        member->acceleration =
            member->held ? vec3_scale(change, 1 / span) : solver->world->physics->gravity;
        body->motion = end;
    }
}

// Finds the velocities at the end of the span, from the touches that are closed by then.
static void finish(Simultaneous *solver, double span, bool takes_impacts) {
    assembly_begin(solver, span);
    FOR_EACH_LINK(link, solver) {
        FOR_EACH_TOUCH(touch, solver, link) {
            bool closed = touch->gap <= link->slop || bears(touch, STAGE_MOVE);
            if (closed &&
                (touch->lasting || takes_impacts || has_settled(solver, link, touch, span))) {
                touch->lasting |= !takes_impacts;
                assembly_add(solver, link, touch, touch->loads[STAGE_END], span);
            } else {
                touch->lasting = false;
                touch->loads[STAGE_MOVE] = touch->loads[STAGE_END] = (Load){0};
            }
        }
    }
    keep_solution(solver, span, blows_solve(solver));
}

static bool has_overlap(const Simultaneous *solver) {
    FOR_EACH_LINK(link, solver) {
        FOR_EACH_TOUCH(touch, solver, link) {
            if (touch->gap < -link->slop)
                return true;
        }
    }
    return false;
}

// A few sweeps would leave a light body squeezed into whatever lies behind it. So easing takes the
// fourth root of each mass, which still moves the lighter body further.
static void ready_for_easing(ProblemBody *body) {
    double factor = sqrt(sqrt(body->inverse_mass)) / body->inverse_mass;
    body->free = (Twist){0};
    body->inverse_mass *= factor;
    for (int k = 0; k < 3; k++)
        body->inverse_inertia.column[k] = vec3_scale(body->inverse_inertia.column[k], factor);
}

// Shifts overlapping bodies apart, and leaves their velocities alone. There may be no room to part
// them, so this is not solved to any tolerance.
static void ease_overlaps(Simultaneous *solver) {
    Problem *problem = &solver->problem;
    assembly_begin(solver, 0);
    for (size_t i = 1; i < problem->bodies.count; i++)
        ready_for_easing(&problem->bodies.items[i]);
    FOR_EACH_LINK(link, solver) {
        double most = MAX_EASING * moving_size(body_of(solver, link->a), body_of(solver, link->b));
        FOR_EACH_TOUCH(touch, solver, link) {
            uint32_t row = assembly_add(solver, link, touch, (Load){0}, 0)->row;
            double shift =
                touch->gap > 0 ? -touch->gap : scalar_min(-EASING_SHARE * touch->gap, most);
            problem->rows.items[row].least_speed = shift / solver->step;
        }
    }
    for (size_t i = 0; i < problem->rows.count; i++)
        problem->rows.items[i].friction = problem->rows.items[i].twist = 0;
    problem_prepare(problem);
    sweeps_relax(&solver->islands.convergence.sweeps, problem, EASING_SWEEPS);
    move_as_solved(solver, solver->step);
}

static void fly(Simultaneous *solver, uint32_t id) {
    RigidBody *body = body_of(solver, id);
    Vec3 gravity = solver->world->physics->gravity;
    Twist mean = body->motion;
    mean.velocity = vec3_add_scaled(mean.velocity, gravity, solver->step / 2);
    move_body(solver, body, mean, solver->step);
    body->motion.velocity = vec3_add_scaled(body->motion.velocity, gravity, solver->step);
    solver->members[id].acceleration = gravity;
    solver->members[id].held = false;
}

void spans_advance_group(Simultaneous *solver) {
    if (solver->first_link == solver->now.links.count) {
        fly(solver, solver->group.items[0]);
        return;
    }
    int stops = solver->group.count <= SMALL_GROUP ? MAX_STOPS : 0;
    for (double left = solver->step;; stops--) {
        mark_lasting_touches(solver);
        if (stops > 0 && blows_strike(solver))
            continue;
        if (left == 0)
            break;
        double span = stops > 0 ? scalar_min(blows_next_time(solver), left) : left;
        // A sliver of time would magnify rounding in the gaps.
        span = span > left - 1e-9 * solver->step ? left : scalar_max(span, 1e-9 * solver->step);
        move(solver, span);
        finish(solver, span, stops <= 0);
        left -= span;
    }
    if (has_overlap(solver))
        ease_overlaps(solver);
}
