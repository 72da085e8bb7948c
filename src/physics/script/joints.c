// A hard joint that is torn open would have to shut within a step, and would fling its bodies. So
// a script may move jointed bodies only as their joints allow.
#include "physics/script/bindings.h"

// In the smaller body's size, or in radians.
#define MAX_TEAR 0.005

void joints_note_move(Script *script, const BodyState *state) {
    if (!script->moves)
        return;
    Move *move = &script->moves[state->id];
    if (!move->line || move->tick != script->tick)
        *move = (Move){state->pose, script->tick};
    move->line = sandbox_line(&script->sandbox);
}

// NULL if the body was not moved in this tick.
static const Move *move_of(const Script *script, uint32_t id) {
    const Move *move = id == WORLD_ID ? NULL : &script->moves[id];
    return move && move->line && move->tick == script->tick ? move : NULL;
}

// The body's end in the axes of the base's.
static Pose opening(const Script *script, const Joint *joint, bool before_moves) {
    Pose ends[ENDS];
    for (int side = 0; side < ENDS; side++) {
        const Move *move = before_moves ? move_of(script, joint->ids[side]) : NULL;
        const BodyState *state = frame_find(script->frame, joint->ids[side]);
        ends[side] = state ? pose_compose(move ? move->from : state->pose, joint->frames[side])
                           : joint->frames[side];
    }
    return pose_within(ends[END_BASE], ends[END_BODY]);
}

// How far it is turned in ways that it forbids: about the angle, if that is small.
static double forbidden_turn(const JointDesc *plan, Quat turn) {
    bool is_welded = plan->type == JOINT_FIXED && isnan(plan->turn_stiffness);
    return is_welded || plan->type == JOINT_HINGE
               ? 2 * vec3_length((Vec3){is_welded ? turn.x : 0, turn.y, turn.z})
               : 0;
}

static bool is_torn(const Script *script, const Joint *joint) {
    const JointDesc *plan = &script->scene->joints.items[joint->plan];
    if (joint_is_line(plan))
        return false;
    double size = INFINITY;
    for (int side = 0; side < ENDS; side++) {
        uint32_t id = joint->ids[side];
        if (id != WORLD_ID && !script->model->bodies.items[id].fixed)
            size = scalar_min(size, vec3_greatest(script->model->bodies.items[id].shape.half));
    }
    Pose before = opening(script, joint, true), after = opening(script, joint, false);
    double parting = vec3_length(after.position) - vec3_length(before.position);
    return (isnan(plan->stiffness) && parting > MAX_TEAR * size) ||
           forbidden_turn(plan, after.orientation) - forbidden_turn(plan, before.orientation) >
               MAX_TEAR;
}

bool joints_check(const Script *script, Error *error) {
    const Model *model = script->model;
    for (size_t i = 0; script->edits.changed.count && i < model->joints.count; i++) {
        const Joint *joint = &model->joints.items[i];
        int side = move_of(script, joint->ids[END_BODY]) ? END_BODY : END_BASE;
        const Move *move = move_of(script, joint->ids[side]);
        if (!move || !isinf(joint_soft_joint(&script->frame->joint_soft, i).end) ||
            !is_torn(script, joint))
            continue;
        uint32_t other = joint->ids[!side];
        return FAIL(error,
                    "%s:%d: this tears \"%s\" from its %s joint with %s; move it only as the "
                    "joint allows, or set its velocity",
                    script->sandbox.path, move->line, model_name(model, joint->ids[side]),
                    JOINT_NAMES[script->scene->joints.items[joint->plan].type],
                    other == WORLD_ID ? "the world" : model_name(model, other));
    }
    return true;
}
