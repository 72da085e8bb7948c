#include "run/npz/export_npz.h"

#include "core/geom/shape_data.h"
#include "core/model/trajectory.h"
#include "io/trajectory/npz_writer.h"
#include "run/export_meshes.h"
#include "run/interpolator.h"
#include "run/modifiers/modifiers.h"
#include "run/npz/joined_rows.h"
#include "run/npz/survey.h"

// An array that grows with each keyframe.
typedef struct {
    const BodyArray *array;
    size_t member;
    NpzType type;
} BodyMember;

typedef struct {
    const RunDesc *desc;
    RunUnits units;
    NpzSurvey survey;
    NpzWriter writer;
    size_t frames, bodies;
    ARRAY(BodyMember) growing;
    size_t time, present, cell, cell_origin, periodic; // members, if the run has them
} NpzExport;

#define APPEND(export, member, Type, ...)                                                          \
    memcpy(npz_writer_append(&(export)->writer, member, sizeof(Type)), &(Type){__VA_ARGS__},       \
           sizeof(Type))

static size_t add(NpzExport *export, const char *name, NpzType type, NpzShape shape) {
    return npz_writer_add(&export->writer, name, type, 0, shape);
}

static const Body *body_in_row(const NpzExport *export, size_t row) {
    return &export->desc->model.bodies.items[export->survey.ids.items[row]];
}

static bool has_absences(const NpzExport *export) {
    return export->survey.states < export->frames * export->bodies;
}

// Whether it is spelt as a whole number is printed.
static bool is_whole_number(const char *text) {
    size_t digits = strspn(text, "0123456789");
    return digits && digits <= 15 && !text[digits] && (*text != '0' || digits == 1);
}

// Adds an array for such labels: of numbers, if that is allowed and they all are.
static BodyMember add_labels(NpzExport *export, const char *name, const char *const *labels,
                             size_t count, bool may_be_numbers, NpzShape shape) {
    size_t longest = 0;
    for (size_t i = 0; i < count; i++) {
        size_t length = npz_string_length(labels[i]);
        longest = length > longest ? length : longest;
        may_be_numbers &= is_whole_number(labels[i]);
    }
    NpzType type = may_be_numbers ? NPZ_INT64 : NPZ_STRING;
    return (BodyMember){NULL, npz_writer_add(&export->writer, name, type, longest, shape), type};
}

static void append_label(NpzExport *export, BodyMember to, const char *label) {
    if (to.type == NPZ_STRING)
        npz_writer_append_string(&export->writer, to.member, label);
    else
        APPEND(export, to.member, int64_t, *label ? strtoll(label, NULL, 10) : -1);
}

static void write_labels(NpzExport *export, const char *name, const char *const *labels,
                         bool may_be_numbers) {
    BodyMember member = add_labels(export, name, labels, export->bodies, may_be_numbers,
                                   (NpzShape){1, {export->bodies}});
    for (size_t row = 0; row < export->bodies; row++)
        append_label(export, member, labels[row]);
}

static void write_string(NpzExport *export, const char *name, const char *text) {
    if (text)
        append_label(export, add_labels(export, name, &text, 1, false, (NpzShape){0}), text);
}

static void write_shapes(NpzExport *export, const char **labels) {
    bool has_shapes = false;
    for (size_t row = 0; row < export->bodies; row++) {
        labels[row] = SHAPE_NAMES[body_in_row(export, row)->shape.kind];
        has_shapes |= body_in_row(export, row)->shape.kind != SHAPE_SPHERE;
    }
    if (!has_shapes)
        return;
    write_labels(export, "shape", labels, false);
    size_t size = add(export, "size", NPZ_DOUBLE, (NpzShape){2, {export->bodies, 3}});
    for (size_t row = 0; row < export->bodies; row++) {
        Shape shape = body_in_row(export, row)->shape;
        bool has_size = shape.kind != SHAPE_SPHERE && shape.kind != SHAPE_PLANE;
        Vec3 sides = has_size ? vec3_scale(shape.half, 2) : vec3_splat(0);
        APPEND(export, size, Vec3, sides.x, sides.y, sides.z);
    }
}

