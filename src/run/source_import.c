#include "run/source_import.h"

#include "core/base/number_text.h"
#include "core/base/path.h"
#include "core/model/input_limits.h"
#include "io/trajectory/file_series.h"
#include "io/trajectory/other_formats.h"
#include "run/bonds/source_bonds.h"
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

bool source_import_is_likely(const char *path) {
    if (strcmp(path, "-") == 0 || file_series_is_pattern(path))
        return true;
    if (path_is_stream(path) || path_has_extension(path, ".png"))
        return false;
    // An image has zero bytes near its start, which the reader refuses.
    LineReader reader;
    Error unused;
    bool is_text =
        line_reader_open(&reader, path, &(Progress){0}, &unused) && holds_trajectory(&reader);
    line_reader_close(&reader);
    return is_text;
}

// The user's own keys come first, then the suggestions, and then what --set changes.
static bool read_final_scene(Source *source, const SourceRequest *request, const Bytes *user_text,
                             bool is_bare, Scene *scene, Error *error) {
    const Import *import = source->import;
    TextList keys = {0};
    bool ok = import_keys_suggest(import, is_bare, &keys, error);
    size_t suggestions = keys.count;
    for (size_t i = 0; i < request->overrides.count; i++)
        ARRAY_PUSH(keys, text_format("%s", request->overrides.items[i]));
    ARRAY_PUSH(keys, text_format("trajectory.file=null"));
    Bytes text = {0};
    bytes_append(&text, user_text->items, user_text->count);
    source->scene_text.count = 0;
    ok = ok &&
         scene_read_parallel(request->pool, &text, source->desc.name,
                             (Overrides){(const char *const *)keys.items, keys.count, suggestions},
                             scene, request->will_save ? &source->scene_text : NULL, error);
    free(text.items);
    text_list_free(&keys);
    return ok;
}

static Axis up_axis_of(const Scene *scene) {
    if (scene->trajectory->up != AXIS_UNSET)
        return scene->trajectory->up;
    Vec3 up = vec3_normalize(scene->camera.up);
    return up.z > 0.9 ? AXIS_Z : up.x > 0.9 ? AXIS_X : AXIS_UNSET;
}

// The keyframes' rate, and through it their count, are read from the scene's `time`.
static void set_timing(Source *source) {
    Timing *time = &source->desc.scene.time;
    double intervals = (double)(source->desc.keyframe_count - 1);
    double rate = intervals > 0 ? intervals / (source->desc.end_time - source->desc.start_time)
                                : DEFAULT_IMPORT_FPS;
    char rounded[NUMBER_TEXT_BYTES];
    snprintf(rounded, sizeof rounded, "%.6g", scalar_clamp(rate, 0.001, 1e6));
    if (!rate_parse(rounded, &time->fps))
        time->fps = (Rate){DEFAULT_IMPORT_FPS, 1};
    time->duration = intervals / rate_value(time->fps);
}

static int compare_names(const void *a, const void *b) {
    return strcmp((*(Body *const *)a)->name, (*(Body *const *)b)->name);
}

// An unnamed body of the scene goes by its index, which is often an id in the trajectory too.
static void resolve_name_clashes(Source *source, size_t scene_bodies, const Progress *progress) {
    Model *model = &source->desc.model;
    Body **sorted = memory_new(scene_bodies, sizeof(Body *));
    bool *clashes = memory_new(scene_bodies, sizeof *clashes);
    for (size_t id = 0; id < scene_bodies; id++)
        sorted[id] = &model->bodies.items[id];
    qsort(sorted, scene_bodies, sizeof(Body *), compare_names);
    for (Body *body = model->bodies.items + scene_bodies;
         scene_bodies && body < model->bodies.items + model->bodies.count; body++) {
        Body **match = bsearch(&body, sorted, scene_bodies, sizeof(Body *), compare_names);
        if (match)
            clashes[*match - model->bodies.items] = true;
    }
    for (size_t id = 0; id < scene_bodies; id++) {
        Body *body = &model->bodies.items[id];
        if (clashes[id] && source->desc.scene.body_descs.items[body->desc_index].name) {
            progress_warn(progress, WARNING_ORDINARY,
                          "%s: bodies[%u] is called \"%s\", and so is a body of the trajectory; "
                          "give it another name",
                          source->desc.name, body->desc_index, body->name);
        } else if (clashes[id]) {
            char *name = text_format("scene_%s", body->name);
            body->name = arena_copy_text(&model->names, name, strlen(name));
            free(name);
        }
    }
    free(clashes);
    free(sorted);
}

