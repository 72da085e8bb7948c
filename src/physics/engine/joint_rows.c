// Joints as constraints: each row gives a target velocity of the body's frame relative to the
// base's. In the mean solve that is what cancels the position error at the end of the step.
// Otherwise it keeps the error constant.
#include "physics/engine/joints.h"

// A joint that starts with an error is corrected by at most this fraction of its size in a step.
#define MAX_CORRECTION 0.1

// Joints in a loop can hold each other in any tension, and would keep it for ever. Where that comes
// near to setting the step, at this phase, only this much of it warm starts the next solve.
#define TENSE_PHASE 0.35
#define TENSE_WARM_START 0.9

// The linear or the angular half of a joint. Angles are scaled by its size, so all is in lengths.
typedef struct {
    Vec3 target;      // m/s
    double low, high; // of the impulse along the axis
    double across;    // likewise, across it
    bool has_axis;    // otherwise any will do
} JointBlock;

typedef struct {
    SolveKind kind;
    JointFrame now[JOINT_ENDS], predicted[JOINT_ENDS];
    double step, size, slop;
    double max_speed;         // of correction, m/s
    Vec3 rates[JOINT_BLOCKS]; // the predicted relative velocities
    double max_impulses[JOINT_BLOCKS];
    // Results.
    Vec3 axis;
    JointBlock blocks[JOINT_BLOCKS];
    double correction_speed; // of a large error, m/s
} JointContext;

static Vec3 anchor_offset(const JointFrame *ends) {
    return vec3_sub(ends[END_BODY].pose.position, ends[END_BASE].pose.position);
}

// Holds a block in every direction, against an error that the predicted velocity would leave.
static void hold(JointContext *context, int block, Vec3 error) {
    double limit = context->max_impulses[block];
    Vec3 target = vec3_add_scaled(context->rates[block],
                                  vec3_clamp_length(error, 10 * MAX_CORRECTION * context->size),
                                  -1 / context->step);
    target = vec3_clamp_length(target, context->max_speed);
    context->blocks[block] =
        (JointBlock){context->kind == SOLVE_MEAN ? target : vec3_splat(0), -limit, limit, limit};
}

// Frees the block along the axis, but for keeping a coordinate from `low` to `high`. That is `now`,
// and the predicted velocity would make it `predicted`.
static void limit(JointContext *context, int index, double now, double predicted, double low,
                  double high) {
    JointBlock *block = &context->blocks[index];
    *block = (JointBlock){vec3_reject(block->target, context->axis), 0, 0, block->across, true};
    bool is_low = predicted - low <= high - predicted, is_both = high - low <= context->slop;
    double stop = is_low ? low : high, slack = is_low ? now - low : high - now;
    if (isinf(stop) || (context->kind != SOLVE_MEAN && !is_both && slack > 10 * context->slop))
        return;
    block->low = is_low && !is_both ? 0 : -context->max_impulses[index];
    block->high = !is_low && !is_both ? 0 : context->max_impulses[index];
    if (context->kind != SOLVE_MEAN)
        return;
    double max_correction =
               scalar_min(MAX_CORRECTION * context->size, context->max_speed * context->step),
           error = now - scalar_clamp(now, low, high);
    if (fabs(error) > OVERLAP_SLOPS * context->slop && index == BLOCK_LINEAR)
        context->correction_speed = scalar_min(fabs(error), max_correction) / context->step;
    double wanted = stop + error - scalar_clamp(error, -max_correction, max_correction);
    block->target = vec3_add_scaled(block->target, context->axis,
                                    vec3_dot(context->rates[index], context->axis) +
                                        (wanted - predicted) / context->step);
}

