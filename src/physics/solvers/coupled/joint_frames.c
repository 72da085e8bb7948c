// Joint frames in world space, now and as predicted, and the rotations between them.
#include "physics/solvers/coupled/joints.h"

// The fraction of the time before its release for which a sling is drawn back. Then it is held.
#define DRAW_FRACTION 0.7

// How far back the hand is, and how fast it goes.
static HermitePoint hand_at(const Scene *scene, double time) {
    const Sling *sling = scene->sling;
    Vec3 back = vec3_scale(sling_aim(sling, scene->physics.gravity), -sling->pull);
    double drawn = DRAW_FRACTION * sling->release;
    return hermite_interpolate((HermitePoint){0}, (HermitePoint){drawn, back},
                               scalar_min(time, drawn));
}

static JointFrame world_frame(const Coupled *solver, const JointSim *joint, double time) {
    JointFrame end = {.pose = joint->def->frames[END_BASE]};
    if (joint->desc->role == SLING_ROLE_HAND) {
        HermitePoint hand = hand_at(solver->world->scene, time);
        end.pose.position = vec3_add(end.pose.position, hand.position);
        end.motion.velocity = hand.velocity;
    }
    return end;
}

JointFrame joint_frame(const Coupled *solver, const JointSim *joint, int side) {
    uint32_t id = joint->def->ids[side];
    if (id == WORLD_ID)
        return world_frame(solver, joint, solver->time);
    const RigidBody *body = body_at(solver, id);
    JointFrame end = {.pose = pose_compose(body->collider.pose, joint->def->frames[side])};
    const SoftBody *soft = solver->sims[id].soft;
    if (soft) {
        const Attachment *attachment = &joint->attachments[side];
        end.pose.position = attachment_position(soft, attachment->items, attachment->count);
        end.motion.velocity = attachment_gather(soft, attachment->items, attachment->count,
                                                offsetof(SoftNode, velocity));
        return end;
    }
    end.arm = vec3_sub(end.pose.position, body->collider.pose.position);
    end.motion = (Twist){twist_velocity_at(body->motion, end.arm), body->motion.spin};
    return end;
}

JointFrame joint_frame_predicted(const Coupled *solver, const JointSim *joint, int side) {
    uint32_t id = joint->def->ids[side];
    JointFrame end = joint_frame(solver, joint, side);
    if (id == WORLD_ID) {
        end.pose = world_frame(solver, joint, solver->time + solver->step).pose;
        end.motion = (Twist){0}; // a problem's rows know nothing of it
    } else if (solver->sims[id].soft) {
        end.pose.position = vec3_add_scaled(end.pose.position, end.motion.velocity, solver->step);
    } else if (solver->sims[id].awake) {
        Twist mean = twist_add_scaled(body_at(solver, id)->motion, solver->sims[id].acceleration,
                                      solver->step / 2);
        end.pose = pose_compose(coupled_integrate_pose(solver, id, mean, solver->step),
                                joint->def->frames[side]);
        end.motion = (Twist){twist_velocity_at(mean, end.arm), mean.spin};
    }
    return end;
}

Vec3 joint_relative_rotation(Quat body, Quat base) {
    Quat rotation = quat_mul(body, quat_inverse(base));
    Vec3 axis = vec3_scale(quat_vector_part(rotation), copysign(1, rotation.w));
    return vec3_scale(vec3_normalize(axis), 2 * scalar_atan2(vec3_length(axis), fabs(rotation.w)));
}

double joint_twist_angle(Quat body, Quat base, double reference) {
    Quat rotation = quat_mul(quat_inverse(base), body);
    double angle = 2 * scalar_atan2(rotation.x, rotation.w);
    return angle - 2 * PI * floor((angle - reference) / (2 * PI) + 0.5);
}
