#include "run/import.h"

#include "core/base/number_text.h"
#include "core/base/path.h"
#include "core/model/input_limits.h"
#include "io/trajectory/file_series.h"
#include "io/trajectory/other_formats.h"
#include "run/import_keys.h"
#include "run/shapes.h"
#include "scene/build/build_model.h"
#include "scene/trajectory.h"

#include <unistd.h>

static bool holds_trajectory(const LineReader *reader) {
    StringView text = line_reader_peek(reader);
    while (text.length && (is_blank(*text.at) || *text.at == '\n'))
        text = sv_skip(text, 1);
    return text.length && !strchr("{[", *text.at) && !sv_starts_with(text, "//") &&
           !sv_starts_with(text, "/*");
}

bool import_is_likely(const char *path) {
    if (strcmp(path, "-") == 0 || file_series_is_pattern(path))
        return true;
    if (path_is_stream(path) || path_has_extension(path, ".png"))
        return false;
    // A picture has zero bytes near its start, which the reader refuses.
    LineReader reader;
    Error unused;
    bool is_text =
        line_reader_open(&reader, path, &(Progress){0}, &unused) && holds_trajectory(&reader);
    line_reader_close(&reader);
    return is_text;
}

// The user's own keys come first, then the suggestions, and then what --set changes.
static bool read_final_scene(Input *input, const InputRequest *request, const Bytes *own_text,
                             bool is_bare, Scene *scene, Error *error) {
    const Import *import = input->import;
    TextList keys = {0};
    bool ok = import_suggest_keys(import, is_bare, &keys, error);
    size_t suggestions = keys.count;
    for (size_t i = 0; i < request->overrides.count; i++)
        ARRAY_PUSH(keys, text_format("%s", request->overrides.items[i]));
    ARRAY_PUSH(keys, text_format("trajectory.file=null"));
    Bytes text = {0};
    bytes_append(&text, own_text->items, own_text->count);
    input->scene_text.count = 0;
    ok = ok &&
         scene_read_parallel(request->pool, &text, input->name,
                             (Overrides){(const char *const *)keys.items, keys.count, suggestions},
                             scene, request->will_save ? &input->scene_text : NULL, error);
    free(text.items);
    text_list_free(&keys);
    return ok;
}

static Axis up_in(const Scene *scene) {
    if (scene->trajectory->up != AXIS_UNSET)
        return scene->trajectory->up;
    Vec3 up = vec3_normalize(scene->camera.up);
    return up.z > 0.9 ? AXIS_Z : up.x > 0.9 ? AXIS_X : AXIS_UNSET;
}

// The keyframes' rate, and through it their count, are read from the scene's `time`.
static void set_timing(Input *input) {
    Timing *time = &input->scene.time;
    double intervals = (double)(input->keyframe_count - 1);
    double rate =
        intervals > 0 ? intervals / (input->end_time - input->start_time) : USUAL_FILM_RATE;
    char rounded[NUMBER_TEXT_BYTES];
    snprintf(rounded, sizeof rounded, "%.6g", scalar_clamp(rate, 0.001, 1e6));
    if (!rate_parse(rounded, &time->fps))
        time->fps = (Rate){USUAL_FILM_RATE, 1};
    time->duration = intervals / rate_value(time->fps);
}

static int compare_names(const void *a, const void *b) {
    return strcmp((*(Body *const *)a)->name, (*(Body *const *)b)->name);
}

// An unnamed body of the scene goes by its index, which is often an id in the trajectory too.
static void settle_shared_names(Input *input, size_t own, const Progress *progress) {
    Model *model = &input->model;
    Body **sorted = memory_new(own, sizeof(Body *));
    bool *is_shared = memory_new(own, sizeof *is_shared);
    for (size_t id = 0; id < own; id++)
        sorted[id] = &model->bodies.items[id];
    qsort(sorted, own, sizeof(Body *), compare_names);
    for (Body *body = model->bodies.items + own; body < model->bodies.items + model->bodies.count;
         body++) {
        Body **twin = bsearch(&body, sorted, own, sizeof(Body *), compare_names);
        if (twin)
            is_shared[*twin - model->bodies.items] = true;
    }
    for (size_t id = 0; id < own; id++) {
        Body *body = &model->bodies.items[id];
        if (is_shared[id] && input->scene.entries.items[body->entry].name) {
            progress_warn(progress, WARNING_ORDINARY,
                          "%s: bodies[%u] is called \"%s\", and so is a body of the trajectory; "
                          "give it another name",
                          input->name, body->entry, body->name);
        } else if (is_shared[id]) {
            char *name = text_format("scene_%s", body->name);
            body->name = arena_copy_text(&model->names, name, strlen(name));
            free(name);
        }
    }
    free(is_shared);
    free(sorted);
}