static void prepare_distance(JointContext *context, const JointSim *joint) {
    const JointDesc *desc = joint->desc;
    Vec3 offset = anchor_offset(context->now);
    double length = joint->def->length;
    double low = number_or(desc->min, -INFINITY), high = number_or(desc->max, INFINITY);
    bool has_limits = !isnan(desc->min) || !isnan(desc->max);
    if (joint->mass == 0 && (desc->type == JOINT_ROPE || !isnan(desc->stiffness) || !has_limits)) {
        high = scalar_min(high, length);
        low = desc->type == JOINT_ROPE ? low : length;
    }
    context->axis = vec3_is_zero(offset) ? vec3_axis(0) : vec3_normalize(offset);
    limit(context, BLOCK_LINEAR, vec3_length(offset) - joint->yield.x,
          vec3_length(anchor_offset(context->predicted)) - joint->yield.x, low, high);
}

static Vec3 predicted_error(const JointContext *context, const JointSim *joint) {
    return vec3_sub(anchor_offset(context->predicted),
                    quat_rotate(context->predicted[END_BASE].pose.orientation, joint->yield));
}

static void prepare_slider(JointContext *context, const JointSim *joint) {
    const JointDesc *desc = joint->desc;
    Vec3 error = predicted_error(context, joint),
         next_axis = joint_frame_axis(&context->predicted[END_BASE]);
    bool is_locked = joint->mass == 0 && desc->stiffness > 0;
    context->axis = joint_frame_axis(&context->now[END_BASE]);
    hold(context, BLOCK_LINEAR, vec3_reject(error, next_axis));
    limit(context, BLOCK_LINEAR,
          vec3_dot(anchor_offset(context->now), context->axis) - joint->yield.x,
          vec3_dot(error, next_axis), is_locked ? 0 : number_or(desc->min, -INFINITY),
          is_locked ? 0 : number_or(desc->max, INFINITY));
}

static double hinge_angle(const JointFrame *ends, const JointSim *joint) {
    return joint_twist_angle(ends[END_BODY].pose.orientation, ends[END_BASE].pose.orientation,
                             joint->angle);
}

static void prepare_hinge(JointContext *context, const JointSim *joint) {
    const JointFrame *predicted = context->predicted;
    const JointDesc *desc = joint->desc;
    double size = context->size, per_degree = size * (PI / 180);
    bool is_locked = desc->turn_stiffness > 0 && joint->inertia == 0;
    context->axis = joint_frame_axis(&context->now[END_BASE]);
    hold(context, BLOCK_ANGULAR,
         vec3_scale(vec3_cross(joint_frame_axis(&predicted[END_BASE]),
                               joint_frame_axis(&predicted[END_BODY])),
                    size));
    limit(context, BLOCK_ANGULAR, size * hinge_angle(context->now, joint),
          size * hinge_angle(predicted, joint),
          is_locked ? 0 : per_degree * number_or(desc->min, -INFINITY),
          is_locked ? 0 : per_degree * number_or(desc->max, INFINITY));
}

static double swing_angle(const JointFrame *ends) {
    Vec3 base = joint_frame_axis(&ends[END_BASE]), body = joint_frame_axis(&ends[END_BODY]);
    return scalar_atan2(vec3_length(vec3_cross(base, body)), vec3_dot(base, body));
}

static void prepare_cone(JointContext *context, const JointSim *joint) {
    Vec3 axis = vec3_cross(joint_frame_axis(&context->now[END_BASE]),
                           joint_frame_axis(&context->now[END_BODY]));
    if (vec3_length(axis) < 1e-9)
        return;
    context->axis = vec3_normalize(axis);
    limit(context, BLOCK_ANGULAR, context->size * swing_angle(context->now),
          context->size * swing_angle(context->predicted), -INFINITY,
          context->size * joint->desc->max * (PI / 180));
}

