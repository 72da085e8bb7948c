#include "run/source_import.h"

#include "core/base/file_guard.h"
#include "core/base/path.h"
#include "core/model/display.h"
#include "core/model/input_limits.h"
#include "io/trajectory/converter_cache.h"
#include "io/trajectory/file_series.h"
#include "io/trajectory/trajectory_open.h"
#include "run/bonds/source_bonds.h"
#include "run/import_keys.h"
#include "run/import_look.h"
#include "run/import_meshes.h"
#include "run/input_folder.h"
#include "run/shapes.h"
#include "run/source_connectivity.h"
#include "run/source_memo.h"
#include "scene/build/build_shapes.h"

#include <unistd.h>

static bool holds_trajectory(const SniffedFile *file) {
    if (file->format || file->reader.holds_arrays)
        return true;
    StringView text = line_reader_peek(&file->reader);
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
    SniffedFile file;
    bool is_likely =
        sniffed_file_open(&file, path, &(Progress){0}, &(Error){0}) && holds_trajectory(&file);
    line_reader_close(&file.reader);
    return is_likely;
}

static bool sets_key(const char *assignment, const char *start) {
    return strncmp(assignment, start, strlen(start)) == 0;
}

// Like a texture, it is looked for beside the input; and if --set named it, here first.
static char *find_named_file(const SourceRequest *request, const char *key, const char *name) {
    if (!name)
        return NULL;
    bool has_folder = name[0] != '/' && strcmp(name, "-") != 0, is_typed = false;
    for (size_t i = 0; i < request->overrides.count; i++)
        is_typed |= sets_key(request->overrides.items[i], key);
    char *beside = text_format("%.*s%s", has_folder ? input_folder_length(request->path) : 0,
                               request->path, name);
    bool is_here = access(name, F_OK) == 0 || file_series_is_pattern(name),
         may_be_beside = access(beside, F_OK) == 0 || path_has_extension(request->path, ".json");
    if (!is_typed || (!is_here && may_be_beside))
        return beside;
    free(beside);
    return text_format("%s", name);
}

