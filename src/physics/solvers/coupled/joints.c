// Joint lifetime: creation, load tracking, breaking and timed release.
#include "physics/solvers/coupled/joints.h"

// An impact between rigid bodies has no duration, and so no finite force. Loads are smoothed over
// this time, s, which is about how long a real one lasts.
#define LOAD_TIME 0.01

void joints_create(Coupled *solver) {
    const World *world = solver->world;
    const Model *model = world->model;
    ARRAY_RESERVE(solver->joints, model->joints.count);
    for (const Joint *def = model->joints.items; def < model->joints.items + model->joints.count;
         def++) {
        JointSim joint = {def, &world->scene->joints.items[def->desc_index], .state.end = INFINITY};
        for (int side = 0; side < JOINT_ENDS; side++) {
            if (def->ids[side] == WORLD_ID)
                continue;
            CoupledBody *sim = &solver->sims[def->ids[side]];
            sim->first_joint++;
            if (sim->soft)
                joint.attachments[side] = soft_body_attach(sim->soft, def->frames[side].position);
        }
        springs_compute_masses(solver, &joint);
        ARRAY_PUSH(solver->joints, joint);
    }
    for (size_t id = 0; id < world->bodies.count; id++)
        solver->sims[id + 1].first_joint += solver->sims[id].first_joint;
    ARRAY_RESIZE(solver->joints_by_body, solver->sims[world->bodies.count].first_joint);
    for (size_t i = JOINT_ENDS * model->joints.count; i-- > 0;) {
        uint32_t id = model->joints.items[i / JOINT_ENDS].ids[i % JOINT_ENDS];
        if (id != WORLD_ID)
            solver->joints_by_body.items[--solver->sims[id].first_joint] =
                (uint32_t)(i / JOINT_ENDS);
    }
}

void joints_free(Coupled *solver) {
    for (size_t i = 0; i < JOINT_ENDS * solver->joints.count; i++)
        free(solver->joints.items[i / JOINT_ENDS].attachments[i % JOINT_ENDS].items);
    free(solver->joints.items);
    free(solver->joints_by_body.items);
}

static void break_joint(Coupled *solver, JointSim *joint) {
    for (int side = 0; side < JOINT_ENDS; side++)
        if (joint->def->ids[side] != WORLD_ID)
            sleep_wake_body(solver, joint->def->ids[side]);
    joint->state = (JointState){.end = solver->time};
}

// The load leaves as the pouch passes the fork, or if that fails, once it has stopped gaining on
// it.
static bool is_launched(const Coupled *solver, const JointSim *tie) {
    const Scene *scene = solver->world->scene;
    if (solver->time <= scene->sling->release)
        return false;
    Vec3 direction = sling_aim(scene->sling, scene->physics.gravity);
    Vec3 fork = vec3_lerp(scene->sling->left, scene->sling->right, 0.5);
    const RigidBody *load = body_at(solver, tie->def->ids[END_BODY]);
    double speed = vec3_dot(load->motion.velocity, direction);
    return vec3_dot(vec3_sub(load->collider.pose.position, fork), direction) +
                   speed * solver->step >=
               0 ||
           (speed <= 0 && solver->time > scene->sling->release + 1);
}

double joints_release(Coupled *solver) {
    double next = INFINITY;
    for (JointSim *joint = solver->joints.items;
         joint < solver->joints.items + solver->joints.count; joint++) {
        if (!joint_is_intact(joint))
            continue;
        if (joint->desc->release <= solver->time + 1e-12 ||
            (joint->desc->role == SLING_ROLE_TIE && is_launched(solver, joint)))
            break_joint(solver, joint);
        else if (joint->desc->release < next)
            next = joint->desc->release;
    }
    return next;
}

void joints_list_active(Coupled *solver) {
    solver->active_joints.count = 0;
    for (uint32_t i = 0; i < solver->joints.count; i++) {
        const JointSim *joint = &solver->joints.items[i];
        if (joint_is_intact(joint) && (is_awake(solver, joint->def->ids[END_BODY]) ||
                                       is_awake(solver, joint->def->ids[END_BASE])))
            ARRAY_PUSH(solver->active_joints, i);
    }
}

static double break_threshold(const JointSim *joint, int row) {
    return number_or(row == ROW_LINEAR ? joint->desc->break_force : joint->desc->break_torque,
                     INFINITY);
}

// Enough to stretch the bands and move the load, so that what is in the way stops it, N.
static double hand_strength(const Coupled *solver) {
    const Sling *sling = solver->world->scene->sling;
    const JointSim *tie = &solver->joints.items[solver->joints.count - 1];
    double mass = 1 / body_at(solver, tie->def->ids[END_BODY])->inverse_mass;
    double drawn = vec3_distance(joint_frame(solver, tie, END_BASE).pose.position, sling->right);
    return 2 * sling->stiffness * drawn +
           mass *
               (4 * solver->world->gravity + 30 * sling->pull / (sling->release * sling->release));
}

double joint_max_impulse(const Coupled *solver, const JointSim *joint, int row, double duration) {
    if (joint->desc->role == SLING_ROLE_HAND && row == ROW_LINEAR)
        return hand_strength(solver) * duration;
    return break_threshold(joint, row) * (LOAD_TIME + duration) - joint->loads[row] * LOAD_TIME;
}

void joint_update_load(Coupled *solver, JointSim *joint, double duration) {
    const Vec3 impulses[JOINT_ROWS] = {
        vec3_add_scaled(joint->rows[ROW_LINEAR].impulse, joint->spring.velocity, duration),
        vec3_add_scaled(
            vec3_scale(joint->rows[ROW_ANGULAR].impulse, joint->rows[ROW_ANGULAR].radius),
            joint->spring.spin, duration)};
    bool breaks = false;
    for (int k = 0; k < JOINT_ROWS; k++) {
        joint->loads[k] =
            (joint->loads[k] * LOAD_TIME + vec3_length(impulses[k])) / (LOAD_TIME + duration);
        breaks |= joint->loads[k] >= (1 - 1e-6) * break_threshold(joint, k);
    }
    joint->state.force = joint->loads[ROW_LINEAR];
    joint->state.torque = joint->loads[ROW_ANGULAR];
    if (joint->desc->type == JOINT_HINGE)
        joint->angle =
            joint_twist_angle(joint_frame(solver, joint, END_BODY).pose.orientation,
                              joint_frame(solver, joint, END_BASE).pose.orientation, joint->angle);
    if (breaks)
        break_joint(solver, joint);
}