static void prepare_blocks(JointContext *context, const JointSim *joint) {
    const JointDesc *desc = joint->desc;
    if (joint_is_distance_type(desc))
        prepare_distance(context, joint);
    else if (desc->type == JOINT_SLIDER)
        prepare_slider(context, joint);
    else if (joint->mass == 0)
        hold(context, BLOCK_LINEAR, predicted_error(context, joint));
    const JointFrame *predicted = context->predicted;
    bool is_weld =
        desc->type == JOINT_FIXED || desc->type == JOINT_SLIDER || desc->turn_stiffness > 0;
    if (desc->type == JOINT_HINGE)
        prepare_hinge(context, joint);
    else if (is_weld && joint->inertia == 0)
        hold(context, BLOCK_ANGULAR,
             vec3_scale(joint_relative_rotation(predicted[END_BODY].pose.orientation,
                                                predicted[END_BASE].pose.orientation),
                        context->size));
    else if (desc->type == JOINT_BALL && !isnan(desc->max))
        prepare_cone(context, joint);
}

// A slider's base pushes where its body now is.
static void move_base_to_body(JointFrame *ends, Vec3 offset) {
    JointFrame *base = &ends[END_BASE];
    base->arm = vec3_add(base->arm, offset);
    base->motion.velocity = twist_velocity_at(base->motion, offset);
}

// The motion of the ends that the solver takes as at rest, as part of the relative motion.
static Twist driven_motion(const Engine *engine, const JointSim *joint, const JointFrame *ends) {
    Twist motion = {0};
    for (int side = 0; side < JOINT_ENDS; side++)
        if (!is_dynamic(engine, joint->def->ids[side]))
            motion = twist_add_scaled(motion, ends[side].motion, side == END_BODY ? 1 : -1);
    return motion;
}

// An error made good in one very short step would take a tension that calls for a shorter one
// still.
static double max_correction_speed(const Engine *engine, const JointSim *joint,
                                   const JointContext *context) {
    double speed = 0;
    for (int side = 0; side < JOINT_ENDS; side++) {
        const JointFrame *end = &context->now[side];
        speed += vec3_length(end->motion.velocity) +
                 vec3_length(end->motion.spin) * (vec3_length(end->arm) + context->size);
        speed += is_dynamic(engine, joint->def->ids[side])
                     ? 0
                     : vec3_distance(end->pose.position, context->predicted[side].pose.position) /
                           context->step;
    }
    return speed + MAX_CORRECTION * context->size / timestep_base(engine, context->size);
}

static JointContext begin_context(const Engine *engine, const Island *island, JointSim *joint,
                                  SolveKind kind) {
    JointContext context = {kind, .step = island->step, .size = joint_size(engine, joint)};
    context.slop = SLOP * context.size;
    for (int side = 0; side < JOINT_ENDS; side++) {
        context.now[side] =
            joint_frame(engine, joint, side, kind == SOLVE_MEAN ? island->start : island->end);
        context.predicted[side] = kind == SOLVE_MEAN
                                      ? joint_frame_predicted(engine, island, joint, side)
                                      : context.now[side];
    }
    context.max_speed =
        kind == SOLVE_MEAN ? max_correction_speed(engine, joint, &context) : INFINITY;
    if (joint->desc->type == JOINT_SLIDER) {
        Vec3 offset = anchor_offset(context.now);
        move_base_to_body(context.now, offset);
        move_base_to_body(context.predicted, offset);
    }
    Twist relative = twist_add_scaled(context.predicted[END_BODY].motion,
                                      context.predicted[END_BASE].motion, -1);
    context.rates[BLOCK_LINEAR] = relative.velocity;
    context.rates[BLOCK_ANGULAR] = vec3_scale(relative.spin, context.size);
    double duration = kind == SOLVE_IMPACT ? 0 : island->step;
    context.max_impulses[BLOCK_LINEAR] = joint_max_impulse(joint, BLOCK_LINEAR, duration);
    context.max_impulses[BLOCK_ANGULAR] =
        joint_max_impulse(joint, BLOCK_ANGULAR, duration) / context.size;
    // With no axis, the normal follows the load, so that the limits make nearly a sphere.
    Vec3 load = vec3_normalize(constraint_wrench(&joint->main.constraint, SOLVE_END).velocity);
    context.axis = vec3_length(load) > 0.5 ? load : vec3_axis(1);
    return context;
}

