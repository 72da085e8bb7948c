#include "run/input.h"

#include "core/base/file_guard.h"
#include "core/base/path.h"
#include "core/model/input_limits.h"
#include "io/trajectory/file_series.h"
#include "run/asset_resolver.h"
#include "run/import.h"
#include "run/pictures.h"
#include "run/scripting.h"
#include "run/shapes.h"
#include "scene/build/build_model.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static bool open_scene(Input *input, const InputRequest *request, const Progress *progress,
                       Error *error) {
    Bytes text = {0}, untouched = {0};
    bool ok = path_has_extension(request->path, ".json")
                  ? path_read_file(input->name, MAX_SCENE_BYTES, &text, error)
                  : import_open_text(input, request, &text, progress, error);
    if (ok && !input->import) {
        bytes_append(&untouched, text.items, text.count);
        ok = scene_read_parallel(request->pool, &text, input->name, request->overrides,
                                 &input->scene, request->will_save ? &input->scene_text : NULL,
                                 error) &&
             (!input->scene.trajectory ||
              import_open_named(input, request, &untouched, progress, error));
    }
    free(text.items);
    free(untouched.items);
    if (!ok || input->import)
        return ok;
    input->is_scene = true;
    input->keyframe_count = scene_ticks(&input->scene) + 1;
    input->end_time = rate_time(input->scene.time.fps, input->keyframe_count - 1);
    return shapes_complete_scene(input, request, error) &&
           scene_build_model(&input->scene, input->name, &input->model, &input->start, progress,
                             error);
}

static bool read_stored_scene(const Input *input, Pool *pool, Overrides overrides, Scene *scene,
                              Error *error) {
    Bytes text = {0};
    bool ok = tpk_read_scene(&input->keyframes, &text, error) &&
              scene_read_parallel(pool, &text, input->name, overrides, scene, NULL, error);
    free(text.items);
    return ok;
}

static bool check_physics_kept(const Input *input, Pool *pool, Error *error) {
    Scene stored;
    if (!read_stored_scene(input, pool, (Overrides){0}, &stored, error))
        return false;
    Error key;
    bool same = scene_same_physics(&stored, &input->scene, &key);
    scene_free(&stored);
    return same ||
           FAIL(error,
                "%s: --set changes %.500s, which is physics. Keyframes hold a finished run: "
                "set it on the scene and simulate again",
                input->name, key.message);
}

static bool open_keyframes(Input *input, int descriptor, const InputRequest *request,
                           const Progress *progress, Error *error) {
    const TpkReader *reader = &input->keyframes;
    if (!tpk_reader_open(&input->keyframes, descriptor, input->name, error) ||
        !read_stored_scene(input, request->pool, request->overrides, &input->scene, error) ||
        (request->overrides.count && !check_physics_kept(input, request->pool, error)) ||
        !shapes_complete_scene(input, request, error) ||
        !tpk_read_model(reader, &input->model, error))
        return false;
    input->keyframe_count = (long)reader->keyframes.count;
    input->start_time = reader->keyframes.items[0].time;
    input->end_time = reader->keyframes.items[reader->keyframes.count - 1].time;
    if (!import_reopen(input, error) || !shapes_complete_model(input, error))
        return false;
    model_assign_colors(&input->model, &input->scene);
    if (!reader->complete)
        progress_warn(progress, WARNING_INCOMPLETE,
                      "%s: the file is cut short; using its %ld whole keyframes of %u", input->name,
                      input->keyframe_count, reader->planned_keyframes);
    return true;
}

static bool load_pictures(Input *input, const InputRequest *request, Error *error) {
    bool was_changed = request->overrides.count > 0;
    if (request->only_motion && !input->is_scene && !was_changed)
        return true;
    bool ok = pictures_load(input, was_changed, error);
    if (!input->is_scene || !request->will_save)
        named_files_drop_contents(&input->assets);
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

// Returns an open descriptor, or -1 if it is a scene. A pipe is not looked into: that would drain
// it.
static bool find_keyframes(const char *path, int *descriptor, Error *error) {
    bool named_so = path_has_extension(path, ".tpk");
    *descriptor = -1;
    static const char *const media[] = {".png", ".mp4", ".gif", ".webm", ".hdr"};
    for (size_t i = 0; i < COUNT_OF(media); i++)
        if (path_has_extension(path, media[i]))
            return FAIL(error,
                        "%s: the input must be a scene (.json), keyframes (.tpk) or a trajectory",
                        path);
    if (strcmp(path, "-") == 0 || (!named_so && file_series_is_pattern(path)))
        return true;
    if (path_is_stream(path))
        return !named_so || FAIL(error, "%s: keyframes cannot be read from a pipe or device", path);
    *descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (*descriptor < 0)
        return FAIL(error, "%s: cannot open: %s", path, strerror(errno));
    if (!named_so && !tpk_has_signature(*descriptor)) {
        close(*descriptor);
        *descriptor = -1;
    }
    return true;
}

bool input_open(Input *input, const InputRequest *request, const Progress *progress, Error *error) {
    *input = (Input){.name = strcmp(request->path, "-") == 0 ? "standard input" : request->path};
    file_guard_add_input(request->path);
    int descriptor;
    if (!find_keyframes(request->path, &descriptor, error) ||
        !(descriptor < 0 ? open_scene(input, request, progress, error)
                         : open_keyframes(input, descriptor, request, progress, error)))
        return false;
    if (request->more_path_count && !input->import)
        return FAIL(error, "%s: only a trajectory comes as several files, but %s follows it",
                    input->name, request->more_paths[0]);
    if (!request->only_motion)
        import_lay_floor(input);
    apply_flags(&input->scene, request->flags, request->overrides);
    if (request->audit)
        override_audit_add(request->audit, &input->scene, input->name);
    return scripting_load(input, request->overrides.count > 0, error) &&
           load_pictures(input, request, error);
}

void input_drop_sources(Input *input) {
    frame_free(&input->start);
    import_keep_only_names(input);
    free(input->scene_text.items);
    free(input->script_text.items);
    input->scene_text = input->script_text = (Bytes){0};
    named_files_drop_contents(&input->assets);
}

void input_close(Input *input) {
    input_drop_sources(input);
    import_close(input);
    scene_free(&input->scene);
    model_free(&input->model);
    assets_free(&input->assets);
    tpk_reader_close(&input->keyframes);
}

bool input_verify(const Input *input, Error *error) {
    return input->is_scene || tpk_verify(&input->keyframes, &input->model, error);
}