static bool add_entries(Input *input, Error *error) {
    set_timing(input);
    size_t planes = 0;
    for (size_t id = 0; id < input->model.bodies.count; id++) {
        const Body *body = &input->model.bodies.items[id];
        planes += body->shape.kind == SHAPE_PLANE && body->entry >= input->scene.entries.count;
    }
    if (planes != input->scene.trajectory->planes.count)
        return FAIL(error,
                    "%s: trajectory.planes must have an item for each of the trajectory's %zu "
                    "planes; others belong in \"bodies\"",
                    input->name, planes);
    return trajectory_add_body_descs(&input->scene, &input->model, error) ||
           FAIL_PREFIXED(error, "%s: ", input->name);
}

// A body that changes its type takes that type's colour into the keyframes.
static Hash hash_import(const Input *input) {
    Hasher hasher = {import_hash(input->import)};
    for (size_t k = 0; k < input->model.values.count; k++)
        hasher_add_text(&hasher, input->model.values.items[k].name);
    for (size_t i = 0; i < input->model.findings.count; i++)
        if (strstr(input->model.findings.items[i].topic, "clock") ||
            strstr(input->model.findings.items[i].topic, "_unit"))
            hasher_add_text(&hasher, input->model.findings.items[i].value);
    for (size_t id = 0; id < input->model.bodies.count; id++)
        hasher_add_text(&hasher, input->model.bodies.items[id].name);
    const BodyDesc *types = input->scene.entries.items + input->import->first_entry + 1;
    for (size_t i = 0;
         model_types(&input->model)->count > 1 && i < model_types(&input->model)->count; i++)
        HASHER_ADD(&hasher, types[i].choice.material->color);
    return hasher_finish(&hasher);
}

static void account_for_speed(Input *input, const Progress *progress) {
    double speed = import_speed(input->import);
    if (speed == 1 || fabs(input->scene.render.speed / speed - 1) > 1e-9)
        return;
    char text[NUMBER_TEXT_BYTES];
    snprintf(text, sizeof text, "%g", speed);
    model_add_finding(&input->model,
                      (Finding){"speed", text, "assumed",
                                "real time would not suit a film; --set render.speed=1"});
    const char *unit = input->import->clock.unit;
    progress_note(progress,
                  "%s: the run lasts %g%s%s, so a second of film shows %g of that; --set "
                  "render.speed changes this",
                  input->name, input->end_time - input->start_time, unit ? " " : "",
                  unit ? unit : "", speed);
}

static bool make_model(Input *input, const Trajectory *given, const Progress *progress,
                       Error *error) {
    Import *import = input->import;
    const RunClock *clock = &import->clock;
    input->keyframe_count = (long)clock->times.count;
    input->start_time = clock->times.items[0];
    input->end_time = clock->times.items[clock->times.count - 1];
    if (!scene_build_model(&input->scene, input->name, &input->model, &input->start, progress,
                           error))
        return false;
    size_t own = input->model.bodies.count;
    for (const Body *body = input->model.bodies.items; body < input->model.bodies.items + own;
         body++)
        if (!body->fixed)
            return FAIL(error,
                        "%s: bodies[%u]: a scene with a trajectory is not simulated, so its own "
                        "bodies must be \"fixed\": true",
                        input->name, body->entry);
    if (!import_add_bodies(import, (uint32_t)input->scene.entries.count, &input->model, error) ||
        !add_entries(input, error))
        return false;
    settle_shared_names(input, own, progress);
    model_assign_colors(&input->model, &input->scene);
    import_report_add(import, given, &input->scene, &input->model);
    account_for_speed(input, progress);
    input->imported = hash_import(input);
    return true;
}

// The input's scene is a draft, which says how to read the files.
static bool open_files(Input *input, const InputRequest *request, const Bytes *own_text,
                       const char *const *paths, size_t count, LineReader *reader, bool is_bare,
                       const Progress *progress, Error *error) {
    Scene draft = input->scene;
    input->scene = (Scene){0};
    input->is_scene = true;
    Import *import = input->import = memory_new(1, sizeof *import);
    bool ok = raw_trajectory_read(&import->raw, paths, count, reader, draft.trajectory, progress,
                                  error) &&
              import_interpret(import, draft.trajectory, up_in(&draft), progress, error) &&
              read_final_scene(input, request, own_text, is_bare && !draft.entries.count,
                               &input->scene, error) &&
              shapes_complete_scene(input, request, error) &&
              make_model(input, draft.trajectory, progress, error);
    scene_free(&draft);
    return ok;
}

static bool sets_key(const char *assignment, const char *start) {
    return strncmp(assignment, start, strlen(start)) == 0;
}