static bool add_body_descs(Source *source, Error *error) {
    set_timing(source);
    size_t planes = 0;
    for (size_t id = 0; id < source->desc.model.bodies.count; id++) {
        const Body *body = &source->desc.model.bodies.items[id];
        planes += body->shape.kind == SHAPE_PLANE &&
                  body->desc_index >= source->desc.scene.body_descs.count;
    }
    if (planes != source->desc.scene.trajectory->planes.count)
        return FAIL(error,
                    "%s: trajectory.planes must have an item for each of the trajectory's %zu "
                    "planes; others belong in \"bodies\"",
                    source->desc.name, planes);
    return trajectory_add_body_descs(&source->desc.scene, &source->desc.model, error) ||
           FAIL_PREFIXED(error, "%s: ", source->desc.name);
}

// A body that changes its type takes that type's colour into the keyframes.
static Hash hash_import(const Source *source) {
    Hasher hasher = {import_hash(source->import)};
    for (size_t k = 0; k < source->desc.model.values.count; k++)
        hasher_add_text(&hasher, source->desc.model.values.items[k].name);
    for (size_t i = 0; i < source->desc.model.findings.count; i++)
        if (strstr(source->desc.model.findings.items[i].topic, "clock") ||
            strstr(source->desc.model.findings.items[i].topic, "_unit"))
            hasher_add_text(&hasher, source->desc.model.findings.items[i].value);
    for (size_t id = 0; id < source->desc.model.bodies.count; id++)
        hasher_add_text(&hasher, source->desc.model.bodies.items[id].name);
    const BodyDesc *types = source->desc.scene.body_descs.items + source->import->first_entry + 1;
    for (size_t i = 0;
         model_types(&source->desc.model)->count > 1 && i < model_types(&source->desc.model)->count;
         i++)
        HASHER_ADD(&hasher, types[i].choice.material->color);
    return hasher_finish(&hasher);
}

static void report_speed(Source *source, const Progress *progress) {
    double speed = import_keys_speed(source->import);
    if (speed == 1 || fabs(source->desc.scene.render.speed / speed - 1) > 1e-9)
        return;
    char text[NUMBER_TEXT_BYTES];
    snprintf(text, sizeof text, "%g", speed);
    model_add_finding(&source->desc.model,
                      (Finding){"speed", text, "assumed",
                                "real time would not suit a film; --set render.speed=1"});
    const char *unit = source->import->clock.unit;
    progress_note(progress,
                  "%s: the run lasts %g%s%s, so a second of film shows %g of that; --set "
                  "render.speed changes this",
                  source->desc.name, source->desc.end_time - source->desc.start_time,
                  unit ? " " : "", unit ? unit : "", speed);
}

static bool build_model(Source *source, const Trajectory *given, const Progress *progress,
                        Error *error) {
    Import *import = source->import;
    const RunClock *clock = &import->clock;
    source->desc.keyframe_count = (long)clock->times.count;
    source->desc.start_time = clock->times.items[0];
    source->desc.end_time = clock->times.items[clock->times.count - 1];
    if (!scene_build_model(&source->desc.scene, source->desc.name, &source->desc.model,
                           &source->start, progress, error))
        return false;
    size_t scene_bodies = source->desc.model.bodies.count;
    for (const Body *body = source->desc.model.bodies.items;
         body < source->desc.model.bodies.items + scene_bodies; body++)
        if (!body_is_static(body))
            return FAIL(error,
                        "%s: bodies[%u]: a scene with a trajectory is not simulated, so its own "
                        "bodies must be \"fixed\": true%s",
                        source->desc.name, body->desc_index,
                        body->driven ? ", with no \"drive\"" : "");
    if (!import_add_bodies(import, (uint32_t)source->desc.scene.body_descs.count,
                           &source->desc.model, error) ||
        !add_body_descs(source, error))
        return false;
    resolve_name_clashes(source, scene_bodies, progress);
    model_assign_colors(&source->desc.model, &source->desc.scene);
    import_report_add(import, given, &source->desc.scene, &source->desc.model);
    report_speed(source, progress);
    source->import_hash = hash_import(source);
    raw_drop_bodies(&import->raw);
    return true;
}

// The source's scene is a draft, which says how to read the files.
static bool open_files(Source *source, const SourceRequest *request, const Bytes *user_text,
                       const char *const *paths, size_t count, LineReader *reader, bool is_bare,
                       const Progress *progress, Error *error) {
    Scene draft = source->desc.scene;
    source->desc.scene = (Scene){0};
    source->kind = SOURCE_TRAJECTORY;
    Import *import = source->import = memory_new(1, sizeof *import);
    bool ok =
        raw_trajectory_read(&import->raw, paths, count, reader, draft.trajectory,
                            request->pool ? pool_threads(request->pool) : 1, progress, error) &&
        import_interpret(import, draft.trajectory, progress, error) &&
        import_defaults_infer(import, up_axis_of(&draft), error) &&
        read_final_scene(source, request, user_text, is_bare && !draft.body_descs.count,
                         &source->desc.scene, error) &&
        shapes_load(source, request, progress, error) &&
        build_model(source, draft.trajectory, progress, error);
    scene_free(&draft);
    return ok;
}

static bool sets_key(const char *assignment, const char *start) {
    return strncmp(assignment, start, strlen(start)) == 0;
}

