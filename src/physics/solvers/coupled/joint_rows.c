// Joint constraint rows: each gives a target velocity of the body's frame relative to the base's.
// In the mean solve that is what cancels the position error at the end of the step. Otherwise it
// keeps the error constant.
#include "physics/solvers/coupled/joints.h"

// A joint that starts with an error is corrected by at most this fraction of its size in a step.
#define MAX_CORRECTION 0.1

// A rope stretched straight would need infinite tension to bear any weight. So a joint yields a
// little under so many times the load of all that it is connected to. That limit doubles with the
// first HARDENING_YIELD of its length, and goes on growing. One that yields more than MAX_YIELD is
// at odds with the rest of the scene.
#define YIELD_RATIO 50
#define HARDENING_YIELD 1e-4
#define MAX_YIELD 0.02

typedef struct {
    SolveKind kind;
    JointFrame now[JOINT_ENDS], predicted[JOINT_ENDS];
    double step, size, slop;
    Vec3 linear, angular; // the predicted relative velocity
} JointContext;

static Vec3 anchor_offset(const JointFrame *ends) {
    return vec3_sub(ends[END_BODY].pose.position, ends[END_BASE].pose.position);
}

static Vec3 frame_axis(const JointFrame *end) {
    return quat_rotate(end->pose.orientation, vec3_axis(0));
}

// The relative velocity that cancels an error which the predicted one would leave.
static Vec3 bias_velocity(const JointContext *context, Vec3 predicted, Vec3 error) {
    if (context->kind != SOLVE_MEAN)
        return vec3_splat(0);
    return vec3_add_scaled(predicted, vec3_clamp_length(error, 10 * MAX_CORRECTION * context->size),
                           -1 / context->step);
}

static void set_equality(ConstraintRow *row, RowLimits *limits, Vec3 velocity, double max_impulse) {
    row->target_speed = vec3_dot(velocity, row->normal);
    *limits =
        (RowLimits){-max_impulse, max_impulse, max_impulse, vec3_reject(velocity, row->normal)};
}

// Keeps a coordinate that grows along the row's normal from `low` to `high`. It is `now`, and the
// predicted velocity, `rate`, would make it `predicted`. These are all lengths.
static void set_limit(const JointContext *context, double now, double predicted, double rate,
                      double low, double high, double max_impulse, ConstraintRow *row,
                      RowLimits *limits) {
    bool is_low = predicted - low <= high - predicted, is_both = high - low <= context->slop;
    double limit = is_low ? low : high, slack = is_low ? now - low : high - now;
    if (isinf(limit) || (context->kind != SOLVE_MEAN && !is_both && slack > 10 * context->slop))
        return;
    limits->low = is_low && !is_both ? 0 : -max_impulse;
    limits->high = !is_low && !is_both ? 0 : max_impulse;
    double max_correction = MAX_CORRECTION * context->size,
           error = now - scalar_clamp(now, low, high);
    if (context->kind == SOLVE_MEAN && fabs(error) > OVERLAP_SLOPS * context->slop)
        limits->speed_allowance = scalar_min(fabs(error), max_correction) / context->step;
    if (context->kind == SOLVE_MEAN)
        row->target_speed =
            rate +
            (limit + error - scalar_clamp(error, -max_correction, max_correction) - predicted) /
                context->step;
}

static void prepare_distance(const JointContext *context, JointSim *joint, double max_impulse) {
    const JointDesc *desc = joint->desc;
    ConstraintRow *row = &joint->rows[ROW_LINEAR];
    Vec3 offset = anchor_offset(context->now);
    double length = joint->def->length;
    double low = number_or(desc->min, -INFINITY), high = number_or(desc->max, INFINITY);
    bool has_limits = !isnan(desc->min) || !isnan(desc->max);
    if (joint->mass == 0 && (desc->type == JOINT_ROPE || !isnan(desc->stiffness) || !has_limits)) {
        high = scalar_min(high, length);
        low = desc->type == JOINT_ROPE ? low : length;
    }
    row->normal = vec3_is_zero(offset) ? vec3_axis(0) : vec3_normalize(offset);
    set_limit(context, vec3_length(offset) - joint->yield.x,
              vec3_length(anchor_offset(context->predicted)) - joint->yield.x,
              vec3_dot(context->linear, row->normal), low, high, max_impulse, row,
              &joint->limits[ROW_LINEAR]);
}