// The user's own keys come first, then the suggestions, and then what --set changes.
static bool read_final_scene(Source *source, const SourceRequest *request, const Bytes *user_text,
                             const Scene *draft, const TextList *suggestions, Error *error) {
    TextList keys = {0};
    for (size_t i = 0; i < suggestions->count; i++)
        if (!import_look_is_overruled(suggestions->items[i], draft))
            ARRAY_PUSH(keys, text_format("%s", suggestions->items[i]));
    size_t suggested = keys.count;
    for (size_t i = 0; i < request->overrides.count; i++)
        ARRAY_PUSH(keys, text_format("%s", request->overrides.items[i]));
    ARRAY_PUSH(keys, text_format("trajectory.file=null"));
    ARRAY_PUSH(keys, text_format("trajectory.topology=null"));
    Bytes text = {0};
    bytes_append(&text, user_text->items, user_text->count);
    source->scene_text.count = 0;
    bool ok = scene_read_parallel(
        request->pool, &text, source->desc.name,
        (Overrides){(const char *const *)keys.items, keys.count, suggested}, &source->desc.scene,
        request->will_save ? &source->scene_text : NULL, error);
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

static bool import_files(Source *source, const SourceRequest *request, const Scene *draft,
                         const char *const *paths, size_t count, SniffedFile *first, Scene *meshes,
                         const Progress *progress, Error *error) {
    Import *import = source->import = memory_new(1, sizeof *import);
    char *topology = find_named_file(request, "trajectory.topology=", draft->trajectory->topology);
    TrajectoryRequest files = {paths,
                               count,
                               first,
                               topology,
                               draft->trajectory,
                               request->pool ? pool_threads(request->pool) : 1};
    bool is_read = trajectory_open(&import->raw, &files, progress, error);
    free(topology);
    return is_read && import_interpret(import, draft->trajectory, progress, error) &&
           import_meshes_load(source, request, meshes, progress, error) &&
           import_defaults_infer(import, up_axis_of(draft),
                                 draft->display && draft->display->meshes.count, error);
}

// The source's scene is a draft, which says how to read the files.
static bool open_files(Source *source, const SourceRequest *request, const Bytes *user_text,
                       const char *const *paths, size_t count, SniffedFile *first, bool is_bare,
                       const Progress *progress, Error *error) {
    Scene draft = source->desc.scene, meshes = {0};
    source->desc.scene = (Scene){0};
    source->kind = SOURCE_TRAJECTORY;
    source_memo_keep_draft(request->memo, &draft, up_axis_of(&draft), is_bare);
    bool recalls = source_memo_has_import(request->memo);
    TextList suggestions = {0};
    bool ok = recalls
                  ? source_memo_recall_import(request->memo, source, &suggestions, error)
                  : import_files(source, request, &draft, paths, count, first, &meshes, progress,
                                 error) &&
                        import_keys_suggest(source->import, is_bare && !draft.body_descs.count,
                                            &suggestions, error) &&
                        import_look_suggest(source->import, &draft, progress, &suggestions, error);
    if (ok && !recalls)
        import_meshes_suggest(source, &suggestions);
    ok = ok && read_final_scene(source, request, user_text, &draft, &suggestions, error);
    if (ok)
        scene_take_posed_meshes(&source->desc.scene, &meshes);
    ok = ok && shapes_load(source, request, progress, error);
    if (ok)
        source_memo_keep_import(request->memo, source, &suggestions);
    ok = ok && (recalls ? source_memo_recall_run(request->memo, source, error)
                        : source_import_build_model(source, draft.trajectory, progress, error));
    text_list_free(&suggestions);
    scene_free(&meshes);
    scene_free(&draft);
    return ok;
}

static bool open_bare(Source *source, const SourceRequest *request, SniffedFile *first,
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
              open_files(source, request, &user_text, paths.items, paths.count, first, true,
                         progress, error);
    free(sets.items);
    free(paths.items);
    free(text.items);
    free(user_text.items);
    return ok;
}

bool source_import_open_text(Source *source, const SourceRequest *request, Bytes *scene_text,
                             const Progress *progress, Error *error) {
    if (request->more_path_count || file_series_is_pattern(request->path) ||
        source_memo_is_bare(request->memo))
        return open_bare(source, request, NULL, progress, error);
    SniffedFile file;
    bool ok = sniffed_file_open(&file, request->path, progress, error) &&
              (holds_trajectory(&file)
                   ? open_bare(source, request, &file, progress, error)
                   : line_reader_read_all(&file.reader, MAX_SCENE_BYTES, scene_text, error));
    line_reader_close(&file.reader);
    return ok;
}

bool source_import_open_named(Source *source, const SourceRequest *request, const Bytes *user_text,
                              const Progress *progress, Error *error) {
    char *path = find_named_file(request, "trajectory.file=", source->desc.scene.trajectory->file);
    if (!path)
        return FAIL(error,
                    "%s: trajectory: the key \"file\" is missing (a dump, an XYZ file, a table, "
                    "arrays or another format)",
                    source->desc.name);
    file_guard_add_input(path);
    bool ok = open_files(source, request, user_text, (const char *const[]){path}, 1, NULL, false,
                         progress, error);
    free(path);
    return ok;
}

typedef struct {
    TpkWriter *writer;
    const Progress *progress;
    long total;
    const Import *import;
} WriteContext;

_Static_assert(IMPORT_PART_BODIES % TPK_GROUP_BODIES == 0, "the writer takes whole groups");

static bool write_frame(void *context, const Frame *part, bool is_last, Error *error) {
    const WriteContext *sink = context;
    if (!is_last) {
        tpk_writer_add_states(sink->writer, part);
        return true;
    }
    return source_connectivity_write(sink->import, sink->writer, error) &&
           tpk_writer_add(sink->writer, part, error) &&
           progress_update(sink->progress, "importing", sink->writer->keyframes, sink->total,
                           error);
}

bool source_import_write(const Source *source, TpkWriter *writer, const ExecContext *exec,
                         Error *error) {
    converter_cache_clear(); // by now the command has opened its inputs
    WriteContext sink = {writer, exec->progress, source->desc.keyframe_count, source->import};
    return import_to_keyframes(source->import, &source->desc.scene, writer->model, &source->start,
                               exec->cpu.pool, (FrameSink){write_frame, &sink}, error) &&
           source_bonds_write_steps(source->import, writer, error);
}
