// Each row says how fast the body's end must move against the base's. In the mean solve that is
// what brings the joint to rights at the end of the step. Otherwise it is that nothing changes.
#include "physics/solvers/coupled/joints.h"

// A joint that starts out of true is put right by at most this share of its size in a step.
#define MAX_MENDING 0.1

// A rope stretched straight would need endless tension to bear any weight. So a joint yields a
// little under so many times the load of all that it is connected to. That limit doubles with the
// first HARDENING_GIVE of its reach, and goes on growing. One that gives more than MAX_GIVE is at
// odds with the rest of the scene.
#define LEVERAGE 50
#define HARDENING_GIVE 1e-4
#define MAX_GIVE 0.02

typedef struct {
    Purpose purpose;
    End now[ENDS], then[ENDS]; // the latter as foreseen
    double step, size, slop;
    Vec3 sliding, turning; // the relative motion that was foreseen
} Outlook;

static Vec3 span_of(const End *ends) {
    return vec3_sub(ends[END_BODY].frame.position, ends[END_BASE].frame.position);
}

static Vec3 axis_of(const End *end) { return quat_rotate(end->frame.orientation, vec3_axis(0)); }

// The relative velocity that cancels an error which the foreseen one would leave.
static Vec3 mending(const Outlook *outlook, Vec3 foreseen, Vec3 error) {
    if (outlook->purpose != SOLVE_MEAN)
        return vec3_all(0);
    return vec3_add_scaled(foreseen, vec3_limit(error, 10 * MAX_MENDING * outlook->size),
                           -1 / outlook->step);
}

static void hold_every_way(Row *row, Bounds *bounds, Vec3 velocity, double capacity) {
    row->least_speed = vec3_dot(velocity, row->normal);
    *bounds = (Bounds){-capacity, capacity, capacity, vec3_across(velocity, row->normal)};
}

// Keeps a quantity that grows along the row's normal from `low` to `high`. It is `now`, and the
// foreseen motion, at `rate`, would make it `then`. These are all lengths.
static void hold_between(const Outlook *outlook, double now, double then, double rate, double low,
                         double high, double capacity, Row *row, Bounds *bounds) {
    bool is_low = then - low <= high - then, is_both = high - low <= outlook->slop;
    double limit = is_low ? low : high, room = is_low ? now - low : high - now;
    if (isinf(limit) || (outlook->purpose != SOLVE_MEAN && !is_both && room > 10 * outlook->slop))
        return;
    bounds->low = is_low && !is_both ? 0 : -capacity;
    bounds->high = !is_low && !is_both ? 0 : capacity;
    double most = MAX_MENDING * outlook->size, error = now - scalar_clamp(now, low, high);
    if (outlook->purpose == SOLVE_MEAN && fabs(error) > OVERLAP_SLOPS * outlook->slop)
        bounds->unrest = scalar_min(fabs(error), most) / outlook->step;
    if (outlook->purpose == SOLVE_MEAN)
        row->least_speed =
            rate + (limit + error - scalar_clamp(error, -most, most) - then) / outlook->step;
}

static void aim_line(const Outlook *outlook, Bond *bond, double capacity) {
    const JointDesc *plan = bond->plan;
    Row *row = &bond->rows[ROW_PLACE];
    Vec3 span = span_of(outlook->now);
    double length = bond->joint->length;
    double low = number_or(plan->min, -INFINITY), high = number_or(plan->max, INFINITY);
    bool has_limits = !isnan(plan->min) || !isnan(plan->max);
    if (bond->mass == 0 && (plan->type == JOINT_ROPE || !isnan(plan->stiffness) || !has_limits)) {
        high = scalar_min(high, length);
        low = plan->type == JOINT_ROPE ? low : length;
    }
    row->normal = vec3_is_zero(span) ? vec3_axis(0) : vec3_unit(span);
    hold_between(outlook, vec3_length(span) - bond->give.x,
                 vec3_length(span_of(outlook->then)) - bond->give.x,
                 vec3_dot(outlook->sliding, row->normal), low, high, capacity, row,
                 &bond->bounds[ROW_PLACE]);
}

