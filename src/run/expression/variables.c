#include "run/expression/variables.h"

#include "core/model/elements.h"
#include "core/model/script_record.h"
#include "core/model/trajectory.h"
#include "physics/audit/totals.h"
#include "run/expression/labels.h"

#include <strings.h>

static const struct {
    const char *name;
    VariableKind kind;
    unsigned axis;
    const char *si_unit;
} QUANTITIES[] = {
    {"speed", VARIABLE_SPEED, 0, "m/s"},
    {"spin", VARIABLE_SPIN, 0, "rad/s"},
    {"energy", VARIABLE_TOTAL, 0, "J"},
    {"kinetic", VARIABLE_KINETIC, 0, "J"},
    {"potential", VARIABLE_POTENTIAL, 0, "J"},
    {"total", VARIABLE_TOTAL, 0, "J"},
    {"height", VARIABLE_HEIGHT, 0, "m"},
    {"x", VARIABLE_POSITION, 0, "m"},
    {"y", VARIABLE_POSITION, 1, "m"},
    {"z", VARIABLE_POSITION, 2, "m"},
    {"vx", VARIABLE_VELOCITY, 0, "m/s"},
    {"vy", VARIABLE_VELOCITY, 1, "m/s"},
    {"vz", VARIABLE_VELOCITY, 2, "m/s"},
    {"wx", VARIABLE_ANGULAR_VELOCITY, 0, "rad/s"},
    {"wy", VARIABLE_ANGULAR_VELOCITY, 1, "rad/s"},
    {"wz", VARIABLE_ANGULAR_VELOCITY, 2, "rad/s"},
    {"qw", VARIABLE_ORIENTATION, 0},
    {"qx", VARIABLE_ORIENTATION, 1},
    {"qy", VARIABLE_ORIENTATION, 2},
    {"qz", VARIABLE_ORIENTATION, 3},
    {"radius", VARIABLE_RADIUS, 0, "m"},
    {"mass", VARIABLE_MASS, 0, "kg"},
    {"time", VARIABLE_TIME, 0, "s"},
    {"id", VARIABLE_ID},
    {"fixed", VARIABLE_FIXED},
    {"name", VARIABLE_NAME},
    {"shape", VARIABLE_SHAPE},
};

static const struct {
    const char *name;
    Labels (*list)(const Scene *scene, Arena *arena);
} ENTRY_LABELS[] = {
    {"type", labels_of_scene_types},
    {"material", labels_of_materials},
    {"group", labels_of_groups},
};

VariableSource variable_source(const RunDesc *desc) {
    Vec3 gravity = desc->scene.physics.gravity;
    Vec3 up = vec3_is_zero(gravity) ? desc->scene.camera.up : vec3_negate(gravity);
    return (VariableSource){*desc, run_units(&desc->model), vec3_normalize(up)};
}

static Variable labelled(const char *name, VariableKind kind, size_t column, Labels labels,
                         Arena *arena) {
    double *numbers = arena_new(arena, labels.count + 1, sizeof *numbers);
    bool is_text = false;
    for (size_t i = 0; i < labels.count; i++) {
        numbers[i] = label_number(labels.items[i]);
        is_text |= isnan(numbers[i]);
    }
    return (Variable){name, kind, column, NULL, is_text, labels, numbers};
}

// "T" and "t" may both be columns.
static bool find_column(const Model *model, const char *name, Arena *arena, Variable *variable) {
    int index = model_find_value(model, name);
    for (size_t k = 0; k < model->values.count; k++)
        index = strcmp(model->values.items[k].name, name) == 0 ? (int)k : index;
    if (index < 0)
        return false;
    const ValueColumn *column = &model->values.items[index];
    Labels labels = labels_of_list(&column->labels);
    *variable = labels.count
                    ? labelled(column->name, VARIABLE_LABELLED_COLUMN, (size_t)index, labels, arena)
                    : (Variable){column->name, VARIABLE_COLUMN, (size_t)index};
    return true;
}

static bool has_words_for_ids(const RunDesc *desc) {
    const Model *model = &desc->model;
    for (size_t id = 0; desc->scene.trajectory && id < model->bodies.count; id++)
        if (!model->bodies.items[id].fixed)
            return isnan(label_number(model->bodies.items[id].name));
    return false;
}

