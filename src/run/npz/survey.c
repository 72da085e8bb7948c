#include "run/npz/survey.h"

#include "core/model/trajectory.h"
#include "io/trajectory/string_view.h"
#include "run/interpolator.h"

static void set_vector(double *item, Vec3 vector) { memcpy(item, &vector, sizeof vector); }

void body_array_read(const BodyArray *array, const Model *model, const Frame *frame,
                     const BodyState *state, double item[MAX_FIELD_WIDTH]) {
    const Body *body = &model->bodies.items[state->id];
    switch (array->field) {
    case FIELD_POSITION:
        set_vector(item, state->pose.position);
        break;
    case FIELD_ORIENTATION:
        item[0] = state->pose.orientation.w;
        set_vector(item + 1, quat_vector_part(state->pose.orientation));
        break;
    case FIELD_VELOCITY:
        set_vector(item, state->motion.velocity);
        break;
    case FIELD_SPIN:
        set_vector(item, state->motion.spin);
        break;
    case FIELD_RADIUS:
        item[0] =
            SHAPE_TRAITS[body->shape.kind].is_round ? body_state_shape(state, body).half.x : 0;
        break;
    case FIELD_MASS:
        item[0] = body_state_mass(state, body);
        break;
    case FIELD_COLOR:
        set_vector(item, body_state_color(state, body));
        break;
    default:
        item[0] = frame_value(frame, state, model, array->field - FIELD_VALUE);
    }
}

// Whether a value of this name would clash with an array of the export, or displace it on import.
static bool is_reserved(char *name) {
    return sv_index_in(sv_from(name),
                       "id|time|step|frame|present|position|orientation|velocity|spin|radius|"
                       "diameter|mass|color|shape|size|fixed|element|species|cell|cell_origin|"
                       "periodic|bonds|faces|up|length_unit|time_unit|x|y|z") >= 0;
}

// Whether an import's file had any of these columns.
static bool had_column(const Model *model, const char *names) {
    const Finding *finding = model_finding(model, "columns");
    for (const char *at = finding ? finding->value : NULL; at; at = strchr(at, ',')) {
        at += *at == ',';
        char *name = text_format("%.*s", (int)strcspn(at, "=,"), at);
        bool is_found = sv_index_in(sv_from(name), names) >= 0;
        free(name);
        if (is_found)
            return true;
    }
    return false;
}

// What an import only assumed is left out, or it would come back as a fact, with another look.
static bool is_known(const Model *model, size_t field) {
    const Finding *quaternion = model_finding(model, "quaternion");
    switch (field) {
    case FIELD_ORIENTATION:
    case FIELD_SPIN:
        for (size_t id = 0; id < model->bodies.count; id++)
            if (model->bodies.items[id].shape.kind != SHAPE_SPHERE)
                return true;
        return !quaternion || strcmp(quaternion->value, "none") != 0 ||
               (field == FIELD_SPIN && had_column(model, "wx|wy|wz"));
    case FIELD_RADIUS:
        return run_units(model).has_radii || had_column(model, "radius|diameter|sx|shapex");
    case FIELD_MASS:
        return run_units(model).has_masses;
    default:
        return true;
    }
}

static void list_arrays(const Model *model, NpzSurvey *survey) {
    static const struct {
        const char *name;
        size_t width;
    } fields[] = {{"position", 3}, {"orientation", 4}, {"velocity", 3}, {"spin", 3},
                  {"radius", 1},   {"mass", 1},        {"color", 3}};
    bool has_meshes = model_finding(model, "meshes");
    for (size_t field = 0; field < FIELD_VALUE; field++)
        if (is_known(model, field))
            ARRAY_PUSH(survey->arrays,
                       (BodyArray){text_format("%s", fields[field].name), field,
                                   fields[field].width, .has_frames = field < FIELD_RADIUS});
    for (size_t k = 0; k < model->values.count; k++) {
        const ValueColumn *column = &model->values.items[k];
        if (has_meshes && sv_index_in(sv_from(column->name), "mesh|mesh_scale") >= 0)
            continue;
        char *name = text_format("%s%s", is_reserved(column->name) ? "value:" : "", column->name);
        ARRAY_PUSH(survey->arrays, (BodyArray){name, FIELD_VALUE + k, 1,
                                               column->labels.count ? &column->labels : NULL,
                                               .has_frames = !column->labels.count});
    }
    for (size_t i = 0; i < survey->arrays.count; i++) {
        BodyArray *array = &survey->arrays.items[i];
        if (!array->has_frames)
            array->first = memory_new(model->bodies.count, array->width * sizeof(double));
    }
}

static void survey_array(BodyArray *array, const Model *model, const Frame *frame,
                         const bool *was_seen) {
    for (size_t i = 0; i < frame->states.count; i++) {
        const BodyState *state = &frame->states.items[i];
        double item[MAX_FIELD_WIDTH] = {0}, *first = array->first + state->id * array->width;
        body_array_read(array, model, frame, state, item);
        array->has_gaps |= isnan(item[0]) != 0;
        for (size_t k = 0; k < array->width; k++) {
            first[k] = was_seen[state->id] ? first[k] : item[k];
            array->has_frames |= first[k] != item[k] && !(isnan(first[k]) && isnan(item[k]));
        }
    }
}

static void survey_frame(NpzSurvey *survey, const Model *model, const Frame *frame,
                         bool *was_seen) {
    for (size_t i = 0; i < survey->arrays.count; i++)
        if (survey->arrays.items[i].first)
            survey_array(&survey->arrays.items[i], model, frame, was_seen);
    for (size_t i = 0; i < frame->states.count; i++) {
        was_seen[frame->states.items[i].id] = true;
        survey->has_colors |= frame->states.items[i].tint.keep.x != 1;
    }
    survey->states += frame->states.count;
    survey->has_cell |= cell_exists(&frame->cell);
}

bool npz_survey(const Run *run, const ExecContext *exec, NpzSurvey *survey, Error *error) {
    const Model *model = &run->desc.model;
    *survey = (NpzSurvey){.has_colors = !run->desc.scene.trajectory};
    list_arrays(model, survey);
    bool *was_seen = memory_new(model->bodies.count, sizeof *was_seen), ok = true;
    Interpolator interpolator = {0};
    for (long k = 0; ok && k < run->desc.keyframe_count; k++) {
        ok = interpolator_read_keyframe(&interpolator, run, (size_t)k, error) &&
             progress_update(exec->progress, "scanning", k + 1, run->desc.keyframe_count, error);
        if (ok)
            survey_frame(survey, model, &interpolator.frame, was_seen);
    }
    for (uint32_t id = 0; id < model->bodies.count; id++)
        if (was_seen[id])
            ARRAY_PUSH(survey->ids, id);
    interpolator_free(&interpolator);
    free(was_seen);
    return ok;
}

void npz_survey_free(NpzSurvey *survey) {
    for (size_t i = 0; i < survey->arrays.count; i++) {
        free(survey->arrays.items[i].name);
        free(survey->arrays.items[i].first);
    }
    free(survey->arrays.items);
    free(survey->ids.items);
}