// A model that came inside the input, and not from a file, goes inside the output.
static void embed_models(NpzExport *export, const TextList *files) {
    const Assets *assets = &export->desc->assets;
    for (size_t k = 0; k < assets->files.count; k++) {
        const Asset *asset = &assets->files.items[k];
        bool is_named = false;
        for (size_t i = 0; !asset->path && i < files->count; i++)
            is_named |= files->items[i] && strcmp(files->items[i], asset->name) == 0;
        size_t size = asset->content.count;
        if (!is_named || !size)
            continue;
        char *name = text_format("file:%s", asset->name);
        size_t array = add(export, name, NPZ_BYTE, (NpzShape){1, {size}});
        memcpy(npz_writer_append(&export->writer, array, size), asset->content.items, size);
        free(name);
    }
}

static void write_meshes(NpzExport *export, const char *path, const char **labels) {
    TextList files = export_mesh_files(export->desc, path);
    if (!files.count)
        return;
    size_t scale = add(export, "mesh_scale", NPZ_DOUBLE, (NpzShape){1, {export->bodies}});
    for (size_t row = 0; row < export->bodies; row++) {
        const Body *body = body_in_row(export, row);
        const char *file = files.items[body->desc_index];
        labels[row] = file ? file : "";
        APPEND(export, scale, double, file ? shape_data_scale(body->shape) : 1);
    }
    write_labels(export, "mesh", labels, false);
    embed_models(export, &files);
    text_list_free(&files);
}

static void write_constants(NpzExport *export, const char *path) {
    const char **labels = (const char **)memory_new(export->bodies, sizeof *labels);
    size_t fixed = add(export, "fixed", NPZ_BOOL, (NpzShape){1, {export->bodies}});
    for (size_t row = 0; row < export->bodies; row++) {
        labels[row] = body_in_row(export, row)->name;
        APPEND(export, fixed, bool, body_in_row(export, row)->fixed);
    }
    write_labels(export, "id", labels, true);
    write_shapes(export, labels);
    write_meshes(export, path, labels);
    free((void *)labels);
    const Finding *up = model_finding(&export->desc->model, "up");
    Vec3 camera_up = vec3_normalize(export->desc->scene.camera.up);
    write_string(export, "up",
                 up                  ? up->value
                 : camera_up.z > 0.9 ? "z"
                 : camera_up.x > 0.9 ? "x"
                                     : "y");
    write_string(export, "length_unit", export->units.length);
    write_string(export, "time_unit", export->units.time);
}

static void append_item(NpzExport *export, BodyMember to, const double *item) {
    const TextList *labels = to.array->labels;
    size_t size = to.array->width * sizeof *item;
    if (labels)
        append_label(export, to, isnan(*item) ? "" : labels->items[(size_t)*item]);
    else
        memcpy(npz_writer_append(&export->writer, to.member, size), item, size);
}

static void add_body_array(NpzExport *export, const BodyArray *array) {
    NpzShape shape = {0};
    if (array->has_frames)
        shape.lengths[shape.count++] = export->frames;
    shape.lengths[shape.count++] = export->bodies;
    if (array->width > 1)
        shape.lengths[shape.count++] = array->width;
    bool may_be_numbers = strcmp(array->name, TYPE_COLUMN) == 0 && !array->has_gaps;
    BodyMember member =
        array->labels ? add_labels(export, array->name, (const char *const *)array->labels->items,
                                   array->labels->count, may_be_numbers, shape)
                      : (BodyMember){.member = add(export, array->name, NPZ_DOUBLE, shape)};
    member.array = array;
    if (array->has_frames)
        ARRAY_PUSH(export->growing, member);
    for (size_t row = 0; !array->has_frames && row < export->bodies; row++)
        append_item(export, member, array->first + export->survey.ids.items[row] * array->width);
}

