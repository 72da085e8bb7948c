// Joint frames in world space, now and as predicted, and how fast they turn.
#include "physics/engine/joints.h"

static JointFrame world_frame(const Engine *engine, const JointSim *joint, double time) {
    JointFrame end = {.pose = joint->def->frames[END_BASE]};
    const JointControl *control = joint->desc->control;
    if (control && control->travel_time > 0) {
        HermitePoint anchor = hermite_interpolate(
            (HermitePoint){0}, (HermitePoint){control->travel_time, control->travel},
            scalar_min(engine->span_start + time, control->travel_time));
        end.pose.position = vec3_add(end.pose.position, anchor.position);
        end.motion.velocity = anchor.velocity;
    }
    return end;
}

JointFrame joint_frame(const Engine *engine, const JointSim *joint, int side, double time) {
    uint32_t id = joint->def->ids[side];
    if (id == WORLD_ID)
        return world_frame(engine, joint, time);
    const RigidBody *body = body_at(engine, id);
    DriveState state = engine->paths[id].status == BODY_DRIVEN
                           ? drive_at(engine, id, time)
                           : (DriveState){body->collider.pose, body->motion};
    JointFrame end = {.pose = pose_compose(state.pose, joint->def->frames[side])};
    const SoftBody *soft = engine->sims[id].soft;
    if (soft) {
        const Attachment *attachment = &joint->attachments[side];
        end.pose.position = attachment_position(soft, attachment->items, attachment->count);
        end.motion.velocity = attachment_gather(soft, attachment->items, attachment->count,
                                                offsetof(SoftNode, velocity));
        return end;
    }
    end.arm = vec3_sub(end.pose.position, state.pose.position);
    end.motion = (Twist){twist_velocity_at(state.motion, end.arm), state.motion.spin};
    return end;
}

JointFrame joint_frame_predicted(const Engine *engine, const Island *island, const JointSim *joint,
                                 int side) {
    uint32_t id = joint->def->ids[side];
    JointFrame end = joint_frame(engine, joint, side, island->end);
    if (!is_dynamic(engine, id)) {
        end.motion = (Twist){0};
    } else if (engine->sims[id].soft) {
        end.pose.position = vec3_add_scaled(end.pose.position, end.motion.velocity, island->step);
    } else {
        const RigidBody *body = body_at(engine, id);
        Twist mean =
            twist_add_scaled(body->motion, engine->sims[id].acceleration, island->step / 2);
        Pose pose = body->collider.pose;
        end.motion = (Twist){twist_velocity_at(mean, end.arm), mean.spin};
        pose.position = vec3_add_scaled(pose.position, mean.velocity, island->step);
        rigid_body_integrate_rotation(body, island->step, &pose.orientation, &mean.spin);
        end.pose = pose_compose(pose, joint->def->frames[side]);
    }
    return end;
}

Vec3 joint_relative_rotation(Quat body, Quat base) {
    Quat rotation = quat_mul(body, quat_inverse(base));
    Vec3 axis = vec3_scale(quat_vector_part(rotation), copysign(1, rotation.w));
    double squared = vec3_dot(axis, axis);
    if (squared < 1e-6) // the arcsine's series
        return vec3_scale(axis, 2 + squared / 3);
    return vec3_scale(vec3_normalize(axis), 2 * scalar_atan2(sqrt(squared), fabs(rotation.w)));
}

double joint_twist_angle(Quat body, Quat base, double reference) {
    Quat rotation = quat_mul(quat_inverse(base), body);
    double angle = 2 * scalar_atan2(rotation.x, rotation.w);
    return angle - 2 * PI * floor((angle - reference) / (2 * PI) + 0.5);
}

double joint_size(const Engine *engine, const JointSim *joint) {
    double size = INFINITY;
    for (int side = 0; side < JOINT_ENDS; side++)
        if (is_dynamic(engine, joint->def->ids[side]))
            size = scalar_min(size, engine->paths[joint->def->ids[side]].size);
    return size;
}

double joint_max_step(const Engine *engine, const Island *island, const JointSim *joint,
                      double max_rotation) {
    JointFrame body = joint_frame(engine, joint, END_BODY, island->start),
               base = joint_frame(engine, joint, END_BASE, island->start);
    double rate = scalar_max(vec3_length(body.motion.spin), vec3_length(base.motion.spin));
    if (joint_is_distance_type(joint->desc)) {
        double length =
            scalar_max(vec3_distance(body.pose.position, base.pose.position), joint->def->length);
        if (joint->mass > 0) // a spring may have no length
            length = scalar_max(length, joint_size(engine, joint));
        rate = scalar_max(vec3_is_zero(body.arm) && vec3_is_zero(base.arm) ? 0 : rate,
                          vec3_distance(body.motion.velocity, base.motion.velocity) /
                              (length + 1e-300));
    }
    double step = max_rotation / (rate + 1e-300);
    for (const uint32_t *id = joint->def->ids; id < joint->def->ids + JOINT_ENDS; id++)
        if (*id != WORLD_ID && engine->sims[*id].kinematic)
            step = scalar_min(step, engine->sims[*id].kinematic->max_step);
    return step;
}

// About any axis perpendicular to the arm, which is in the body's local frame.
static double max_inverse_inertia_across(const RigidBody *body, Vec3 arm) {
    Vec3 inverse = body->inverse_inertia;
    Vec3 direction = vec3_normalize(quat_unrotate(rigid_body_axes(body, QUAT_IDENTITY), arm));
    Vec3 squares = vec3_mul(direction, direction);
    double mean = vec3_dot(inverse, vec3_sub(vec3_splat(1), squares)) / 2;
    double product = vec3_dot(
        squares, (Vec3){inverse.y * inverse.z, inverse.z * inverse.x, inverse.x * inverse.y});
    return mean + sqrt(scalar_max(mean * mean - product, 0));
}

double joints_tension_squared(const Engine *engine, uint32_t id) {
    const RigidBody *body = body_at(engine, id);
    double sum = 0;
    FOR_EACH_JOINT_OF(index, engine, id) {
        const JointSim *joint = &engine->joints.items[*index];
        if (!joint_is_intact(joint) || joint->desc->type == JOINT_FIXED ||
            joint->desc->type == JOINT_SLIDER)
            continue;
        Vec3 arm =
            joint->def->frames[joint->def->ids[END_BODY] == id ? END_BODY : END_BASE].position;
        double force =
            vec3_length(vec3_add(joint->spring.velocity,
                                 constraint_wrench(&joint->main.constraint, SOLVE_MEAN).velocity));
        sum += force * vec3_length(arm) * max_inverse_inertia_across(body, arm);
        if (joint_is_distance_type(joint->desc))
            sum += 2 * force * body->inverse_mass / scalar_max(joint->def->length, body->size);
    }
    return sum;
}
