// Joint lifetime: creation, load tracking, breaking and release.
#include "physics/engine/joints.h"

// An impact between rigid bodies has no duration, and so no finite force. Loads are smoothed over
// this time, s, which is about how long a real one lasts.
#define LOAD_TIME 0.01

// A latched body that has stopped gaining on its plane is let go after this long, s.
#define STALL_TIME 1

static void constraint_init(JointConstraint *rows) {
    rows->constraint =
        (Constraint){{1, 0, 0}, .points = &rows->point, .angular = &rows->angular, .count = 1};
}

void joints_create(Engine *engine) {
    const World *world = engine->world;
    const Model *model = world->model;
    ARRAY_RESIZE(engine->joints, model->joints.count);
    for (size_t i = 0; i < model->joints.count; i++) {
        const Joint *def = &model->joints.items[i];
        JointSim *joint = &engine->joints.items[i];
        *joint =
            (JointSim){def, &world->scene->joints.items[def->desc_index], .state.end = INFINITY};
        constraint_init(&joint->main);
        if (joint->desc->motor)
            constraint_init(joint->motor = memory_new(1, sizeof *joint->motor));
        engine->has_unlimited_motors |= joint_has_unlimited_motor(joint);
        for (int side = 0; side < JOINT_ENDS; side++) {
            if (def->ids[side] == WORLD_ID)
                continue;
            BodySim *sim = &engine->sims[def->ids[side]];
            sim->first_joint++;
            if (sim->soft)
                joint->attachments[side] = soft_body_attach(sim->soft, def->frames[side].position);
        }
    }
    for (size_t id = 0; id < world->bodies.count; id++)
        engine->sims[id + 1].first_joint += engine->sims[id].first_joint;
    ARRAY_RESIZE(engine->joints_by_body, engine->sims[world->bodies.count].first_joint);
    for (size_t i = JOINT_ENDS * model->joints.count; i-- > 0;) {
        uint32_t id = model->joints.items[i / JOINT_ENDS].ids[i % JOINT_ENDS];
        if (id != WORLD_ID)
            engine->joints_by_body.items[--engine->sims[id].first_joint] =
                (uint32_t)(i / JOINT_ENDS);
    }
}

void joints_free(Engine *engine) {
    for (JointSim *joint = engine->joints.items; engine->joints.count--; joint++) {
        free(joint->attachments[END_BODY].items);
        free(joint->attachments[END_BASE].items);
        free(joint->motor);
    }
    free(engine->joints.items);
    free(engine->joints_by_body.items);
}

static void break_joint(const Engine *engine, JointSim *joint) {
    joint->state = (JointState){.end = engine->span_start + engine->now};
    uint32_t a = joint->def->ids[END_BODY], b = joint->def->ids[END_BASE];
    const Pair *pair =
        b == WORLD_ID ? NULL : broad_phase_find_pair(&engine->world->broad_phase, a, b);
    if (pair && pair->contact) // its gaps were for bodies in mortar
        pair->contact->drift = INFINITY;
}

void joints_break_all(const Engine *engine, uint32_t id) {
    FOR_EACH_JOINT_OF(index, engine, id) {
        if (joint_is_intact(&engine->joints.items[*index]))
            break_joint(engine, &engine->joints.items[*index]);
    }
}

double joints_release(Engine *engine) {
    if (engine->next_release > engine->span_start + TIME_ROUNDING)
        return engine->next_release;
    engine->next_release = INFINITY;
    for (size_t i = 0; i < engine->joints.count; i++) {
        JointSim *joint = &engine->joints.items[i];
        if (!joint_is_intact(joint))
            continue;
        if (joint->desc->release <= engine->span_start + TIME_ROUNDING) {
            path_interrupt(engine, joint->def->ids[END_BODY]);
            path_interrupt(engine, joint->def->ids[END_BASE]);
            break_joint(engine, joint);
        } else if (joint->desc->release < engine->next_release) {
            engine->next_release = joint->desc->release;
        }
    }
    return engine->next_release;
}

void joints_wake(Engine *engine, uint32_t id) {
    FOR_EACH_JOINT_OF(index, engine, id) {
        const JointSim *joint = &engine->joints.items[*index];
        if (joint_is_intact(joint))
            path_interrupt(engine, joint->def->ids[joint->def->ids[END_BODY] == id]);
    }
}