// `drive` is what the solver does not see of the relative motion.
static void set_rows(JointConstraint *rows, const JointContext *context, const JointBlock *blocks,
                     Twist drive) {
    Constraint *constraint = &rows->constraint;
    const JointBlock *linear = &blocks[BLOCK_LINEAR], *angular = &blocks[BLOCK_ANGULAR];
    constraint->normal = context->axis;
    constraint->arm_a = context->now[END_BASE].arm;
    constraint->arm_b = context->now[END_BODY].arm;
    constraint->tangent_target = vec3_sub(linear->target, drive.velocity);
    constraint->tangent_limit = linear->across;
    rows->point.target = vec3_dot(constraint->tangent_target, context->axis);
    rows->angular.spin_target = vec3_add_scaled(angular->target, drive.spin, -context->size);
    rows->angular.low = linear->low;
    rows->angular.high = linear->high;
    rows->angular.spin_low = angular->low;
    rows->angular.spin_high = angular->high;
    rows->angular.roll_limit = angular->across;
    rows->angular.radius = context->size;
}

// A force along an axis turns with it. Any other stays as it is.
static Vec3 carry_force(Vec3 force, Vec3 from, Vec3 to, bool follows_axis) {
    return follows_axis ? vec3_add_scaled(vec3_reject(vec3_reject(force, from), to), to,
                                          vec3_dot(force, from))
                        : force;
}

// Takes the cached forces from the constraint's old normal to its new one.
static void carry_forces(JointConstraint *rows, Vec3 from, const JointBlock *blocks, SolveKind kind,
                         double weight) {
    Constraint *constraint = &rows->constraint;
    Vec3 to = constraint->normal, *tangent = &constraint->friction_force[kind].tangent;
    Vec3 force = vec3_scale(carry_force(vec3_add_scaled(*tangent, from, rows->point.force[kind]),
                                        from, to, blocks[BLOCK_LINEAR].has_axis),
                            weight);
    rows->point.force[kind] = vec3_dot(force, to);
    *tangent = vec3_reject(force, to);
    rows->angular.torque[kind] = vec3_scale(
        carry_force(rows->angular.torque[kind], from, to, blocks[BLOCK_ANGULAR].has_axis), weight);
}

static void update_rows(JointConstraint *rows, const JointContext *context,
                        const JointBlock *blocks, Twist drive, double weight) {
    Vec3 from = rows->constraint.normal;
    set_rows(rows, context, blocks, drive);
    for (SolveKind kind = SOLVE_MEAN; kind < SOLVE_IMPACT; kind++)
        carry_forces(rows, from, blocks, kind, kind == context->kind ? weight : 1);
    constraint_clear_forces(&rows->constraint, SOLVE_IMPACT);
}

static void prepare_motor(const JointContext *context, JointSim *joint, Twist drive) {
    const Motor *motor = joint->desc->motor;
    bool turns = joint->desc->type == JOINT_HINGE;
    double scale = turns ? context->size : 1;
    double duration =
        context->kind == SOLVE_IMPACT ? 0 : context->step / (context->kind == SOLVE_MEAN ? 2 : 1);
    double max_impulse = !joint_is_intact(joint) ? 0
                         : isinf(motor->effort)  ? INFINITY
                                                 : motor->effort * duration / scale;
    JointBlock blocks[JOINT_BLOCKS] = {{.has_axis = true}, {.has_axis = true}};
    JointBlock *block = &blocks[turns ? BLOCK_ANGULAR : BLOCK_LINEAR];
    const JointBlock *stop = &context->blocks[turns ? BLOCK_ANGULAR : BLOCK_LINEAR];
    double speed = motor->speed * scale, stop_speed = vec3_dot(stop->target, context->axis);
    // With no limit on its effort, it would fight the joint's own limit for ever.
    if (isinf(max_impulse))
        speed = scalar_clamp(speed, stop->high > 0 ? stop_speed : -INFINITY,
                             stop->low < 0 ? stop_speed : INFINITY);
    *block = (JointBlock){vec3_scale(context->axis, speed), -max_impulse, max_impulse, 0, true};
    update_rows(joint->motor, context, blocks, drive, 1);
}

