#include "physics/solvers/coupled/joints.h"

// The share of the time before its release for which a sling is drawn back. Then it is held.
#define DRAWING_SHARE 0.7

// How far back the hand is, and how fast it goes.
static Waypoint hand_at(const Scene *scene, double time) {
    const Sling *sling = scene->sling;
    Vec3 back = vec3_scale(sling_aim(sling, scene->physics.gravity), -sling->pull);
    double drawn = DRAWING_SHARE * sling->release;
    return waypoint_between((Waypoint){0}, (Waypoint){drawn, back}, scalar_min(time, drawn));
}

static End end_in_world(const Coupled *solver, const Bond *bond, double time) {
    End end = {.frame = bond->joint->frames[END_BASE]};
    if (bond->plan->role == ROLE_HAND) {
        Waypoint hand = hand_at(solver->world->scene, time);
        end.frame.position = vec3_add(end.frame.position, hand.position);
        end.motion.velocity = hand.velocity;
    }
    return end;
}

End bond_end(const Coupled *solver, const Bond *bond, int side) {
    uint32_t id = bond->joint->ids[side];
    if (id == WORLD_ID)
        return end_in_world(solver, bond, solver->time);
    const RigidBody *body = coupled_body(solver, id);
    End end = {.frame = pose_compose(body->collider.pose, bond->joint->frames[side])};
    const Flesh *flesh = solver->actors[id].flesh;
    if (flesh) {
        const Hold *hold = &bond->holds[side];
        end.frame.position = hold_place(flesh, hold->items, hold->count);
        end.motion.velocity =
            hold_vector(flesh, hold->items, hold->count, offsetof(Node, velocity));
        return end;
    }
    end.arm = vec3_sub(end.frame.position, body->collider.pose.position);
    end.motion = (Twist){motion_at(body->motion, end.arm), body->motion.spin};
    return end;
}

End bond_end_foreseen(const Coupled *solver, const Bond *bond, int side) {
    uint32_t id = bond->joint->ids[side];
    End end = bond_end(solver, bond, side);
    if (id == WORLD_ID) {
        end.frame = end_in_world(solver, bond, solver->time + solver->step).frame;
        end.motion = (Twist){0}; // a problem's rows know nothing of it
    } else if (solver->actors[id].flesh) {
        end.frame.position = vec3_add_scaled(end.frame.position, end.motion.velocity, solver->step);
    } else if (solver->actors[id].awake) {
        Twist mean = motion_add_scaled(coupled_body(solver, id)->motion,
                                       solver->actors[id].acceleration, solver->step / 2);
        end.frame = pose_compose(actor_pose_after(solver, id, mean, solver->step),
                                 bond->joint->frames[side]);
        end.motion = (Twist){motion_at(mean, end.arm), mean.spin};
    }
    return end;
}

Vec3 frames_turn(Quat body, Quat base) {
    Quat turn = quat_mul(body, quat_inverse(base));
    Vec3 axis = vec3_scale(quat_vector_part(turn), copysign(1, turn.w));
    return vec3_scale(vec3_unit(axis), 2 * scalar_atan2(vec3_length(axis), fabs(turn.w)));
}

double frames_twist(Quat body, Quat base, double near) {
    Quat turn = quat_mul(quat_inverse(base), body);
    double angle = 2 * scalar_atan2(turn.x, turn.w);
    return angle - 2 * PI * floor((angle - near) / (2 * PI) + 0.5);
}