void joint_begin_sleep(JointSim *joint) {
    Twist wrench =
        twist_add_scaled(constraint_wrench(&joint->main.constraint, SOLVE_END), joint->spring, 1);
    joint->state.force = joint->loads[BLOCK_LINEAR] = vec3_length(wrench.velocity);
    joint->state.torque = joint->loads[BLOCK_ANGULAR] = vec3_length(wrench.spin);
}

bool joint_is_driven(const Engine *engine, const JointSim *joint) {
    const JointDesc *desc = joint->desc;
    bool is_driven = (desc->motor && desc->motor->speed != 0) ||
                     (desc->control && desc->control->idle_damping == 0);
    for (const uint32_t *id = joint->def->ids; id < joint->def->ids + JOINT_ENDS; id++)
        is_driven |= *id != WORLD_ID && drive_moves(engine, *id);
    return is_driven;
}

static double break_threshold(const JointSim *joint, int block) {
    return number_or(block == BLOCK_LINEAR ? joint->desc->break_force : joint->desc->break_torque,
                     INFINITY);
}

double joint_max_impulse(const JointSim *joint, int block, double duration) {
    const JointControl *control = joint->desc->control;
    if (control && control->strength > 0 && block == BLOCK_LINEAR)
        return control->strength * duration;
    return break_threshold(joint, block) * (LOAD_TIME + duration) - joint->loads[block] * LOAD_TIME;
}

static void add_link(const Engine *engine, Island *island, const JointSim *joint,
                     Constraint *constraint) {
    const uint32_t *ids = joint->def->ids;
    uint32_t link = (uint32_t)ARRAY_PUSH(
        island->problem.links,
        (ConstraintLink){constraint, island_slot(engine, ids[END_BASE]),
                         island_slot(engine, ids[END_BODY]), constraint_kind(constraint, false)});
    for (int side = 0; side < JOINT_ENDS; side++) {
        size_t first = island->weights.count;
        ARRAY_APPEND(island->weights, joint->attachments[side]);
        if (joint->attachments[side].count)
            soft_add_proxy(island, engine->sims[ids[side]].soft, first, link, side == END_BODY);
    }
}

void joints_add_links(const Engine *engine, Island *island) {
    FOR_EACH_JOINT_IN(joint, engine, island) {
        if (joint->motor) // first, so that a sweep ends with the joint's limits met
            add_link(engine, island, joint, &joint->motor->constraint);
        joint->link = (uint32_t)island->problem.links.count;
        add_link(engine, island, joint, &joint->main.constraint);
    }
}

void joint_push_members(const Engine *engine, Island *island, const JointSim *joint,
                        const Vec3 arms[JOINT_ENDS], Twist wrench, double multiple, size_t member) {
    for (int side = 0; side < JOINT_ENDS; side++) {
        uint32_t id = joint->def->ids[side];
        if (!is_dynamic(engine, id))
            continue;
        const BodySim *sim = &engine->sims[id];
        double sign = side == END_BODY ? 1 : -1;
        Twist *impulse = &island->members.items[sim->slot].impulse;
        if (sim->soft)
            attachment_scatter(
                sim->soft, joint->attachments[side].items, joint->attachments[side].count, member,
                vec3_scale(wrench.velocity,
                           member == offsetof(SoftNode, velocity_gain) ? sign * multiple : sign));
        else
            *impulse = twist_add_scaled(
                *impulse,
                (Twist){wrench.velocity,
                        vec3_add(wrench.spin, vec3_cross(arms[side], wrench.velocity))},
                sign * multiple);
    }
}

static double motor_effort(const JointSim *joint, SolveKind kind) {
    Twist wrench = constraint_wrench(&joint->motor->constraint, kind);
    return vec3_dot(vec3_add(wrench.velocity, wrench.spin), joint->motor->constraint.normal);
}

static bool is_unlatched(const Engine *engine, const Island *island, const JointSim *joint) {
    const JointControl *control = joint->desc->control;
    double time = engine->span_start + engine->now;
    if (!control || vec3_is_zero(control->latch_normal) || time <= control->latch_time)
        return false;
    const RigidBody *body = body_at(engine, joint->def->ids[END_BODY]);
    double speed = vec3_dot(body->motion.velocity, control->latch_normal);
    double height = vec3_dot(vec3_sub(body->collider.pose.position, control->latch_point),
                             control->latch_normal);
    return height + speed * island->step >= 0 ||
           (speed <= 0 && time > control->latch_time + STALL_TIME);
}