// The normal follows the load, so that the bounds along and across it make nearly a ball.
static Vec3 way_of_load(const Bond *bond, int row) {
    Vec3 way = vec3_unit(bond->forces[SOLVE_END][row]);
    return vec3_length(way) > 0.5 ? way : vec3_axis(1);
}

static void aim_point(const Outlook *outlook, Bond *bond, double capacity) {
    if (bond->mass > 0)
        return;
    Row *row = &bond->rows[ROW_PLACE];
    row->normal = way_of_load(bond, ROW_PLACE);
    Vec3 give = quat_rotate(outlook->then[END_BASE].frame.orientation, bond->give);
    Vec3 velocity = mending(outlook, outlook->sliding, vec3_sub(span_of(outlook->then), give));
    if (outlook->purpose == SOLVE_END && bond->plan->role == ROLE_HAND)
        velocity = outlook->now[END_BASE].motion.velocity;
    hold_every_way(row, &bond->bounds[ROW_PLACE], velocity, capacity);
}

static double radians(double degrees) { return degrees * (PI / 180); }

static void aim_hinge(const Outlook *outlook, Bond *bond, double capacity) {
    Row *row = &bond->rows[ROW_TURN];
    Bounds *bounds = &bond->bounds[ROW_TURN];
    const End *now = outlook->now, *then = outlook->then;
    double size = outlook->size;
    row->normal = axis_of(&now[END_BASE]);
    Vec3 tilt = vec3_scale(vec3_cross(axis_of(&then[END_BASE]), axis_of(&then[END_BODY])), size);
    bounds->across = capacity;
    bounds->drift = vec3_across(mending(outlook, outlook->turning, tilt), row->normal);
    bool is_locked =
        !isnan(bond->plan->turn_stiffness) && bond->plan->turn_stiffness > 0 && bond->inertia == 0;
    hold_between(outlook,
                 size * frames_twist(now[END_BODY].frame.orientation,
                                     now[END_BASE].frame.orientation, bond->angle),
                 size * frames_twist(then[END_BODY].frame.orientation,
                                     then[END_BASE].frame.orientation, bond->angle),
                 vec3_dot(outlook->turning, row->normal),
                 is_locked ? 0 : size * radians(number_or(bond->plan->min, -INFINITY)),
                 is_locked ? 0 : size * radians(number_or(bond->plan->max, INFINITY)), capacity,
                 row, bounds);
}

static double swing_of(const End *ends) {
    Vec3 base = axis_of(&ends[END_BASE]), body = axis_of(&ends[END_BODY]);
    return scalar_atan2(vec3_length(vec3_cross(base, body)), vec3_dot(base, body));
}

static void aim_cone(const Outlook *outlook, Bond *bond, double capacity) {
    Row *row = &bond->rows[ROW_TURN];
    Vec3 normal = vec3_cross(axis_of(&outlook->now[END_BASE]), axis_of(&outlook->now[END_BODY]));
    if (vec3_length(normal) < 1e-9)
        return;
    row->normal = vec3_unit(normal);
    hold_between(outlook, outlook->size * swing_of(outlook->now),
                 outlook->size * swing_of(outlook->then), vec3_dot(outlook->turning, row->normal),
                 -INFINITY, outlook->size * radians(bond->plan->max), capacity, row,
                 &bond->bounds[ROW_TURN]);
}

static void aim_weld(const Outlook *outlook, Bond *bond, double capacity) {
    Row *row = &bond->rows[ROW_TURN];
    row->normal = way_of_load(bond, ROW_TURN);
    Vec3 error = frames_turn(outlook->then[END_BODY].frame.orientation,
                             outlook->then[END_BASE].frame.orientation);
    hold_every_way(row, &bond->bounds[ROW_TURN],
                   mending(outlook, outlook->turning, vec3_scale(error, outlook->size)), capacity);
}

