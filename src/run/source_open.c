#include "run/source_open.h"

#include "core/base/file_guard.h"
#include "core/base/path.h"
#include "core/model/input_limits.h"
#include "io/trajectory/file_series.h"
#include "run/bonds/source_bonds.h"
#include "run/modifiers/modifiers.h"
#include "run/scripting.h"
#include "run/shapes.h"
#include "run/source_import.h"
#include "run/source_memo.h"
#include "run/textures.h"
#include "scene/build/build_model.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static bool open_scene(Source *source, const SourceRequest *request, const Progress *progress,
                       Error *error) {
    Bytes text = {0};
    bool ok = source_memo_recall_text(request->memo, &text) ? true
              : path_has_extension(request->path, ".json")
                  ? path_read_file(source->desc.name, MAX_SCENE_BYTES, &text, error)
                  : source_import_open_text(source, request, &text, progress, error);
    if (ok && source->kind == SOURCE_SCENE) {
        source_memo_keep_text(request->memo, &text);
        ok = scene_read_parallel(request->pool, &text, source->desc.name, request->overrides,
                                 &source->desc.scene,
                                 request->will_save ? &source->scene_text : NULL, error) &&
             (!source->desc.scene.trajectory ||
              source_import_open_named(source, request, &text, progress, error));
    }
    free(text.items);
    if (!ok || source->kind != SOURCE_SCENE)
        return ok;
    source->desc.keyframe_count = scene_ticks(&source->desc.scene) + 1;
    source->desc.end_time = rate_time(source->desc.scene.time.fps, source->desc.keyframe_count - 1);
    return shapes_load(source, request, progress, error) &&
           scene_build_model(&source->desc.scene, source->desc.name, &source->desc.model,
                             &source->start, progress, error);
}

static bool read_stored_scene(const Source *source, Pool *pool, Overrides overrides, Scene *scene,
                              Error *error) {
    Bytes text = {0};
    bool ok = tpk_read_scene(&source->tpk, &text, error) &&
              scene_read_parallel(pool, &text, source->desc.name, overrides, scene, NULL, error);
    free(text.items);
    return ok;
}

static bool check_physics_unchanged(const Source *source, Pool *pool, Error *error) {
    Scene stored;
    if (!read_stored_scene(source, pool, (Overrides){0}, &stored, error))
        return false;
    Error key;
    bool same = scene_same_physics(&stored, &source->desc.scene, &key);
    scene_free(&stored);
    return same ||
           FAIL(error,
                "%s: --set changes %.500s, which is physics. Keyframes hold a finished run: "
                "set it on the scene and simulate again",
                source->desc.name, key.message);
}

static bool open_keyframes(Source *source, int descriptor, const SourceRequest *request,
                           const Progress *progress, Error *error) {
    const TpkReader *reader = &source->tpk;
    source->kind = SOURCE_KEYFRAMES;
    if (!tpk_reader_open(&source->tpk, descriptor, source->desc.name, error) ||
        !read_stored_scene(source, request->pool, request->overrides, &source->desc.scene, error) ||
        (request->overrides.count && !check_physics_unchanged(source, request->pool, error)) ||
        !shapes_load(source, request, progress, error) ||
        !tpk_read_model(reader, &source->desc.model, error))
        return false;
    source->desc.keyframe_count = (long)reader->keyframes.count;
    source->desc.start_time = reader->keyframes.items[0].time;
    source->desc.end_time = reader->keyframes.items[reader->keyframes.count - 1].time;
    if (!source_import_restore(source, error) || !shapes_bind_model(source, error))
        return false;
    model_assign_colors(&source->desc.model, &source->desc.scene);
    source->desc.is_truncated = !reader->complete;
    if (source->desc.is_truncated)
        progress_warn(progress, WARNING_INCOMPLETE,
                      "%s: the file is cut short; using its %ld whole keyframes of %u",
                      source->desc.name, source->desc.keyframe_count, reader->planned_keyframes);
    return true;
}

static bool load_textures(Source *source, const SourceRequest *request, const Progress *progress,
                          Error *error) {
    bool has_overrides = request->overrides.count > 0;
    if (request->only_motion && source->kind == SOURCE_KEYFRAMES && !has_overrides)
        return true;
    bool ok = textures_load(source, request, progress, error);
    if (source->kind == SOURCE_KEYFRAMES || !request->will_save)
        source_drop_asset_contents(source);
    return ok;
}

static void apply_flags(Scene *scene, RenderFlags flags, Overrides overrides) {
    RenderSettings *render = &scene->render;
    render->mode = flags.has_mode ? flags.mode : render->mode;
    if (flags.has_quality)
        quality_apply(flags.quality, overrides, scene);
    render->width = flags.width ? flags.width : render->width;
    render->height = flags.height ? flags.height : render->height;
    render->samples = flags.samples ? flags.samples : render->samples;
    render->fps = flags.fps.frames ? flags.fps : render->fps;
}

// Gives an open descriptor for a keyframe file, or else -1. A pipe is not sniffed: that would drain
// it.
static bool find_keyframes(const char *path, int *descriptor, Error *error) {
    bool has_extension = path_has_extension(path, ".tpk");
    *descriptor = -1;
    static const char *const media[] = {".png", ".mp4", ".gif", ".webm", ".hdr"};
    for (size_t i = 0; i < COUNT_OF(media); i++)
        if (path_has_extension(path, media[i]))
            return FAIL(error,
                        "%s: the input must be a scene (.json), keyframes (.tpk) or a trajectory",
                        path);
    if (strcmp(path, "-") == 0 || (!has_extension && file_series_is_pattern(path)))
        return true;
    if (path_is_stream(path))
        return !has_extension ||
               FAIL(error, "%s: keyframes cannot be read from a pipe or device", path);
    *descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (*descriptor < 0)
        return FAIL(error, "%s: cannot open: %s", path, strerror(errno));
    if (!has_extension && !tpk_has_signature(*descriptor)) {
        close(*descriptor);
        *descriptor = -1;
    }
    return true;
}

bool source_open(Source *source, const SourceRequest *request, const Progress *progress,
                 Error *error) {
    *source =
        (Source){.desc.name = strcmp(request->path, "-") == 0 ? "standard input" : request->path,
                 .keeps_assets = request->keeps_assets};
    file_guard_add_input(request->path);
    int descriptor;
    if (!find_keyframes(request->path, &descriptor, error) ||
        !(descriptor < 0 ? open_scene(source, request, progress, error)
                         : open_keyframes(source, descriptor, request, progress, error)))
        return false;
    if (request->more_path_count && source->kind != SOURCE_TRAJECTORY)
        return FAIL(error, "%s: only a trajectory comes as several files, but %s follows it",
                    source->desc.name, request->more_paths[0]);
    if (!request->only_motion)
        source_import_add_floor(source);
    apply_flags(&source->desc.scene, request->flags, request->overrides);
    if (request->audit)
        override_audit_add(request->audit, &source->desc.scene, source->desc.name);
    return scripting_load(source, request->overrides.count > 0, error) &&
           source_bonds_load(source, request, progress, error) &&
           load_textures(source, request, progress, error) && modifiers_check(&source->desc, error);
}