// The normal follows the load, so that the normal and tangent limits make nearly a sphere.
static Vec3 load_direction(const JointSim *joint, int row) {
    Vec3 direction = vec3_normalize(joint->forces[SOLVE_END][row]);
    return vec3_length(direction) > 0.5 ? direction : vec3_axis(1);
}

static void prepare_point(const JointContext *context, JointSim *joint, double max_impulse) {
    if (joint->mass > 0)
        return;
    ConstraintRow *row = &joint->rows[ROW_LINEAR];
    row->normal = load_direction(joint, ROW_LINEAR);
    Vec3 yield = quat_rotate(context->predicted[END_BASE].pose.orientation, joint->yield);
    Vec3 velocity =
        bias_velocity(context, context->linear, vec3_sub(anchor_offset(context->predicted), yield));
    if (context->kind == SOLVE_END && joint->desc->role == SLING_ROLE_HAND)
        velocity = context->now[END_BASE].motion.velocity;
    set_equality(row, &joint->limits[ROW_LINEAR], velocity, max_impulse);
}

static double radians(double degrees) { return degrees * (PI / 180); }

static void prepare_hinge(const JointContext *context, JointSim *joint, double max_impulse) {
    ConstraintRow *row = &joint->rows[ROW_ANGULAR];
    RowLimits *limits = &joint->limits[ROW_ANGULAR];
    const JointFrame *now = context->now, *predicted = context->predicted;
    double size = context->size;
    row->normal = frame_axis(&now[END_BASE]);
    Vec3 tilt = vec3_scale(
        vec3_cross(frame_axis(&predicted[END_BASE]), frame_axis(&predicted[END_BODY])), size);
    limits->tangent = max_impulse;
    limits->tangent_target =
        vec3_reject(bias_velocity(context, context->angular, tilt), row->normal);
    bool is_locked = !isnan(joint->desc->turn_stiffness) && joint->desc->turn_stiffness > 0 &&
                     joint->inertia == 0;
    set_limit(context,
              size * joint_twist_angle(now[END_BODY].pose.orientation,
                                       now[END_BASE].pose.orientation, joint->angle),
              size * joint_twist_angle(predicted[END_BODY].pose.orientation,
                                       predicted[END_BASE].pose.orientation, joint->angle),
              vec3_dot(context->angular, row->normal),
              is_locked ? 0 : size * radians(number_or(joint->desc->min, -INFINITY)),
              is_locked ? 0 : size * radians(number_or(joint->desc->max, INFINITY)), max_impulse,
              row, limits);
}

static double swing_angle(const JointFrame *ends) {
    Vec3 base = frame_axis(&ends[END_BASE]), body = frame_axis(&ends[END_BODY]);
    return scalar_atan2(vec3_length(vec3_cross(base, body)), vec3_dot(base, body));
}

static void prepare_cone(const JointContext *context, JointSim *joint, double max_impulse) {
    ConstraintRow *row = &joint->rows[ROW_ANGULAR];
    Vec3 normal =
        vec3_cross(frame_axis(&context->now[END_BASE]), frame_axis(&context->now[END_BODY]));
    if (vec3_length(normal) < 1e-9)
        return;
    row->normal = vec3_normalize(normal);
    set_limit(context, context->size * swing_angle(context->now),
              context->size * swing_angle(context->predicted),
              vec3_dot(context->angular, row->normal), -INFINITY,
              context->size * radians(joint->desc->max), max_impulse, row,
              &joint->limits[ROW_ANGULAR]);
}

static void prepare_weld(const JointContext *context, JointSim *joint, double max_impulse) {
    ConstraintRow *row = &joint->rows[ROW_ANGULAR];
    row->normal = load_direction(joint, ROW_ANGULAR);
    Vec3 error = joint_relative_rotation(context->predicted[END_BODY].pose.orientation,
                                         context->predicted[END_BASE].pose.orientation);
    set_equality(row, &joint->limits[ROW_ANGULAR],
                 bias_velocity(context, context->angular, vec3_scale(error, context->size)),
                 max_impulse);
}

