#include "film/input.h"

#include "base/path.h"
#include "exchange/file_series.h"
#include "film/import.h"
#include "film/kept_run.h"
#include "film/named_files.h"
#include "film/pictures.h"
#include "film/scripting.h"
#include "film/shapes.h"
#include "keyframes/writer.h"
#include "model/input_limits.h"
#include "scene/mesh_doubts.h"
#include "scene/populate.h"
#include "sim/simulation.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static bool open_scene(Input *input, const InputRequest *request, const Reporter *reporter,
                       Error *error) {
    Bytes text = {0}, untouched = {0};
    bool ok = path_has_extension(request->path, ".json")
                  ? path_read_file(input->name, MOST_SCENE_BYTES, &text, error)
                  : import_open_text(input, request, &text, reporter, error);
    if (ok && !input->import) {
        bytes_append(&untouched, text.items, text.count);
        ok = scene_read_on(request->pool, &text, input->name, request->overrides, &input->scene,
                           request->will_save ? &input->scene_text : NULL, error) &&
             (!input->scene.trajectory ||
              import_open_named(input, request, &untouched, reporter, error));
    }
    free(text.items);
    free(untouched.items);
    if (!ok || input->import)
        return ok;
    input->is_scene = true;
    input->keyframe_count = scene_ticks(&input->scene) + 1;
    input->end_time = rate_time(input->scene.time.fps, input->keyframe_count - 1);
    return shapes_complete_scene(input, request, error) &&
           scene_populate(&input->scene, input->name, &input->cast, &input->start, reporter, error);
}