static void add_arrays(NpzExport *export) {
    const NpzSurvey *survey = &export->survey;
    size_t frames = export->frames;
    const char *clock = export->units.counter ? export->units.counter : "time";
    export->time = add(export, clock, NPZ_DOUBLE, (NpzShape){1, {frames}});
    if (has_absences(export))
        export->present = add(export, "present", NPZ_BOOL, (NpzShape){2, {frames, export->bodies}});
    for (size_t i = 0; i < survey->arrays.count; i++)
        if (survey->arrays.items[i].field != FIELD_COLOR || survey->has_colors)
            add_body_array(export, &survey->arrays.items[i]);
    if (survey->has_cell) {
        export->cell = add(export, "cell", NPZ_DOUBLE, (NpzShape){3, {frames, 3, 3}});
        export->cell_origin = add(export, "cell_origin", NPZ_DOUBLE, (NpzShape){2, {frames, 3}});
        export->periodic = add(export, "periodic", NPZ_BOOL, (NpzShape){2, {frames, 3}});
    }
}

static void append_cell(NpzExport *export, const Cell *cell) {
    for (int edge = 0; edge < 3; edge++) {
        for (int axis = 0; axis < 3; axis++)
            APPEND(export, export->cell, double, vec3_at(cell->edges[edge], axis));
        APPEND(export, export->cell_origin, double, vec3_at(cell->origin, edge));
        APPEND(export, export->periodic, bool, cell->wraps >> edge & 1);
    }
}

static void append_frame(NpzExport *export, Frame *frame) {
    run_units_convert(&export->units, frame);
    APPEND(export, export->time, double, frame->time);
    if (export->survey.has_cell)
        append_cell(export, &frame->cell);
    for (size_t row = 0, next = 0; row < export->bodies; row++) {
        bool is_present = next < frame->states.count &&
                          frame->states.items[next].id == export->survey.ids.items[row];
        if (has_absences(export))
            APPEND(export, export->present, bool, is_present);
        for (size_t i = 0; i < export->growing.count; i++) {
            BodyMember to = export->growing.items[i];
            double item[MAX_FIELD_WIDTH] = {NAN, NAN, NAN, NAN};
            if (is_present)
                body_array_read(to.array, &export->desc->model, frame, &frame->states.items[next],
                                item);
            append_item(export, to, item);
        }
        next += is_present;
    }
}

// Ids that are never used twice would fill a disk with NaN.
static bool check_density(const NpzExport *export, Error *error) {
    enum { ALWAYS_ALLOWED = 10000000, MAX_ROWS_PER_STATE = 50 };
    size_t rows = export->frames * export->bodies;
    return rows <= ALWAYS_ALLOWED || rows / MAX_ROWS_PER_STATE <= export->survey.states ||
           FAIL(error,
                "%s: its %zu bodies are present so briefly that arrays of %zu frames would be "
                "nearly empty; export a .csv, which has only the rows that exist",
                export->desc->name, export->bodies, export->frames);
}

static bool write_arrays(NpzExport *export, const Run *run, const char *path,
                         const ExecContext *exec, Error *error) {
    add_arrays(export);
    write_constants(export, path);
    Interpolator interpolator = {0};
    bool ok = true;
    for (long k = 0; ok && k < run->desc.keyframe_count; k++) {
        ok = interpolator_read_keyframe(&interpolator, run, (size_t)k, error);
        if (ok)
            append_frame(export, &interpolator.frame);
        ok = ok && npz_writer_flush(&export->writer, error) &&
             progress_update(exec->progress, "exporting", k + 1, run->desc.keyframe_count, error);
    }
    interpolator_free(&interpolator);
    for (ConnectivityKind kind = 0; ok && kind < CONNECTIVITY_KINDS; kind++)
        ok = joined_rows_write(run, kind, &export->survey.ids, &export->writer, error);
    return ok && npz_writer_commit(&export->writer, error);
}

bool export_npz(const Run *run, const char *path, const ExecContext *exec, Error *error) {
    Arena names = {0};
    Run named = run_with_unique_names(run, &names);
    NpzExport export = {&named.desc, run_units(&named.desc.model),
                        .frames = (size_t)run->desc.keyframe_count};
    bool ok = npz_survey(&named, exec, &export.survey, error);
    export.bodies = export.survey.ids.count;
    ok = ok && check_density(&export, error) && npz_writer_open(&export.writer, path, error) &&
         write_arrays(&export, &named, path, exec, error);
    npz_writer_close(&export.writer);
    npz_survey_free(&export.survey);
    free(export.growing.items);
    arena_free(&names);
    return ok;
}