static bool find_quantity(const VariableSource *source, const char *name, Variable *variable) {
    for (size_t i = 0; i < COUNT_OF(QUANTITIES); i++) {
        if (strcasecmp(name, QUANTITIES[i].name) != 0)
            continue;
        VariableKind kind = QUANTITIES[i].kind;
        if (kind == VARIABLE_ID && has_words_for_ids(&source->desc))
            kind = VARIABLE_NAME;
        if (strcasecmp(name, "energy") == 0 && !run_has_potential_energy(&source->desc.scene))
            kind = VARIABLE_KINETIC;
        *variable = (Variable){QUANTITIES[i].name, kind, QUANTITIES[i].axis, QUANTITIES[i].si_unit,
                               kind == VARIABLE_NAME || kind == VARIABLE_SHAPE};
        for (; kind == VARIABLE_SHAPE && SHAPE_NAMES[variable->labels.count];
             variable->labels.count++)
            variable->labels.items = SHAPE_NAMES;
        return true;
    }
    return false;
}

static bool find_label(const RunDesc *desc, const char *name, Arena *arena, Variable *variable) {
    for (size_t i = 0; i < COUNT_OF(ENTRY_LABELS); i++) {
        if (strcasecmp(name, ENTRY_LABELS[i].name) == 0) {
            *variable = labelled(ENTRY_LABELS[i].name, VARIABLE_ENTRY_LABEL, 0,
                                 ENTRY_LABELS[i].list(&desc->scene, arena), arena);
            return true;
        }
    }
    const TextList *types = model_types(&desc->model);
    if (!types->count || strcasecmp(name, "element") != 0)
        return types->count && strcasecmp(name, "species") == 0 &&
               find_column(&desc->model, TYPE_COLUMN, arena, variable);
    *variable =
        labelled("element", VARIABLE_LABELLED_COLUMN, 0, labels_of_elements(types, arena), arena);
    return true;
}

// What a script records is known only once it has run, but each name is in its text, in quotes.
static bool find_record(const RunDesc *desc, const char *name, Arena *arena, Variable *variable) {
    const Asset *script =
        desc->scene.script ? assets_named(&desc->assets, desc->scene.script) : NULL;
    bool found = false;
    for (const char *quote = "\"'"; script && script->content.count && *quote; quote++) {
        const char *quoted = text_format_in_arena(arena, "%c%s%c", *quote, name, *quote);
        found |=
            memmem(script->content.items, script->content.count, quoted, strlen(quoted)) != NULL;
    }
    *variable = (Variable){arena_copy_text(arena, name, strlen(name)), VARIABLE_RECORD};
    return found;
}

bool variable_find(const VariableSource *source, const char *name, Arena *arena,
                   Variable *variable) {
    const char *counter = source->units.counter;
    bool means_time = strcmp(name, "t") == 0 || (counter && strcasecmp(name, counter) == 0);
    return find_column(&source->desc.model, name, arena, variable) ||
           find_quantity(source, means_time ? "time" : name, variable) ||
           find_label(&source->desc, name, arena, variable) ||
           find_record(&source->desc, name, arena, variable);
}

bool variable_check_potential(const Scene *scene, const char *name, Error *error) {
    return run_has_potential_energy(scene) ||
           FAIL(error,
                "the %s energy is not known, as a trajectory does not state gravity; "
                "give it, as with --set 'physics.gravity=[0,-9.81,0]'",
                name);
}

void variable_list(const VariableSource *source, StringList *names) {
    const Model *model = &source->desc.model;
    for (size_t i = 0; i < COUNT_OF(QUANTITIES); i++)
        if (model_find_value(model, QUANTITIES[i].name) < 0)
            ARRAY_PUSH(*names, QUANTITIES[i].name);
    for (size_t i = 0; i < COUNT_OF(ENTRY_LABELS); i++)
        if (model_find_value(model, ENTRY_LABELS[i].name) < 0)
            ARRAY_PUSH(*names, ENTRY_LABELS[i].name);
    if (model_has_elements(model) && model_find_value(model, "element") < 0)
        ARRAY_PUSH(*names, "element");
    for (size_t k = 0; k < model->values.count; k++)
        ARRAY_PUSH(*names, model->values.items[k].name);
}

bool variable_is_constant(const Variable *variable) {
    VariableKind kind = variable->kind;
    return kind == VARIABLE_ID || kind == VARIABLE_FIXED || kind == VARIABLE_NAME ||
           kind == VARIABLE_ENTRY_LABEL || kind == VARIABLE_SHAPE;
}

