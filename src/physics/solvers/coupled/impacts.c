// Bounces, one pair at a time, so that a blow passes along a row of balls. Each pair is solved with
// whatever is joined to it, since a ball on a string or a door on its hinges does not meet a blow
// as a free body would.
#include "physics/solvers/coupled/joints.h"

// In a step; what is left then is lasting contact. A blow on many joined bodies counts as several.
enum { MAX_BLOWS_A_PAIR = 24, BODIES_A_BLOW = 3 };

// Among this many bodies, no step is cut short for a bounce: it is taken early instead. With fewer,
// it may be early by this share of a step.
#define MANY_BODIES 200
#define MIN_EARLINESS (1.0 / 256)

// Things that rattle would cut every step. So each cut makes the next bounces earlier by this
// factor, which wears off again within a few whole steps.
#define HASTE_FOR_A_CUT 1.5
#define HASTE_AFTER_A_STEP 0.7

static double approach_at(const Coupled *solver, const Pair *pair, const Spot *spot) {
    return vec3_dot(spot->normal,
                    vec3_sub(motion_at(coupled_body(solver, pair->a)->motion, spot->arms[0]),
                             motion_at(coupled_body(solver, pair->b)->motion, spot->arms[1])));
}

// How soon it will bounce; infinite if it will not. A slower approach is only settling.
static double time_to_bounce(const Coupled *solver, const Pair *pair, const Spot *spot) {
    if (spot->grip.restitution == 0)
        return INFINITY;
    const RigidBody *a = coupled_body(solver, pair->a), *b = coupled_body(solver, pair->b);
    double approach = approach_at(solver, pair, spot);
    double noise = 1e-8 * (vec3_length(a->motion.velocity) + vec3_length(b->motion.velocity) +
                           pair_slop(a, b) / solver->usual_step);
    double pull = vec3_dot(spot->normal, vec3_sub(solver->actors[pair->a].acceleration.velocity,
                                                  solver->actors[pair->b].acceleration.velocity));
    // A blow that gravity plays no part in is real however slow.
    double weight = fabs(vec3_dot(spot->normal, solver->world->physics->gravity)) +
                    1e-2 * solver->world->gravity;
    double square = approach * approach + 2 * pull * scalar_max(spot->gap, 0);
    if (approach <= noise + 2 * scalar_max(weight, pull) * solver->usual_step || square <= 0)
        return INFINITY;
    return 2 * scalar_max(spot->gap, 0) / (approach + sqrt(square));
}

static void assemble_joined(Coupled *solver, uint32_t first) {
    if (!solver->actors[first].awake || solver->actors[first].slot)
        return;
    size_t next = solver->members.count;
    assemble_body(solver, first, coupled_body(solver, first)->motion);
    for (; next < solver->members.count; next++) {
        FOR_EACH_BOND_OF(index, solver, solver->members.items[next]) {
            Bond *bond = &solver->bonds.items[*index];
            if (!bond_holds(bond) || bond->visit == solver->visits || bond->holds[END_BODY].count ||
                bond->holds[END_BASE].count)
                continue;
            bond->visit = solver->visits;
            for (const uint32_t *id = bond->joint->ids; id < bond->joint->ids + ENDS; id++)
                if (is_awake(solver, *id) && !solver->actors[*id].slot)
                    assemble_body(solver, *id, coupled_body(solver, *id)->motion);
            bond_aim(solver, bond, SOLVE_BLOW);
            assemble_bond(solver, bond);
            ARRAY_PUSH(solver->queue, *index);
        }
    }
}

// The impulses' work is what the kinetic energy gains, J.
static double work_done(const Problem *problem) {
    double work = 0;
    const ProblemBody *bodies = problem->bodies.items;
    for (const Row *row = problem->rows.items; row < problem->rows.items + problem->rows.count;
         row++)
        work += vec3_dot(
            row->impulse,
            vec3_add(row_velocity_from(row, &bodies[row->a].free, &bodies[row->b].free),
                     row_velocity_from(row, &bodies[row->a].motion, &bodies[row->b].motion)));
    return work / 2;
}