static double joint_size(const Coupled *solver, const Joint *def) {
    double size = INFINITY;
    for (int side = 0; side < JOINT_ENDS; side++)
        if (def->ids[side] != WORLD_ID && !rigid_body_is_fixed(body_at(solver, def->ids[side])))
            size = scalar_min(size, body_at(solver, def->ids[side])->size);
    return size;
}

static double yield_fraction(const Coupled *solver, const JointSim *joint) {
    double length = joint_is_distance_type(joint->desc) ? joint->def->length : 0;
    return vec3_length(joint->yield) / scalar_max(joint_size(solver, joint->def), length);
}

void joint_accumulate_yield(Coupled *solver, JointSim *joint, const ConstraintRow *solved) {
    Vec3 error = vec3_add_scaled(row_velocity(solved, solver->problem.bodies.items), solved->normal,
                                 -solved->target_speed);
    Quat base = joint_frame(solver, joint, END_BASE).pose.orientation;
    Vec3 rate = joint_is_distance_type(joint->desc) ? (Vec3){vec3_dot(error, solved->normal), 0, 0}
                                                    : quat_unrotate(base, error);
    joint->yield = vec3_add_scaled(joint->yield, rate, solver->step);
    if (yield_fraction(solver, joint) > MAX_YIELD)
        world_record_joint_failure(solver->world, joint->def, solver->time);
}

// Roughly what its ends may undergo, m/s^2.
static double acceleration_bound(const Coupled *solver, const JointContext *context) {
    double sum = solver->world->gravity;
    for (const JointFrame *end = context->now; end < context->now + JOINT_ENDS; end++)
        sum += vec3_dot(end->motion.velocity, end->motion.velocity) / context->size +
               vec3_dot(end->motion.spin, end->motion.spin) * vec3_length(end->arm);
    return sum;
}

void joint_prepare_rows(const Coupled *solver, JointSim *joint, SolveKind kind) {
    JointContext context = {kind, .step = solver->step, .size = joint_size(solver, joint->def)};
    context.slop = SLOP * context.size;
    for (int side = 0; side < JOINT_ENDS; side++) {
        context.predicted[side] = context.now[side] = joint_frame(solver, joint, side);
        if (kind == SOLVE_MEAN)
            context.predicted[side] = joint_frame_predicted(solver, joint, side);
    }
    Twist relative = twist_add_scaled(context.predicted[END_BODY].motion,
                                      context.predicted[END_BASE].motion, -1);
    context.linear = relative.velocity;
    context.angular = vec3_scale(relative.spin, context.size);
    for (int k = 0; k < JOINT_ROWS; k++) {
        joint->limits[k] = (RowLimits){0};
        joint->rows[k] = (ConstraintRow){.normal = vec3_axis(0),
                                         .arm_a = context.now[END_BASE].arm,
                                         .arm_b = context.now[END_BODY].arm,
                                         .is_angular = k == ROW_ANGULAR,
                                         .radius = context.size,
                                         .limits = &joint->limits[k]};
    }
    double duration = kind == SOLVE_IMPACT ? 0 : solver->step;
    const JointDesc *desc = joint->desc;
    (joint_is_distance_type(desc) ? prepare_distance : prepare_point)(
        &context, joint, joint_max_impulse(solver, joint, ROW_LINEAR, duration));
    joint->limits[ROW_LINEAR].speed_allowance +=
        solver->step * acceleration_bound(solver, &context);
    if (desc->role == SLING_ROLE_NONE)
        joint->limits[ROW_LINEAR].yield_ratio =
            YIELD_RATIO * (1 + yield_fraction(solver, joint) / HARDENING_YIELD);
    double max_impulse = joint_max_impulse(solver, joint, ROW_ANGULAR, duration) / context.size;
    bool is_stiff = joint->inertia == 0 && (desc->type == JOINT_FIXED || desc->turn_stiffness > 0);
    if (desc->type == JOINT_HINGE)
        prepare_hinge(&context, joint, max_impulse);
    else if (is_stiff)
        prepare_weld(&context, joint, max_impulse);
    else if (desc->type == JOINT_BALL && !isnan(desc->max))
        prepare_cone(&context, joint, max_impulse);
}
