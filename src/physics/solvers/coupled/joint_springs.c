// Springs act as plain forces, with steps short enough to follow them.
#include "physics/solvers/coupled/joints.h"

// A spring that would swing by more radians than this in a second is taken as a hard joint. It
// would stretch by nanometres under its body's weight.
#define MAX_FREQUENCY 5e4

// Radians of a swing in a step: to follow it closely, and merely to stay stable.
#define FINE_SWING 0.05
#define COARSE_SWING 0.5

// A stiff spring may shorten the step this many times for the sake of following it closely.
#define MAX_REFINEMENT 16

// A damper takes at most this share of the motion in a step.
#define DAMPER_SHARE 0.25

// A sling's bands get this share of critical damping once their load has gone.
#define BAND_DAMPING 0.25

static bool moves(const Coupled *solver, uint32_t id) {
    return id != WORLD_ID && !rigid_body_is_fixed(coupled_body(solver, id));
}

// The inverse inertia that a hinge's spring meets in one of its bodies. One whose point is held
// still swings about that, not about its centre.
static double hinge_turning(const Coupled *solver, const Bond *bond, int side) {
    uint32_t id = bond->joint->ids[side];
    const RigidBody *body = coupled_body(solver, id);
    Pose frame = bond->joint->frames[side];
    Vec3 axis = quat_rotate(frame.orientation, vec3_axis(0));
    Vec3 way = quat_unrotate(solver->actors[id].principal, axis), shares = vec3_mul(way, way);
    if (moves(solver, bond->joint->ids[!side]) || !isnan(bond->plan->stiffness))
        return vec3_dot(shares, body->inverse_inertia);
    Vec3 arm = vec3_across(frame.position, axis);
    return 1 / (vec3_dot(vec3_div(shares, body->inverse_inertia), vec3_all(1)) +
                vec3_dot(arm, arm) / body->inverse_mass);
}

void springs_weigh(const Coupled *solver, Bond *bond) {
    double lightness = 0, turning = 0;
    for (int side = 0; side < ENDS; side++) {
        uint32_t id = bond->joint->ids[side];
        if (!moves(solver, id))
            continue;
        const RigidBody *body = coupled_body(solver, id);
        const Flesh *flesh = solver->actors[id].flesh;
        Vec3 arm = bond->joint->frames[side].position;
        turning += bond->plan->type == JOINT_HINGE ? hinge_turning(solver, bond, side)
                                                   : vec3_greatest(body->inverse_inertia);
        if (!flesh)
            lightness +=
                body->inverse_mass + vec3_dot(arm, arm) * vec3_greatest(body->inverse_inertia);
        for (const Share *share = bond->holds[side].items;
             flesh && share < bond->holds[side].items + bond->holds[side].count; share++)
            lightness += share->weight * share->weight * flesh->nodes[share->node].inverse_mass;
    }
    const JointDesc *plan = bond->plan;
    double most = MAX_FREQUENCY * MAX_FREQUENCY;
    bool turns =
        !isnan(plan->turn_stiffness) || (plan->turn_damping > 0 && plan->type != JOINT_FIXED);
    bond->mass = plan->stiffness * lightness < most && lightness > 0 ? 1 / lightness : 0;
    bond->inertia = turns && number_or(plan->turn_stiffness, 0) * turning < most && turning > 0
                        ? 1 / turning
                        : 0;
}

static Vec3 stretch_of(const Bond *bond, const End *ends) {
    Vec3 span = vec3_sub(ends[END_BODY].frame.position, ends[END_BASE].frame.position);
    if (!joint_is_line(bond->plan))
        return span;
    double stretch = vec3_length(span) - bond->joint->length;
    return vec3_scale(vec3_unit(span),
                      bond->plan->type == JOINT_ROPE ? scalar_max(stretch, 0) : stretch);
}

static Vec3 turn_of(const Bond *bond, const End *ends) {
    Quat body = ends[END_BODY].frame.orientation, base = ends[END_BASE].frame.orientation;
    if (bond->plan->type != JOINT_HINGE)
        return frames_turn(body, base);
    return vec3_scale(quat_rotate(base, vec3_axis(0)), frames_twist(body, base, bond->angle));
}

static double tamed(double damping, double mass, double step) {
    return scalar_min(damping, DAMPER_SHARE * mass / step);
}

static bool has_launched(const Coupled *solver) {
    const Bond *last = &solver->bonds.items[solver->bonds.count - 1]; // a sling's tie
    return !bond_holds(last);
}

static Vec3 spring_force(const Coupled *solver, const Bond *bond, const End *ends) {
    const JointDesc *plan = bond->plan;
    Vec3 stretch = stretch_of(bond, ends);
    Vec3 velocity = vec3_sub(ends[END_BODY].motion.velocity, ends[END_BASE].motion.velocity);
    double damping = plan->damping;
    if (plan->role == ROLE_BAND && has_launched(solver)) {
        damping = BAND_DAMPING * sqrt(plan->stiffness * bond->mass);
    } else if (joint_is_line(plan)) {
        Vec3 way =
            vec3_unit(vec3_sub(ends[END_BODY].frame.position, ends[END_BASE].frame.position));
        double rate = vec3_dot(velocity, way);
        if (plan->type == JOINT_ROPE && damping > 0) // it never pushes
            rate = vec3_is_zero(stretch)
                       ? 0
                       : scalar_max(rate, -vec3_length(stretch) * plan->stiffness / damping);
        velocity = vec3_scale(way, rate);
    }
    return vec3_add_scaled(vec3_scale(stretch, -plan->stiffness), velocity,
                           -tamed(damping, bond->mass, solver->step));
}

