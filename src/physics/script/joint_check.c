// Rejects a pose edit that violates a rigid joint. The solver would remove the constraint error
// within a step, and so fling the bodies apart.
#include "physics/script/bindings.h"

// As a fraction of the smaller body's half extent, or in radians.
#define MAX_JOINT_ERROR 0.005

void joint_check_record_pose(Script *script, const BodyState *state) {
    if (!script->pose_edits)
        return;
    PoseEdit *edit = &script->pose_edits[state->id];
    if (!edit->line || edit->tick != script->tick)
        *edit = (PoseEdit){state->pose, script->tick};
    edit->line = sandbox_line(&script->sandbox);
}

// NULL if the body was not moved in this tick.
static const PoseEdit *pose_edit_of(const Script *script, uint32_t id) {
    const PoseEdit *edit = id == WORLD_ID ? NULL : &script->pose_edits[id];
    return edit && edit->line && edit->tick == script->tick ? edit : NULL;
}

// The body's joint frame, relative to the base's.
static Pose relative_frame(const Script *script, const Joint *joint, bool before_edits) {
    Pose ends[JOINT_ENDS];
    for (int side = 0; side < JOINT_ENDS; side++) {
        const PoseEdit *edit = before_edits ? pose_edit_of(script, joint->ids[side]) : NULL;
        const BodyState *state = frame_find(script->frame, joint->ids[side]);
        ends[side] = state ? pose_compose(edit ? edit->from : state->pose, joint->frames[side])
                           : joint->frames[side];
    }
    return pose_relative(ends[END_BASE], ends[END_BODY]);
}

// The rotation about the locked axes, rad, by the small-angle approximation.
static double angular_error(const JointDesc *desc, Quat rotation) {
    bool is_welded =
        desc->type == JOINT_SLIDER || (desc->type == JOINT_FIXED && isnan(desc->turn_stiffness));
    return is_welded || desc->type == JOINT_HINGE
               ? 2 * vec3_length((Vec3){is_welded ? rotation.x : 0, rotation.y, rotation.z})
               : 0;
}

// The offset along the locked axes, and past a slider's limits, m.
static double linear_error(const JointDesc *desc, Vec3 offset) {
    if (desc->type != JOINT_SLIDER)
        return isnan(desc->stiffness) ? vec3_length(offset) : 0;
    offset.x -=
        scalar_clamp(offset.x, number_or(desc->min, -INFINITY), number_or(desc->max, INFINITY));
    return vec3_length(offset);
}

static bool is_violated(const Script *script, const Joint *joint) {
    const JointDesc *desc = &script->scene->joints.items[joint->desc_index];
    if (joint_is_distance_type(desc))
        return false;
    double size = INFINITY;
    for (int side = 0; side < JOINT_ENDS; side++) {
        uint32_t id = joint->ids[side];
        if (id != WORLD_ID && !script->model->bodies.items[id].fixed)
            size = scalar_min(size, vec3_max_component(script->model->bodies.items[id].shape.half));
    }
    Pose before = relative_frame(script, joint, true), after = relative_frame(script, joint, false);
    double separation = linear_error(desc, after.position) - linear_error(desc, before.position);
    return separation > MAX_JOINT_ERROR * size ||
           angular_error(desc, after.orientation) - angular_error(desc, before.orientation) >
               MAX_JOINT_ERROR;
}

bool joint_check_edits(const Script *script, Error *error) {
    const Model *model = script->model;
    for (size_t i = 0; script->edits.changed.count && i < model->joints.count; i++) {
        const Joint *joint = &model->joints.items[i];
        int side = pose_edit_of(script, joint->ids[END_BODY]) ? END_BODY : END_BASE;
        const PoseEdit *edit = pose_edit_of(script, joint->ids[side]);
        if (!edit || !isinf(joint_soft_joint(&script->frame->joint_soft, i).end) ||
            !is_violated(script, joint))
            continue;
        uint32_t other = joint->ids[!side];
        return FAIL(error,
                    "%s:%d: this tears \"%s\" from its %s joint with %s; move it only as the "
                    "joint allows, or set its velocity",
                    script->sandbox.path, edit->line, model_name(model, joint->ids[side]),
                    JOINT_NAMES[script->scene->joints.items[joint->desc_index].type],
                    other == WORLD_ID ? "the world" : model_name(model, other));
    }
    return true;
}
