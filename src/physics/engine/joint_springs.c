// Joint springs and dampers: explicit forces, with steps short enough to resolve them.
#include "physics/engine/joints.h"

// A spring with a higher angular frequency than this, rad/s, is taken as a rigid joint. It would
// stretch by nanometres under its body's weight.
#define MAX_FREQUENCY 5e4

// Radians of phase in a step: to follow an oscillation closely, and merely to stay stable.
#define ACCURATE_PHASE 0.05
#define STABLE_PHASE 0.5

// A stiff spring may shorten the step this many times for the sake of following it closely.
#define MAX_REFINEMENT 16

// A damper takes at most this fraction of the motion in a step.
#define DAMPER_FRACTION 0.25

static bool moves(const Engine *engine, uint32_t id) {
    return id != WORLD_ID && !rigid_body_is_fixed(body_at(engine, id));
}

// The inverse inertia that a hinge's spring meets in one of its bodies. One whose anchor is held
// still swings about that, not about its centre.
static double hinge_inverse_inertia(const Engine *engine, const JointSim *joint, int side) {
    uint32_t id = joint->def->ids[side];
    const RigidBody *body = body_at(engine, id);
    Pose frame = joint->def->frames[side];
    Vec3 axis = quat_rotate(frame.orientation, vec3_axis(0));
    Vec3 direction = quat_unrotate(rigid_body_axes(body, QUAT_IDENTITY), axis),
         squares = vec3_mul(direction, direction);
    if (moves(engine, joint->def->ids[!side]) || !isnan(joint->desc->stiffness))
        return vec3_dot(squares, body->inverse_inertia);
    Vec3 arm = vec3_reject(frame.position, axis);
    return 1 / (vec3_dot(vec3_div(squares, body->inverse_inertia), vec3_splat(1)) +
                vec3_dot(arm, arm) / body->inverse_mass);
}

void springs_compute_masses(const Engine *engine, JointSim *joint) {
    double inverse_mass = 0, inverse_inertia = 0;
    for (int side = 0; side < JOINT_ENDS; side++) {
        uint32_t id = joint->def->ids[side];
        if (!moves(engine, id))
            continue;
        const RigidBody *body = body_at(engine, id);
        const SoftBody *soft = engine->sims[id].soft;
        Vec3 arm = joint->def->frames[side].position;
        inverse_inertia += joint->desc->type == JOINT_HINGE
                               ? hinge_inverse_inertia(engine, joint, side)
                               : vec3_max_component(body->inverse_inertia);
        if (joint->desc->type == JOINT_SLIDER) // which cannot turn
            arm = vec3_splat(0);
        if (!soft)
            inverse_mass +=
                body->inverse_mass + vec3_dot(arm, arm) * vec3_max_component(body->inverse_inertia);
        for (const NodeWeight *weight = joint->attachments[side].items;
             soft && weight < joint->attachments[side].items + joint->attachments[side].count;
             weight++)
            inverse_mass +=
                weight->weight * weight->weight * soft->nodes[weight->node].inverse_mass;
    }
    const JointDesc *desc = joint->desc;
    double max_squared = MAX_FREQUENCY * MAX_FREQUENCY;
    double stiffness = desc->type == JOINT_SLIDER && desc->damping > 0
                           ? number_or(desc->stiffness, 0)
                           : desc->stiffness;
    bool has_angular_spring =
        !isnan(desc->turn_stiffness) || (desc->turn_damping > 0 && desc->type != JOINT_FIXED);
    joint->mass = stiffness * inverse_mass < max_squared && inverse_mass > 0 ? 1 / inverse_mass : 0;
    joint->inertia = has_angular_spring &&
                             number_or(desc->turn_stiffness, 0) * inverse_inertia < max_squared &&
                             inverse_inertia > 0
                         ? 1 / inverse_inertia
                         : 0;
}

