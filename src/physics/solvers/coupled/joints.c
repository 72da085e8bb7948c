// A joint's life: it holds, bears loads, and ends by breaking or by being released.
#include "physics/solvers/coupled/joints.h"

// A blow between rigid bodies has no duration, and so no finite force. Loads are smoothed over this
// time, s, which is about how long a real one lasts.
#define LOAD_TIME 0.01

void bonds_create(Coupled *solver) {
    const World *world = solver->world;
    const Model *model = world->model;
    ARRAY_RESERVE(solver->bonds, model->joints.count);
    for (const Joint *joint = model->joints.items;
         joint < model->joints.items + model->joints.count; joint++) {
        Bond bond = {joint, &world->scene->joints.items[joint->plan], .state.end = INFINITY};
        for (int side = 0; side < ENDS; side++) {
            if (joint->ids[side] == WORLD_ID)
                continue;
            Actor *actor = &solver->actors[joint->ids[side]];
            actor->first_bond++;
            if (actor->flesh)
                bond.holds[side] = flesh_spread_hold(actor->flesh, joint->frames[side].position);
        }
        springs_weigh(solver, &bond);
        ARRAY_PUSH(solver->bonds, bond);
    }
    for (size_t id = 0; id < world->bodies.count; id++)
        solver->actors[id + 1].first_bond += solver->actors[id].first_bond;
    ARRAY_RESIZE(solver->bonds_by_body, solver->actors[world->bodies.count].first_bond);
    for (size_t i = ENDS * model->joints.count; i-- > 0;) {
        uint32_t id = model->joints.items[i / ENDS].ids[i % ENDS];
        if (id != WORLD_ID)
            solver->bonds_by_body.items[--solver->actors[id].first_bond] = (uint32_t)(i / ENDS);
    }
}

void bonds_free(Coupled *solver) {
    for (size_t i = 0; i < ENDS * solver->bonds.count; i++)
        free(solver->bonds.items[i / ENDS].holds[i % ENDS].items);
    free(solver->bonds.items);
    free(solver->bonds_by_body.items);
}

static void end_bond(Coupled *solver, Bond *bond) {
    for (int side = 0; side < ENDS; side++)
        if (bond->joint->ids[side] != WORLD_ID)
            rest_wake(solver, bond->joint->ids[side]);
    bond->state = (JointState){.end = solver->time};
}

// The load leaves as the pouch passes the fork, or if that fails, once it has stopped gaining on
// it.
static bool is_launched(const Coupled *solver, const Bond *tie) {
    const Scene *scene = solver->world->scene;
    if (solver->time <= scene->sling->release)
        return false;
    Vec3 aim = sling_aim(scene->sling, scene->physics.gravity);
    Vec3 fork = vec3_lerp(scene->sling->left, scene->sling->right, 0.5);
    const RigidBody *load = coupled_body(solver, tie->joint->ids[END_BODY]);
    double speed = vec3_dot(load->motion.velocity, aim);
    return vec3_dot(vec3_sub(load->collider.pose.position, fork), aim) + speed * solver->step >=
               0 ||
           (speed <= 0 && solver->time > scene->sling->release + 1);
}

double bonds_release(Coupled *solver) {
    double next = INFINITY;
    for (Bond *bond = solver->bonds.items; bond < solver->bonds.items + solver->bonds.count;
         bond++) {
        if (!bond_holds(bond))
            continue;
        if (bond->plan->release <= solver->time + 1e-12 ||
            (bond->plan->role == ROLE_TIE && is_launched(solver, bond)))
            end_bond(solver, bond);
        else if (bond->plan->release < next)
            next = bond->plan->release;
    }
    return next;
}

void bonds_list(Coupled *solver) {
    solver->joined.count = 0;
    for (uint32_t i = 0; i < solver->bonds.count; i++) {
        const Bond *bond = &solver->bonds.items[i];
        if (bond_holds(bond) && (is_awake(solver, bond->joint->ids[END_BODY]) ||
                                 is_awake(solver, bond->joint->ids[END_BASE])))
            ARRAY_PUSH(solver->joined, i);
    }
}

static double strength_of(const Bond *bond, int row) {
    return number_or(row == ROW_PLACE ? bond->plan->break_force : bond->plan->break_torque,
                     INFINITY);
}

// Enough to stretch the bands and move the load, so that what is in the way stops it, N.
static double hand_strength(const Coupled *solver) {
    const Sling *sling = solver->world->scene->sling;
    const Bond *tie = &solver->bonds.items[solver->bonds.count - 1];
    double mass = 1 / coupled_body(solver, tie->joint->ids[END_BODY])->inverse_mass;
    double drawn = vec3_distance(bond_end(solver, tie, END_BASE).frame.position, sling->right);
    return 2 * sling->stiffness * drawn +
           mass *
               (4 * solver->world->gravity + 30 * sling->pull / (sling->release * sling->release));
}

double bond_capacity(const Coupled *solver, const Bond *bond, int row, double duration) {
    if (bond->plan->role == ROLE_HAND && row == ROW_PLACE)
        return hand_strength(solver) * duration;
    return strength_of(bond, row) * (LOAD_TIME + duration) - bond->loads[row] * LOAD_TIME;
}

void bond_bear(Coupled *solver, Bond *bond, double duration) {
    const Vec3 impulses[JOINT_ROWS] = {
        vec3_add_scaled(bond->rows[ROW_PLACE].impulse, bond->spring.velocity, duration),
        vec3_add_scaled(vec3_scale(bond->rows[ROW_TURN].impulse, bond->rows[ROW_TURN].radius),
                        bond->spring.spin, duration)};
    bool breaks = false;
    for (int k = 0; k < JOINT_ROWS; k++) {
        bond->loads[k] =
            (bond->loads[k] * LOAD_TIME + vec3_length(impulses[k])) / (LOAD_TIME + duration);
        breaks |= bond->loads[k] >= (1 - 1e-6) * strength_of(bond, k);
    }
    bond->state.force = bond->loads[ROW_PLACE];
    bond->state.torque = bond->loads[ROW_TURN];
    if (bond->plan->type == JOINT_HINGE)
        bond->angle = frames_twist(bond_end(solver, bond, END_BODY).frame.orientation,
                                   bond_end(solver, bond, END_BASE).frame.orientation, bond->angle);
    if (breaks)
        end_bond(solver, bond);
}