static bool is_tense(const Engine *engine, const Island *island, const JointSim *joint) {
    for (const uint32_t *id = joint->def->ids; id < joint->def->ids + JOINT_ENDS; id++)
        if (is_dynamic(engine, *id) &&
            engine->sims[*id].tension_squared * island->step * island->step >
                TENSE_PHASE * TENSE_PHASE)
            return true;
    return false;
}

// Adds a multiple of the mean solve's impulse, through the present Jacobian, to the members'.
static void push_mean_impulse(const Engine *engine, Island *island, const JointSim *joint,
                              double multiple) {
    const Constraint *constraint = &joint->main.constraint;
    joint_push_members(
        engine, island, joint,
        (const Vec3[]){[END_BODY] = constraint->arm_b, [END_BASE] = constraint->arm_a},
        constraint_wrench(constraint, SOLVE_MEAN), multiple * island->step / 2,
        offsetof(SoftNode, velocity_gain));
}

// Roughly what its ends may undergo, m/s^2.
static double acceleration_bound(const Engine *engine, const JointContext *context) {
    double sum = engine->world->gravity;
    for (const JointFrame *end = context->now; end < context->now + JOINT_ENDS; end++)
        sum += vec3_dot(end->motion.velocity, end->motion.velocity) / context->size +
               vec3_dot(end->motion.spin, end->motion.spin) * vec3_length(end->arm);
    return sum;
}

// In RATTLE the joint acts half through its Jacobian before the move, and half after it. The end
// solve's forces are the whole step's, which is what their limits are for.
static void prepare_joint(const Engine *engine, Island *island, JointSim *joint, SolveKind kind) {
    JointContext context = begin_context(engine, island, joint, kind);
    bool is_off = !joint_is_intact(joint) ||
                  (kind == SOLVE_IMPACT &&
                   (joint->attachments[END_BODY].count || joint->attachments[END_BASE].count));
    if (!is_off)
        prepare_blocks(&context, joint);
    Twist drive = driven_motion(engine, joint, context.now);
    joint->drive = kind == SOLVE_END ? twist_lerp(joint->drive, drive, 0.5) : drive;
    Twist before = constraint_wrench(&joint->main.constraint, SOLVE_MEAN);
    // In a heap, much of a taut joint's mean impulse may be correction, which must add no speed.
    bool is_split = kind == SOLVE_END && !(island->is_busy && island->is_taut);
    joint->early = (Twist){0};
    if (is_split)
        push_mean_impulse(engine, island, joint, 1);
    // The mean solve's targets come from predicted positions, which have the drive in them already.
    update_rows(&joint->main, &context, context.blocks, kind == SOLVE_MEAN ? (Twist){0} : drive,
                is_tense(engine, island, joint) ? TENSE_WARM_START : 1);
    if (is_split) {
        push_mean_impulse(engine, island, joint, -1);
        joint->early =
            twist_add_scaled(before, constraint_wrench(&joint->main.constraint, SOLVE_MEAN), -1);
    }
    if (joint->motor)
        prepare_motor(&context, joint, drive);
    joint->speed_allowance =
        context.correction_speed + context.step * acceleration_bound(engine, &context);
}

void joints_prepare(const Engine *engine, Island *island, SolveKind kind) {
    FOR_EACH_JOINT_IN(joint, engine, island) { prepare_joint(engine, island, joint, kind); }
}