// A slender body twists far more easily than it swings, so the damper is tamed about each axis.
static Vec3 tamed_torque(const Coupled *solver, const Bond *bond, Vec3 spin) {
    Mat3 turning = {0};
    for (const uint32_t *id = bond->joint->ids; id < bond->joint->ids + ENDS; id++)
        if (moves(solver, *id))
            turning = mat3_add_scaled(
                turning,
                actor_inverse_inertia(solver, *id,
                                      coupled_body(solver, *id)->collider.pose.orientation),
                1);
    Quat axes;
    Vec3 own = mat3_principal(turning, &axes);
    Vec3 dampings = vec3_min(vec3_all(bond->plan->turn_damping),
                             vec3_div(vec3_all(DAMPER_SHARE / solver->step), own));
    return quat_rotate(axes, vec3_negate(vec3_mul(dampings, quat_unrotate(axes, spin))));
}

static Vec3 spring_torque(const Coupled *solver, const Bond *bond, const End *ends) {
    Vec3 spin = vec3_sub(ends[END_BODY].motion.spin, ends[END_BASE].motion.spin);
    const JointDesc *plan = bond->plan;
    Vec3 torque = vec3_scale(turn_of(bond, ends), -number_or(plan->turn_stiffness, 0));
    double damping = tamed(plan->turn_damping, bond->inertia, solver->step);
    if (plan->type == JOINT_HINGE) {
        Vec3 axis = quat_rotate(ends[END_BASE].frame.orientation, vec3_axis(0));
        return vec3_add_scaled(torque, axis, -damping * vec3_dot(spin, axis));
    }
    return damping < plan->turn_damping && plan->role == ROLE_NONE
               ? vec3_add(torque, tamed_torque(solver, bond, spin))
               : vec3_add_scaled(torque, spin, -damping);
}

static void pull(Coupled *solver, Bond *bond) {
    End ends[ENDS] = {bond_end(solver, bond, END_BODY), bond_end(solver, bond, END_BASE)};
    bond->spring = (Twist){bond->mass > 0 ? spring_force(solver, bond, ends) : vec3_all(0),
                           bond->inertia > 0 ? spring_torque(solver, bond, ends) : vec3_all(0)};
    for (int side = 0; side < ENDS; side++) {
        uint32_t id = bond->joint->ids[side];
        if (!is_awake(solver, id))
            continue;
        Actor *actor = &solver->actors[id];
        double sign = side == END_BODY ? 1 : -1;
        Vec3 force = bond->spring.velocity;
        if (actor->flesh)
            hold_push(actor->flesh, bond->holds[side].items, bond->holds[side].count,
                      offsetof(Node, tug), vec3_scale(force, sign));
        else
            actor->wrench = motion_add_scaled(
                actor->wrench,
                (Twist){force, vec3_add(bond->spring.spin, vec3_cross(ends[side].arm, force))},
                sign);
    }
}

void springs_pull(Coupled *solver) {
    for (size_t i = 0; i < solver->awake.count; i++) {
        Actor *actor = &solver->actors[solver->awake.items[i]];
        actor->wrench = (Twist){0};
        for (size_t k = 0; actor->flesh && k < actor->flesh->count; k++)
            actor->flesh->nodes[k].tug = vec3_all(0);
    }
    for (size_t i = 0; i < solver->joined.count; i++) {
        Bond *bond = &solver->bonds.items[solver->joined.items[i]];
        if (bond_holds(bond) && (bond->mass > 0 || bond->inertia > 0))
            pull(solver, bond);
    }
}

double springs_longest_step(const Coupled *solver, double usual) {
    double square = 0, rate = 0, band_square = 0;
    for (size_t i = 0; i < solver->awake.count; i++) {
        double own_square = 0, own_rate = 0;
        FOR_EACH_BOND_OF(index, solver, solver->awake.items[i]) {
            const Bond *bond = &solver->bonds.items[*index];
            if (bond->plan->role == ROLE_BAND && bond->mass > 0) { // only the empty pouch is quick
                band_square += bond->plan->stiffness / bond->mass;
            } else if (bond_holds(bond) && bond->mass > 0) {
                own_square += bond->plan->stiffness / bond->mass;
                own_rate += bond->plan->damping / bond->mass;
            }
            if (bond_holds(bond) && bond->inertia > 0) {
                own_square += number_or(bond->plan->turn_stiffness, 0) / bond->inertia;
                own_rate += bond->plan->turn_damping / bond->inertia;
            }
        }
        square = scalar_max(square, own_square);
        rate = scalar_max(rate, scalar_min(own_rate, MAX_FREQUENCY));
    }
    double time = 1 / (scalar_max(sqrt(square), 2 * rate) + 1e-300);
    return scalar_min(scalar_clamp(usual / MAX_REFINEMENT, FINE_SWING * time, COARSE_SWING * time),
                      COARSE_SWING / sqrt(band_square + 1e-300));
}

double springs_energy(const Coupled *solver) {
    double twice = 0;
    for (const Bond *bond = solver->bonds.items; bond < solver->bonds.items + solver->bonds.count;
         bond++) {
        if (!bond_holds(bond) || (bond->mass == 0 && bond->inertia == 0))
            continue;
        End ends[ENDS] = {bond_end(solver, bond, END_BODY), bond_end(solver, bond, END_BASE)};
        Vec3 stretch = stretch_of(bond, ends), turn = turn_of(bond, ends);
        twice += bond->mass > 0 ? bond->plan->stiffness * vec3_dot(stretch, stretch) : 0;
        twice +=
            bond->inertia > 0 ? number_or(bond->plan->turn_stiffness, 0) * vec3_dot(turn, turn) : 0;
    }
    return twice / 2;
}