// Newton's rule can add energy, with friction or at several points. The rebound is then cut.
static void solve_blow(Coupled *solver, size_t first_row, Impact *impact) {
    Problem *problem = &solver->problem;
    for (int tries = 0; tries < 12; tries++) {
        assemble_solve(solver, SOLVE_BLOW);
        impact->impulse = 0;
        for (const Row *row = problem->rows.items + first_row;
             row < problem->rows.items + problem->rows.count; row++)
            impact->impulse += row->turns ? 0 : row_load(row);
        if (work_done(problem) <= 1e-7 * impact->impulse * impact->speed)
            break;
        for (size_t i = first_row; i < problem->rows.count; i++)
            problem->rows.items[i].least_speed *= 1 - (tries + 1.0) * (tries + 1.0) / 121;
    }
}

static void strike(Coupled *solver, const Pair *pair, double window) {
    Meeting *meeting = meeting_of(pair);
    assemble_begin(solver);
    solver->visits++;
    solver->queue.count = 0;
    assemble_joined(solver, pair->a);
    assemble_joined(solver, pair->b);
    size_t first_row = solver->problem.rows.count;
    Impact impact = {solver->time, pair->a, pair->b};
    double slop = pair_slop(coupled_body(solver, pair->a), coupled_body(solver, pair->b));
    for (Spot *spot = meeting->spots; spot < meeting->spots + meeting->count; spot++) {
        bool is_due = time_to_bounce(solver, pair, spot) <= window;
        double approach = is_due ? approach_at(solver, pair, spot) : 0;
        if (is_due || spot->gap <= slop)
            assemble_spot(solver, pair, spot, spot->grip.restitution * approach, vec3_all(0),
                          vec3_all(0));
        if (approach > impact.speed)
            impact =
                (Impact){solver->time, pair->a, pair->b, spot->position, spot->normal, approach};
    }
    solve_blow(solver, first_row, &impact);
    for (size_t i = 0; i < solver->members.count; i++) {
        uint32_t id = solver->members.items[i];
        RigidBody *body = coupled_body(solver, id);
        Twist after = solver->problem.bodies.items[solver->actors[id].slot].motion;
        world_note_bounce(solver->world,
                          (Bounce){id, solver->time, body->collider.pose, body->motion, after});
        body->motion = after;
    }
    for (size_t i = 0; i < solver->queue.count; i++)
        bond_bear(solver, &solver->bonds.items[solver->queue.items[i]], 0);
    if (!meeting->touching)
        world_note_impact(solver->world, impact);
    meeting->blows += 1 + (int)(solver->members.count / BODIES_A_BLOW);
}

static double soonest_bounce(const Coupled *solver, const Pair *pair) {
    const Meeting *meeting = meeting_of(pair);
    double soonest = INFINITY;
    for (size_t i = 0; i < meeting->count && meeting->blows < MAX_BLOWS_A_PAIR; i++)
        soonest = scalar_min(soonest, time_to_bounce(solver, pair, &meeting->spots[i]));
    return soonest;
}

static void stop_at_next_bounce(Coupled *solver, double soonest) {
    solver->step = scalar_min(solver->step, soonest);
    for (size_t i = 0; i < solver->meetings.count; i++) {
        const Pair *pair = coupled_pair(solver, solver->meetings.items[i]);
        Meeting *meeting = meeting_of(pair);
        for (Spot *spot = meeting->spots; spot < meeting->spots + meeting->count; spot++) {
            double time = time_to_bounce(solver, pair, spot);
            spot->pending = time >= solver->step && !isinf(time);
        }
    }
}

bool impacts_take(Coupled *solver) {
    solver->earliness = scalar_max(solver->earliness, MIN_EARLINESS);
    double crowd = scalar_min((double)solver->awake.count / MANY_BODIES, 1);
    double window = solver->usual_step * scalar_max(crowd * crowd, solver->earliness),
           soonest = INFINITY;
    bool any = false;
    for (bool again = true; again; any |= again) {
        again = false;
        soonest = INFINITY;
        for (size_t i = 0; i < solver->meetings.count; i++) {
            const Pair *pair = coupled_pair(solver, solver->meetings.items[i]);
            double time = soonest_bounce(solver, pair);
            if (time <= window)
                strike(solver, pair, window);
            again |= time <= window;
            soonest = scalar_min(soonest, time);
        }
    }
    if (!any)
        solver->earliness = scalar_min(
            solver->earliness * (soonest < solver->step ? HASTE_FOR_A_CUT : HASTE_AFTER_A_STEP), 1);
    stop_at_next_bounce(solver, soonest);
    if (any)
        bonds_list(solver);
    return any;
}