static bool open_bare(Source *source, const SourceRequest *request, LineReader *reader,
                      const Progress *progress, Error *error) {
    Bytes user_text = {0}, text = {0};
    text_append(&user_text, "{\"trajectory\": {}}");
    text_append(&text, "%s", (char *)user_text.items);
    ARRAY(const char *) paths = {0};
    ARRAY_PUSH(paths, request->path);
    for (size_t i = 0; i < request->more_path_count; i++)
        ARRAY_PUSH(paths, request->more_paths[i]);
    ARRAY(const char *) sets = {0}; // the planes are not known yet
    for (size_t i = 0; i < request->overrides.count; i++)
        if (!sets_key(request->overrides.items[i], "trajectory.planes"))
            ARRAY_PUSH(sets, request->overrides.items[i]);
    bool ok = scene_read(&text, source->desc.name, (Overrides){sets.items, sets.count},
                         &source->desc.scene, NULL, error) &&
              ((source->desc.scene.trajectory && !source->desc.scene.trajectory->file) ||
               FAIL(error, "%s: this is the trajectory, so --set cannot remove it or name another",
                    source->desc.name)) &&
              open_files(source, request, &user_text, paths.items, paths.count, reader, true,
                         progress, error);
    free(sets.items);
    free(paths.items);
    free(text.items);
    free(user_text.items);
    return ok;
}

bool source_import_open_text(Source *source, const SourceRequest *request, Bytes *scene_text,
                             const Progress *progress, Error *error) {
    if (request->more_path_count || file_series_is_pattern(request->path))
        return open_bare(source, request, NULL, progress, error);
    LineReader reader;
    bool ok = (line_reader_open(&reader, request->path, progress, error) ||
               other_formats_explain(&reader, error)) &&
              (holds_trajectory(&reader)
                   ? open_bare(source, request, &reader, progress, error)
                   : line_reader_read_all(&reader, MAX_SCENE_BYTES, scene_text, error));
    line_reader_close(&reader);
    return ok;
}

bool source_import_open_named(Source *source, const SourceRequest *request, const Bytes *user_text,
                              const Progress *progress, Error *error) {
    const char *name = source->desc.scene.trajectory->file, *scene = request->path;
    if (!name)
        return FAIL(
            error,
            "%s: trajectory: the key \"file\" is missing (a LAMMPS dump, an XYZ file or a table)",
            source->desc.name);
    // Like a texture, it is looked for beside the scene; and if --set named it, here too.
    bool has_folder = name[0] != '/' && strcmp(name, "-") != 0;
    for (size_t i = 0; i < request->overrides.count; i++)
        has_folder &= !sets_key(request->overrides.items[i], "trajectory.file=") ||
                      !(access(name, F_OK) == 0 || file_series_is_pattern(name));
    char *path = text_format("%.*s%s", has_folder ? path_dirname_length(scene) : 0, scene, name);
    bool ok = open_files(source, request, user_text, (const char *const[]){path}, 1, NULL, false,
                         progress, error);
    free(path);
    return ok;
}

bool source_import_restore(Source *source, Error *error) {
    return !source->desc.scene.trajectory || add_body_descs(source, error);
}

void source_import_add_floor(Source *source) {
    const Scene *scene = &source->desc.scene;
    if (!scene->trajectory || isnan(scene->trajectory->floor))
        return;
    uint32_t entry = (uint32_t)scene->body_descs.count - 1;
    ARRAY_PUSH(source->desc.model.bodies, (Body){.name = "trajectory.floor",
                                                 .desc_index = entry,
                                                 .shape.kind = SHAPE_PLANE,
                                                 .fixed = true});
    model_assign_colors(&source->desc.model, scene);
    source->desc.has_floor = true;
}

Model source_import_stored_model(const Source *source) {
    Model model = source->desc.model;
    model.bodies.count -= source->desc.has_floor;
    return model;
}

typedef struct {
    TpkWriter *writer;
    const Progress *progress;
    long total;
} WriteContext;

_Static_assert(IMPORT_PART_BODIES % TPK_GROUP_BODIES == 0, "the writer takes whole groups");

static bool write_frame(void *context, const Frame *part, bool is_last, Error *error) {
    const WriteContext *sink = context;
    if (!is_last) {
        tpk_writer_add_states(sink->writer, part);
        return true;
    }
    return tpk_writer_add(sink->writer, part, error) &&
           progress_update(sink->progress, "importing", sink->writer->keyframes, sink->total,
                           error);
}

bool source_import_write(const Source *source, TpkWriter *writer, const ExecContext *exec,
                         Error *error) {
    WriteContext sink = {writer, exec->progress, source->desc.keyframe_count};
    return import_to_keyframes(source->import, &source->desc.scene, writer->model, &source->start,
                               exec->cpu.pool, (FrameSink){write_frame, &sink}, error) &&
           source_bonds_write_steps(source->import, writer, error);
}