static bool open_bare(Input *input, const InputRequest *request, LineReader *reader,
                      const Progress *progress, Error *error) {
    Bytes own_text = {0}, text = {0};
    text_append(&own_text, "{\"trajectory\": {}}");
    text_append(&text, "%s", (char *)own_text.items);
    ARRAY(const char *) paths = {0};
    ARRAY_PUSH(paths, request->path);
    for (size_t i = 0; i < request->more_path_count; i++)
        ARRAY_PUSH(paths, request->more_paths[i]);
    ARRAY(const char *) sets = {0}; // the planes are not known yet
    for (size_t i = 0; i < request->overrides.count; i++)
        if (!sets_key(request->overrides.items[i], "trajectory.planes"))
            ARRAY_PUSH(sets, request->overrides.items[i]);
    bool ok = scene_read(&text, input->name, (Overrides){sets.items, sets.count}, &input->scene,
                         NULL, error) &&
              ((input->scene.trajectory && !input->scene.trajectory->file) ||
               FAIL(error, "%s: this is the trajectory, so --set cannot remove it or name another",
                    input->name)) &&
              open_files(input, request, &own_text, paths.items, paths.count, reader, true,
                         progress, error);
    free(sets.items);
    free(paths.items);
    free(text.items);
    free(own_text.items);
    return ok;
}

bool import_open_text(Input *input, const InputRequest *request, Bytes *scene_text,
                      const Progress *progress, Error *error) {
    if (request->more_path_count || file_series_is_pattern(request->path))
        return open_bare(input, request, NULL, progress, error);
    LineReader reader;
    bool ok = (line_reader_open(&reader, request->path, progress, error) ||
               other_formats_explain(&reader, error)) &&
              (holds_trajectory(&reader)
                   ? open_bare(input, request, &reader, progress, error)
                   : line_reader_read_all(&reader, MAX_SCENE_BYTES, scene_text, error));
    line_reader_close(&reader);
    return ok;
}

bool import_open_named(Input *input, const InputRequest *request, const Bytes *own_text,
                       const Progress *progress, Error *error) {
    const char *name = input->scene.trajectory->file, *scene = request->path;
    if (!name)
        return FAIL(
            error,
            "%s: trajectory: the key \"file\" is missing (a LAMMPS dump, an XYZ file or a table)",
            input->name);
    // Like a picture, it is looked for beside the scene; and if --set named it, here too.
    bool has_folder = name[0] != '/' && strcmp(name, "-") != 0;
    for (size_t i = 0; i < request->overrides.count; i++)
        has_folder &= !sets_key(request->overrides.items[i], "trajectory.file=") ||
                      !(access(name, F_OK) == 0 || file_series_is_pattern(name));
    char *path = text_format("%.*s%s", has_folder ? path_dirname_length(scene) : 0, scene, name);
    bool ok = open_files(input, request, own_text, (const char *const[]){path}, 1, NULL, false,
                         progress, error);
    free(path);
    return ok;
}

bool import_reopen(Input *input, Error *error) {
    return !input->scene.trajectory || add_entries(input, error);
}

void import_lay_floor(Input *input) {
    const Scene *scene = &input->scene;
    if (!scene->trajectory || isnan(scene->trajectory->floor))
        return;
    uint32_t entry = (uint32_t)scene->entries.count - 1;
    ARRAY_PUSH(input->model.bodies, (Body){.name = "trajectory.floor",
                                           .entry = entry,
                                           .shape.kind = SHAPE_PLANE,
                                           .fixed = true});
    model_assign_colors(&input->model, scene);
    input->has_floor = true;
}

void import_show_floor(const Input *input, Frame *frame) {
    if (input->has_floor)
        ARRAY_PUSH(frame->states,
                   (BodyState){.id = (uint32_t)input->model.bodies.count - 1,
                               .pose = body_desc_pose(
                                   &input->scene.entries.items[input->scene.entries.count - 1]),
                               .tint = TINT_NONE});
}

Model import_stored_model(const Input *input) {
    Model model = input->model;
    model.bodies.count -= input->has_floor;
    return model;
}

typedef struct {
    TpkWriter *writer;
    const Progress *progress;
    long total;
} Sink;

static bool write_frame(void *context, const Frame *frame, Error *error) {
    const Sink *sink = context;
    return tpk_writer_add(sink->writer, frame, error) &&
           progress_update(sink->progress, "importing", sink->writer->keyframes, sink->total,
                           error);
}

bool import_write(const Input *input, TpkWriter *writer, const ExecContext *exec, Error *error) {
    Sink sink = {writer, exec->progress, input->keyframe_count};
    return import_to_keyframes(input->import, &input->scene, writer->model, &input->start,
                               exec->cpu.pool, (FrameSink){write_frame, &sink}, error);
}

void import_keep_only_names(Input *input) {
    if (!input->import)
        return;
    TextList files = input->import->raw.files;
    input->import->raw.files = (TextList){0};
    import_free(input->import);
    input->import->raw.files = files;
}

void import_close(Input *input) {
    if (input->import)
        import_free(input->import);
    free(input->import);
    input->import = NULL;
}