static void update_load(const Engine *engine, const Island *island, JointSim *joint, SolveKind kind,
                        double fraction) {
    double duration = kind == SOLVE_END ? island->step : 0;
    Twist impulse = twist_add_scaled(twist_add_scaled((Twist){0}, joint->spring, duration),
                                     constraint_wrench(&joint->main.constraint, kind),
                                     fraction * island->problem.duration);
    bool breaks = kind == SOLVE_END && is_unlatched(engine, island, joint);
    joint->is_steady = true;
    for (int block = 0; block < JOINT_BLOCKS; block++) {
        double size = vec3_length(block == BLOCK_LINEAR ? impulse.velocity : impulse.spin);
        joint->loads[block] = (joint->loads[block] * LOAD_TIME + size) / (LOAD_TIME + duration);
        joint->is_steady &= size < 0.999 * break_threshold(joint, block) * duration;
        breaks |= joint->loads[block] >= (1 - 1e-6) * break_threshold(joint, block);
    }
    joint->state.force = joint->loads[BLOCK_LINEAR];
    joint->state.torque = joint->loads[BLOCK_ANGULAR];
    if (joint->motor && kind == SOLVE_END)
        joint->state.effort = motor_effort(joint, kind);
    if (joint->desc->type == JOINT_HINGE)
        joint->angle = joint_twist_angle(
            joint_frame(engine, joint, END_BODY, engine->now).pose.orientation,
            joint_frame(engine, joint, END_BASE, engine->now).pose.orientation, joint->angle);
    if (breaks)
        break_joint(engine, joint);
}

void joints_take_results(const Engine *engine, Island *island, SolveKind kind, double fraction) {
    FOR_EACH_JOINT_IN(joint, engine, island) {
        if (!joint_is_intact(joint))
            continue;
        if (kind == SOLVE_MEAN) {
            joint_accumulate_yield(engine, island, joint);
            joint_check_motor(engine, island, joint);
        } else {
            update_load(engine, island, joint, kind, fraction);
        }
    }
}

// Over a step a motor turns at the mean velocity. In an impact only one of unlimited effort acts.
static double motor_speed(const Engine *engine, const Island *island, const JointSim *joint,
                          SolveKind kind) {
    if (kind == SOLVE_IMPACT)
        return joint->desc->motor->speed;
    Twist means[JOINT_ENDS];
    for (int side = 0; side < JOINT_ENDS; side++) {
        uint32_t slot = island_slot(engine, joint->def->ids[side]);
        means[side] = slot == FIXED_SLOT ? (Twist){0} : island->members.items[slot].mean;
    }
    const Constraint *constraint = &joint->motor->constraint;
    Vec3 rate =
        joint->desc->type == JOINT_HINGE
            ? vec3_add(vec3_sub(means[END_BODY].spin, means[END_BASE].spin), joint->drive.spin)
            : vec3_add(constraint_velocity(constraint, (Vec3){0}, means[END_BASE], means[END_BODY]),
                       joint->drive.velocity);
    return vec3_dot(rate, constraint->normal);
}

double joints_power(const Engine *engine, const Island *island, SolveKind kind) {
    double power = 0;
    FOR_EACH_JOINT_IN(joint, engine, island) {
        Twist wrench = constraint_wrench(&joint->main.constraint, kind);
        if (kind == SOLVE_END)
            wrench =
                twist_add_scaled(twist_add_scaled(wrench, joint->spring, 1), joint->early, 0.5);
        if (joint->motor) {
            wrench =
                twist_add_scaled(wrench, constraint_wrench(&joint->motor->constraint, kind), 1);
            // It meets a limit only as the step ends, so it has not strained against that all
            // along.
            bool is_stopped = vec3_dot(joint->desc->type == JOINT_HINGE
                                           ? joint->main.angular.torque[kind]
                                           : vec3_scale(joint->main.constraint.normal,
                                                        joint->main.point.force[kind]),
                                       joint->main.constraint.normal) *
                                  joint->desc->motor->speed <
                              -1e-9 * fabs(joint->desc->motor->speed * motor_effort(joint, kind));
            power += (is_stopped && kind == SOLVE_END ? joint->state.effort
                                                      : motor_effort(joint, kind)) *
                     motor_speed(engine, island, joint, kind);
        }
        power -= twist_dot(wrench, joint->drive);
    }
    return power;
}