static double size_of(const Coupled *solver, const Joint *joint) {
    double size = INFINITY;
    for (int side = 0; side < ENDS; side++)
        if (joint->ids[side] != WORLD_ID &&
            !rigid_body_is_fixed(coupled_body(solver, joint->ids[side])))
            size = scalar_min(size, coupled_body(solver, joint->ids[side])->size);
    return size;
}

static double give_share(const Coupled *solver, const Bond *bond) {
    double length = joint_is_line(bond->plan) ? bond->joint->length : 0;
    return vec3_length(bond->give) / scalar_max(size_of(solver, bond->joint), length);
}

void bond_give(Coupled *solver, Bond *bond, const Row *solved) {
    Vec3 excess = vec3_add_scaled(row_velocity(solved, solver->problem.bodies.items),
                                  solved->normal, -solved->least_speed);
    Quat base = bond_end(solver, bond, END_BASE).frame.orientation;
    Vec3 rate = joint_is_line(bond->plan) ? (Vec3){vec3_dot(excess, solved->normal), 0, 0}
                                          : quat_unrotate(base, excess);
    bond->give = vec3_add_scaled(bond->give, rate, solver->step);
    if (give_share(solver, bond) > MAX_GIVE)
        world_note_torn(solver->world, bond->joint, solver->time);
}

// Roughly what its ends may undergo, m/s^2.
static double acceleration_of(const Coupled *solver, const Outlook *outlook) {
    double sum = solver->world->gravity;
    for (const End *end = outlook->now; end < outlook->now + ENDS; end++)
        sum += vec3_dot(end->motion.velocity, end->motion.velocity) / outlook->size +
               vec3_dot(end->motion.spin, end->motion.spin) * vec3_length(end->arm);
    return sum;
}

void bond_aim(const Coupled *solver, Bond *bond, Purpose purpose) {
    Outlook outlook = {purpose, .step = solver->step, .size = size_of(solver, bond->joint)};
    outlook.slop = SLOP * outlook.size;
    for (int side = 0; side < ENDS; side++) {
        outlook.then[side] = outlook.now[side] = bond_end(solver, bond, side);
        if (purpose == SOLVE_MEAN)
            outlook.then[side] = bond_end_foreseen(solver, bond, side);
    }
    Twist relative =
        motion_add_scaled(outlook.then[END_BODY].motion, outlook.then[END_BASE].motion, -1);
    outlook.sliding = relative.velocity;
    outlook.turning = vec3_scale(relative.spin, outlook.size);
    for (int k = 0; k < JOINT_ROWS; k++) {
        bond->bounds[k] = (Bounds){0};
        bond->rows[k] = (Row){.normal = vec3_axis(0),
                              .arm_a = outlook.now[END_BASE].arm,
                              .arm_b = outlook.now[END_BODY].arm,
                              .turns = k == ROW_TURN,
                              .radius = outlook.size,
                              .bounds = &bond->bounds[k]};
    }
    double duration = purpose == SOLVE_BLOW ? 0 : solver->step;
    const JointDesc *plan = bond->plan;
    (joint_is_line(plan) ? aim_line : aim_point)(&outlook, bond,
                                                 bond_capacity(solver, bond, ROW_PLACE, duration));
    bond->bounds[ROW_PLACE].unrest += solver->step * acceleration_of(solver, &outlook);
    if (plan->role == ROLE_NONE)
        bond->bounds[ROW_PLACE].leverage =
            LEVERAGE * (1 + give_share(solver, bond) / HARDENING_GIVE);
    double capacity = bond_capacity(solver, bond, ROW_TURN, duration) / outlook.size;
    bool is_stiff = bond->inertia == 0 && (plan->type == JOINT_FIXED || plan->turn_stiffness > 0);
    if (plan->type == JOINT_HINGE)
        aim_hinge(&outlook, bond, capacity);
    else if (is_stiff)
        aim_weld(&outlook, bond, capacity);
    else if (plan->type == JOINT_BALL && !isnan(plan->max))
        aim_cone(&outlook, bond, capacity);
}