static bool read_stored_scene(const Input *input, Pool *pool, Overrides overrides, Scene *scene,
                              Error *error) {
    Bytes text = {0};
    bool ok = tpk_read_scene(&input->keyframes, &text, error) &&
              scene_read_on(pool, &text, input->name, overrides, scene, NULL, error);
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
                           const Reporter *reporter, Error *error) {
    const TpkReader *reader = &input->keyframes;
    if (!tpk_reader_open(&input->keyframes, descriptor, input->name, error) ||
        !read_stored_scene(input, request->pool, request->overrides, &input->scene, error) ||
        (request->overrides.count && !check_physics_kept(input, request->pool, error)) ||
        !shapes_complete_scene(input, request, error) ||
        !tpk_read_cast(reader, &input->cast, error))
        return false;
    input->keyframe_count = (long)reader->keyframes.count;
    input->start_time = reader->keyframes.items[0].time;
    input->end_time = reader->keyframes.items[reader->keyframes.count - 1].time;
    if (!import_reopen(input, error) || !shapes_complete_cast(input, error))
        return false;
    cast_paint(&input->cast, &input->scene);
    if (!reader->complete)
        reporter_warn(reporter, WARNING_SHORT_RESULT,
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

bool input_open(Input *input, const InputRequest *request, const Reporter *reporter, Error *error) {
    *input = (Input){.name = strcmp(request->path, "-") == 0 ? "standard input" : request->path};
    int descriptor;
    if (!find_keyframes(request->path, &descriptor, error) ||
        !(descriptor < 0 ? open_scene(input, request, reporter, error)
                         : open_keyframes(input, descriptor, request, reporter, error)))
        return false;
    if (request->more_path_count && !input->import)
        return FAIL(error, "%s: only a trajectory comes as several files, but %s follows it",
                    input->name, request->more_paths[0]);
    if (!request->only_motion)
        import_lay_floor(input);
    apply_flags(&input->scene, request->flags, request->overrides);
    return scripting_load(input, request->overrides.count > 0, error) &&
           load_pictures(input, request, error);
}

static void free_scene_parts(Input *input) {
    frame_free(&input->start);
    import_keep_only_names(input);
    free(input->scene_text.items);
    free(input->script_text.items);
    input->scene_text = input->script_text = (Bytes){0};
    named_files_drop_contents(&input->assets);
}

void input_close(Input *input) {
    free_scene_parts(input);
    import_close(input);
    scene_free(&input->scene);
    cast_free(&input->cast);
    assets_free(&input->assets);
    tpk_reader_close(&input->keyframes);
}

bool input_verify(const Input *input, Error *error) {
    return input->is_scene || tpk_verify(&input->keyframes, &input->cast, error);
}

void input_warn_of_overlap(const Input *input, const Studio *studio) {
    if (input->import)
        return;
    Simulation *simulation =
        simulation_create(&input->scene, &input->cast, &input->start, studio->machine);
    Script *script;
    Error unused; // opening the input has run it once already
    scripting_start(input, simulation, studio->reporter, &script, &unused);
    scene_warn_of_meshes(&input->scene, input->name, studio->reporter);
    simulation_warn_of_overlap(simulation, input->name, studio->reporter);
    script_destroy(script);
    simulation_destroy(simulation);
}

typedef struct {
    Simulation *simulation;
    TpkWriter *writer;
    const Frame *frame;
    Error *error;
    bool written;
} Relay;

static void advance_or_write(void *context, size_t index) {
    Relay *relay = context;
    if (index == 0)
        simulation_advance(relay->simulation);
    else
        relay->written = tpk_writer_add(relay->writer, relay->frame, relay->error);
}

// Each frame is written while the next is simulated, if it is large enough to be worth a thread.
static bool write_and_advance(Relay *relay, Pool *pool) {
    enum { LEAST_BODIES_FOR_A_THREAD = 500 };
    if (relay->frame->states.count >= LEAST_BODIES_FOR_A_THREAD)
        pool_run(pool, 2, advance_or_write, relay);
    else
        for (size_t index = 0; index < 2; index++)
            advance_or_write(relay, index);
    return relay->written;
}

// Writes every frame but the last, which it leaves in the input's `start`.
static bool write_ticks(Input *input, long ticks, TpkWriter *writer, const Studio *studio,
                        Error *error) {
    const Reporter *reporter = studio->reporter;
    Frame *frame = &input->start;
    Simulation *simulation = simulation_create(&input->scene, &input->cast, frame, studio->machine);
    Script *script;
    bool ok = scripting_start(input, simulation, reporter, &script, error);
    scene_warn_of_meshes(&input->scene, input->name, reporter);
    simulation_warn_of_overlap(simulation, input->name, reporter);
    Relay relay = {simulation, writer, frame, error};
    ok = ok && reporter_progress(reporter, "simulating", 1, ticks + 1, error);
    for (long tick = 1; ok && tick <= ticks; tick++)
        ok = write_and_advance(&relay, studio->machine.pool) &&
             (simulation_update_frame(simulation, frame, error) ||
              FAIL_WITHIN(error, "%s: ", input->name)) &&
             scripting_update(script, simulation, frame, error) &&
             reporter_progress(reporter, "simulating", tick + 1, ticks + 1, error);
    simulation_warn_of_trouble(simulation, input->name, reporter);
    script_destroy(script);
    simulation_destroy(simulation);
    return ok;
}

static bool write_simulation(Input *input, TpkWriter *writer, double until, const Studio *studio,
                             Error *error) {
    long ticks = lround(scalar_min(ceil(until * rate_value(input->scene.time.fps)),
                                   (double)input->keyframe_count - 1));
    return (ticks == 0 || write_ticks(input, ticks, writer, studio, error)) &&
           tpk_writer_add(writer, &input->start, error);
}

static bool write_run(Input *input, OutputFile *file, double until, const Studio *studio,
                      Error *error) {
    TpkWriter writer;
    Cast cast = import_stored_cast(input);
    bool ok = tpk_writer_begin(&writer, file, &input->scene, &input->scene_text, &input->assets,
                               &cast, error) &&
              (input->import ? import_write(input, &writer, studio, error)
                             : write_simulation(input, &writer, until, studio, error)) &&
              (!input->scene_text.count || tpk_writer_seal(&writer, kept_run_seal(input), error)) &&
              tpk_writer_finish(&writer, error);
    tpk_writer_free(&writer);
    free_scene_parts(input);
    return ok && output_file_sync(file, error);
}

// Through the same descriptor, since another process may replace the file by name.
static bool read_back(Input *input, const OutputFile *file, Error *error) {
    int descriptor = dup(fileno(file->stream));
    if (descriptor < 0)
        return FAIL(error, "%s: cannot read back: %s", file->name, strerror(errno));
    return tpk_reader_open(&input->keyframes, descriptor, file->name, error);
}

bool input_simulate_afresh(Input *input, const char *path, double until, const Studio *studio,
                           Error *error) {
    OutputFile file;
    if (!(path ? output_file_open(&file, path, error) : output_file_open_scratch(&file, error)))
        return false;
    bool ok = write_run(input, &file, until, studio, error) &&
              ((path && path_is_stream(path)) || read_back(input, &file, error)) &&
              output_file_commit(&file, error);
    output_file_discard(&file);
    return ok;
}

void input_take_keyframes(Input *input, TpkReader keyframes) {
    input->keyframes = keyframes;
    free_scene_parts(input);
}

bool input_simulate(Input *input, const char *path, double until, const Studio *studio,
                    Error *error) {
    if (input_has_keyframes(input))
        return true;
    if (path)
        return kept_run_renew(input, path, studio, error);
    return studio->runs ? kept_run_share(input, until, studio, error)
                        : input_simulate_afresh(input, NULL, until, studio, error);
}