static Vec3 spring_extension(const JointSim *joint, const JointFrame *ends) {
    Vec3 offset = vec3_sub(ends[END_BODY].pose.position, ends[END_BASE].pose.position);
    if (joint->desc->type == JOINT_SLIDER)
        return vec3_sub(offset, vec3_reject(offset, joint_frame_axis(&ends[END_BASE])));
    if (!joint_is_distance_type(joint->desc))
        return offset;
    double extension = vec3_length(offset) - joint->def->length;
    return vec3_scale(vec3_normalize(offset),
                      joint->desc->type == JOINT_ROPE ? scalar_max(extension, 0) : extension);
}

static Vec3 spring_rotation(const JointSim *joint, const JointFrame *ends) {
    Quat body = ends[END_BODY].pose.orientation, base = ends[END_BASE].pose.orientation;
    if (joint->desc->type != JOINT_HINGE)
        return joint_relative_rotation(body, base);
    return vec3_scale(quat_rotate(base, vec3_axis(0)), joint_twist_angle(body, base, joint->angle));
}

static double clamp_damping(double damping, double mass, double step) {
    return scalar_min(damping, DAMPER_FRACTION * mass / step);
}

static bool throws_load(const JointSim *joint) {
    return joint->desc->control && joint->desc->control->idle_damping > 0;
}

// Whether it has thrown its load.
static bool is_idle(const Engine *engine, const JointSim *joint) {
    if (!throws_load(joint))
        return false;
    FOR_EACH_JOINT_OF(index, engine, joint->def->ids[END_BODY]) {
        const JointSim *other = &engine->joints.items[*index];
        if (joint_is_intact(other) && other->desc->control && !throws_load(other))
            return false;
    }
    return true;
}

static Vec3 spring_force(const Engine *engine, const JointSim *joint, const JointFrame *ends,
                         double step) {
    const JointDesc *desc = joint->desc;
    Vec3 extension = spring_extension(joint, ends);
    Vec3 velocity = vec3_sub(ends[END_BODY].motion.velocity, ends[END_BASE].motion.velocity);
    double damping = desc->damping;
    if (is_idle(engine, joint)) {
        damping = desc->control->idle_damping * sqrt(desc->stiffness * joint->mass);
    } else if (desc->type == JOINT_SLIDER) {
        velocity = vec3_sub(velocity, vec3_reject(velocity, joint_frame_axis(&ends[END_BASE])));
    } else if (joint_is_distance_type(desc)) {
        Vec3 direction =
            vec3_normalize(vec3_sub(ends[END_BODY].pose.position, ends[END_BASE].pose.position));
        double rate = vec3_dot(velocity, direction);
        if (desc->type == JOINT_ROPE && damping > 0) // it never pushes
            rate = vec3_is_zero(extension)
                       ? 0
                       : scalar_max(rate, -vec3_length(extension) * desc->stiffness / damping);
        velocity = vec3_scale(direction, rate);
    }
    return vec3_add_scaled(vec3_scale(extension, -number_or(desc->stiffness, 0)), velocity,
                           -clamp_damping(damping, joint->mass, step));
}

// A slender body twists far more easily than it swings, so the damping is clamped about each axis.
static Vec3 clamped_damping_torque(const Engine *engine, const JointSim *joint, Vec3 spin,
                                   double step) {
    Mat3 inverse_inertia = {0};
    for (const uint32_t *id = joint->def->ids; id < joint->def->ids + JOINT_ENDS; id++)
        if (moves(engine, *id))
            inverse_inertia = mat3_add_scaled(
                inverse_inertia,
                rigid_body_inverse_inertia(body_at(engine, *id),
                                           body_at(engine, *id)->collider.pose.orientation),
                1);
    Quat axes;
    Vec3 principal = mat3_eigen(inverse_inertia, &axes);
    Vec3 dampings = vec3_min(vec3_splat(joint->desc->turn_damping),
                             vec3_div(vec3_splat(DAMPER_FRACTION / step), principal));
    return quat_rotate(axes, vec3_negate(vec3_mul(dampings, quat_unrotate(axes, spin))));
}

