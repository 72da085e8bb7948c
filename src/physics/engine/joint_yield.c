// Joints that yield. A rope stretched straight would need infinite tension to bear any weight, so a
// joint gives a little under a load far above that of all that it is connected to.
#include "physics/engine/joints.h"

// It yields at so many times that load. The limit doubles with the first HARDENING_YIELD of its
// length, and goes on growing. One that yields more than MAX_YIELD is at odds with the scene.
#define YIELD_RATIO 50
#define HARDENING_YIELD 1e-4
#define MAX_YIELD 0.02

// A motor slips if it misses its speed by this fraction.
#define MOTOR_SLIP 1e-3

static void fail(const Engine *engine, Island *island, Failure failure) {
    failure.time = engine->span_start + engine->now;
    if (!island->failure.kind)
        island->failure = failure;
}

static double yield_fraction(const JointSim *joint) {
    double length = joint_is_distance_type(joint->desc) ? joint->def->length : 0;
    return vec3_length(joint->yield) / scalar_max(joint->main.angular.radius, length);
}

// Of its anchor, from the problem's velocities: those it starts with, or those it has found.
static Vec3 anchor_velocity(const Island *island, const JointSim *joint, bool is_solved) {
    const ConstraintLink *link = &island->problem.links.items[joint->link];
    Twist motions[2] = {0};
    for (int side = 0; side < 2; side++) {
        uint32_t slot = side ? link->b : link->a;
        if (slot != FIXED_SLOT)
            motions[side] = is_solved ? island->problem.bodies.items[slot].motion
                                      : island->problem.bodies.items[slot].start;
    }
    return constraint_velocity(link->constraint, (Vec3){0}, motions[0], motions[1]);
}

// Only the directions that it holds count.
static double speed_error(const JointConstraint *rows, Vec3 error) {
    double along = vec3_dot(error, rows->constraint.normal);
    return ((along < 0 ? rows->angular.high > 0 : rows->angular.low < 0) ? fabs(along) : 0) +
           (rows->constraint.tangent_limit > 0
                ? vec3_length(vec3_reject(error, rows->constraint.normal))
                : 0);
}

// Small errors in a joint's position are left out: where they cannot be corrected, it must yield.
void joints_limit_forces(const Engine *engine, Island *island) {
    double mass = 0, speed = island->violation;
    FOR_EACH_JOINT_IN(joint, engine, island) {
        Vec3 velocity = anchor_velocity(island, joint, false);
        double error =
            speed_error(&joint->main, vec3_sub(velocity, joint->main.constraint.tangent_target));
        double still = speed_error(&joint->main, vec3_add(velocity, joint->drive.velocity));
        speed = scalar_max(speed, scalar_min(error, still) + joint->speed_allowance);
        island->violation = scalar_max(island->violation, error);
        if (joint->motor)
            speed = scalar_max(speed, vec3_length(vec3_add(joint->motor->constraint.tangent_target,
                                                           joint->motor->angular.spin_target)));
    }
    FOR_EACH_MEMBER(member, island) { mass += 1 / body_at(engine, member->id)->inverse_mass; }
    FOR_EACH_JOINT_IN(joint, engine, island) {
        AngularRows *limits = &joint->main.angular;
        double *tangent = &joint->main.constraint.tangent_limit;
        double yield = YIELD_RATIO * (1 + yield_fraction(joint) / HARDENING_YIELD) * mass * speed;
        bool yields = !joint->desc->control &&
                      yield < scalar_max(scalar_max(limits->high, -limits->low), *tangent);
        joint->yield_limit = yield = yields ? yield : INFINITY;
        joint->stall_impulse = YIELD_RATIO * mass * speed;
        limits->low = scalar_max(limits->low, -yield);
        limits->high = scalar_min(limits->high, yield);
        *tangent = scalar_min(*tangent, yield);
    }
}

void joint_accumulate_yield(const Engine *engine, Island *island, JointSim *joint) {
    const Constraint *constraint = &joint->main.constraint;
    double along = fabs(joint->main.point.force[SOLVE_MEAN]);
    double force = scalar_max(along, vec3_length(constraint->friction_force[SOLVE_MEAN].tangent));
    if (force * island->step / 2 < 0.999 * joint->yield_limit || force == 0)
        return;
    Vec3 error = vec3_sub(anchor_velocity(island, joint, true), constraint->tangent_target);
    Quat base = joint_frame(engine, joint, END_BASE, island->start).pose.orientation;
    Vec3 rate = joint_is_distance_type(joint->desc)
                    ? (Vec3){vec3_dot(error, constraint->normal), 0, 0}
                    : quat_unrotate(base, error);
    if (joint->desc->type == JOINT_SLIDER && along == 0)
        rate.x = 0;
    joint->yield = vec3_add_scaled(joint->yield, rate, island->step);
    if (yield_fraction(joint) <= MAX_YIELD)
        return;
    bool is_motors_doing =
        joint_has_unlimited_motor(joint) && joint_motor_force(joint) > force / 10;
    fail(engine, island, (Failure){is_motors_doing ? FAILURE_MOTOR : FAILURE_JOINT, joint->def});
}

// The relative spin that the solve has found, rad/s.
static Vec3 solved_spin(const Island *island, const JointSim *joint) {
    const ConstraintLink *link = &island->problem.links.items[joint->link];
    const SolverBody *bodies = island->problem.bodies.items;
    return vec3_sub(link->b == FIXED_SLOT ? (Vec3){0} : bodies[link->b].motion.spin,
                    link->a == FIXED_SLOT ? (Vec3){0} : bodies[link->a].motion.spin);
}

void joint_check_motor(const Engine *engine, Island *island, JointSim *joint) {
    if (!joint_has_unlimited_motor(joint) ||
        joint_motor_force(joint) * island->step / 2 <= joint->stall_impulse)
        return;
    const JointConstraint *motor = joint->motor;
    bool turns = joint->desc->type == JOINT_HINGE;
    Vec3 target = turns ? motor->angular.spin_target : motor->constraint.tangent_target;
    Vec3 velocity = turns ? vec3_scale(solved_spin(island, joint), motor->angular.radius)
                          : anchor_velocity(island, joint, true);
    double slip = fabs(vec3_dot(vec3_sub(velocity, target), motor->constraint.normal));
    if (slip > MOTOR_SLIP * (vec3_length(target) + engine->world->gravity * island->step) &&
        jam_lasts(engine, island, &joint->jam))
        fail(engine, island, (Failure){FAILURE_MOTOR, joint->def});
}