// It is the count of the labels if the body has none.
static size_t label_index(const VariableSource *source, const Variable *variable,
                          const Frame *frame, const BodyState *state) {
    const Model *model = &source->desc.model;
    if (variable->kind == VARIABLE_LABELLED_COLUMN) {
        double code = frame_value(frame, state, model, variable->index);
        return code >= 0 && code < (double)variable->labels.count ? (size_t)code
                                                                  : variable->labels.count;
    }
    const Body *body = &model->bodies.items[state->id];
    return variable->kind == VARIABLE_ENTRY_LABEL ? body->desc_index
           : source->desc.scene.trajectory
               ? body->shape.kind
               : source->desc.scene.body_descs.items[body->desc_index].shape;
}

static Twist motion_of(const VariableSource *source, const BodyState *state) {
    return source->units.counter ? run_units_twist(&source->units, state->motion) : state->motion;
}

static double energy_of(const VariableSource *source, VariableKind kind, const Body *body,
                        BodyState state) {
    state.motion = motion_of(source, &state);
    Totals totals = totals_of_body(body, &state, source->desc.scene.physics.gravity);
    return kind == VARIABLE_KINETIC     ? totals.kinetic
           : kind == VARIABLE_POTENTIAL ? totals.potential
                                        : totals_energy(totals);
}

static double time_of(const VariableSource *source, const Frame *frame) {
    Frame reported = {frame->time};
    run_units_convert(&source->units, &reported);
    return reported.time;
}

double variable_number(const VariableSource *source, const Variable *variable, const Frame *frame,
                       const BodyState *state) {
    const Model *model = &source->desc.model;
    int axis = (int)variable->index;
    switch (variable->kind) {
    case VARIABLE_POSITION:
        return vec3_at(state->pose.position, axis);
    case VARIABLE_VELOCITY:
        return vec3_at(motion_of(source, state).velocity, axis);
    case VARIABLE_HEIGHT:
        return vec3_dot(state->pose.position, source->up);
    case VARIABLE_ANGULAR_VELOCITY:
        return vec3_at(motion_of(source, state).spin, axis);
    case VARIABLE_ORIENTATION: {
        Quat q = state->pose.orientation;
        return (double[]){q.w, q.x, q.y, q.z}[axis];
    }
    case VARIABLE_SPEED:
        return vec3_length(motion_of(source, state).velocity);
    case VARIABLE_SPIN:
        return vec3_length(motion_of(source, state).spin);
    case VARIABLE_RADIUS:
        return model->bodies.items[state->id].shape.kind == SHAPE_SPHERE ? state->radius : NAN;
    case VARIABLE_COLUMN:
        return frame_value(frame, state, model, variable->index);
    case VARIABLE_ID:
        return source->desc.scene.trajectory ? label_number(model_name(model, state->id))
                                             : state->id;
    case VARIABLE_FIXED:
        return model->bodies.items[state->id].fixed;
    case VARIABLE_MASS:
        return body_state_mass(state, &model->bodies.items[state->id]);
    case VARIABLE_KINETIC:
    case VARIABLE_POTENTIAL:
    case VARIABLE_TOTAL:
        return energy_of(source, variable->kind, &model->bodies.items[state->id], *state);
    case VARIABLE_TIME:
        return time_of(source, frame);
    case VARIABLE_RECORD:
        return frame_record(frame, variable->name);
    case VARIABLE_LABELLED_COLUMN:
    case VARIABLE_ENTRY_LABEL: {
        size_t index = label_index(source, variable, frame, state);
        return index < variable->labels.count ? variable->numbers[index] : NAN;
    }
    case VARIABLE_NAME:
    case VARIABLE_SHAPE:
        break;
    }
    return NAN;
}

const char *variable_text(const VariableSource *source, const Variable *variable,
                          const Frame *frame, const BodyState *state) {
    if (variable->kind == VARIABLE_NAME)
        return model_name(&source->desc.model, variable->index == NAME_OF_WHOLE
                                                   ? model_whole_id(&source->desc.model, state->id)
                                                   : state->id);
    size_t index = label_index(source, variable, frame, state);
    return index < variable->labels.count ? variable->labels.items[index] : "";
}