static Vec3 spring_torque(const Engine *engine, const JointSim *joint, const JointFrame *ends,
                          double step) {
    Vec3 spin = vec3_sub(ends[END_BODY].motion.spin, ends[END_BASE].motion.spin);
    const JointDesc *desc = joint->desc;
    Vec3 torque = vec3_scale(spring_rotation(joint, ends), -number_or(desc->turn_stiffness, 0));
    double damping = clamp_damping(desc->turn_damping, joint->inertia, step);
    if (desc->type == JOINT_HINGE) {
        Vec3 axis = quat_rotate(ends[END_BASE].pose.orientation, vec3_axis(0));
        return vec3_add_scaled(torque, axis, -damping * vec3_dot(spin, axis));
    }
    return damping < desc->turn_damping && !desc->control
               ? vec3_add(torque, clamped_damping_torque(engine, joint, spin, step))
               : vec3_add_scaled(torque, spin, -damping);
}

void springs_apply_half_step(const Engine *engine, Island *island, double time) {
    for (size_t i = 0; i < island->members.count && island->has_soft; i++) {
        SoftBody *soft = engine->sims[island->members.items[i].id].soft;
        for (size_t k = 0; soft && k < soft->node_count; k++)
            soft->nodes[k].spring_acceleration = vec3_splat(0);
    }
    FOR_EACH_JOINT_IN(joint, engine, island) {
        if (joint->mass == 0 && joint->inertia == 0)
            continue;
        JointFrame ends[JOINT_ENDS] = {joint_frame(engine, joint, END_BODY, time),
                                       joint_frame(engine, joint, END_BASE, time)};
        joint->spring = (Twist){
            joint->mass > 0 ? spring_force(engine, joint, ends, island->step) : vec3_splat(0),
            joint->inertia > 0 ? spring_torque(engine, joint, ends, island->step) : vec3_splat(0)};
        joint_push_members(engine, island, joint, (const Vec3[]){ends[0].arm, ends[1].arm},
                           joint->spring, island->step / 2,
                           offsetof(SoftNode, spring_acceleration));
    }
}

double springs_max_step(const Engine *engine, const Island *island, double nominal) {
    double frequency_squared = 0, rate = 0, band_squared = 0;
    FOR_EACH_MEMBER(member, island) {
        double body_squared = 0, body_rate = 0;
        FOR_EACH_JOINT_OF(index, engine, member->id) {
            const JointSim *joint = &engine->joints.items[*index];
            if (throws_load(joint) && joint->mass > 0) { // it is quick only once idle
                band_squared += joint->desc->stiffness / joint->mass;
            } else if (joint_is_intact(joint) && joint->mass > 0) {
                body_squared += number_or(joint->desc->stiffness, 0) / joint->mass;
                body_rate += joint->desc->damping / joint->mass;
            }
            if (joint_is_intact(joint) && joint->inertia > 0) {
                body_squared += number_or(joint->desc->turn_stiffness, 0) / joint->inertia;
                body_rate += joint->desc->turn_damping / joint->inertia;
            }
        }
        frequency_squared = scalar_max(frequency_squared, body_squared);
        rate = scalar_max(rate, scalar_min(body_rate, MAX_FREQUENCY));
    }
    double time = 1 / (scalar_max(sqrt(frequency_squared), 2 * rate) + 1e-300);
    return scalar_min(
        scalar_clamp(nominal / MAX_REFINEMENT, ACCURATE_PHASE * time, STABLE_PHASE * time),
        STABLE_PHASE / sqrt(band_squared + 1e-300));
}

double springs_energy(const Engine *engine) {
    double twice = 0;
    for (const JointSim *joint = engine->joints.items;
         joint < engine->joints.items + engine->joints.count; joint++) {
        if (!joint_is_intact(joint) || (joint->mass == 0 && joint->inertia == 0))
            continue;
        JointFrame ends[JOINT_ENDS] = {joint_frame(engine, joint, END_BODY, engine->span),
                                       joint_frame(engine, joint, END_BASE, engine->span)};
        Vec3 extension = spring_extension(joint, ends), rotation = spring_rotation(joint, ends);
        twice += joint->mass > 0
                     ? number_or(joint->desc->stiffness, 0) * vec3_dot(extension, extension)
                     : 0;
        twice += joint->inertia > 0
                     ? number_or(joint->desc->turn_stiffness, 0) * vec3_dot(rotation, rotation)
                     : 0;
    }
    return twice / 2;
}
