// What is guessed about a trajectory becomes keys of its scene, wherever the user gave none. The
// keyframes store that scene, so they render just as the trajectory does.
#include "film/import.h"

#include "base/path.h"
#include "exchange/file_series.h"
#include "exchange/import.h"
#include "exchange/row_check.h"
#include "exchange/snapshot.h"
#include "film/shapes.h"
#include "model/input_limits.h"
#include "scene/populate.h"
#include "scene/trajectory.h"

#include <sys/stat.h>
#include <unistd.h>

// A run of these many seconds is shown in real time.
#define SHORTEST_REAL_TIME 0.1
#define LONGEST_REAL_TIME 120

enum { USUAL_FILM_RATE = 30, MOST_PLANES = 100 };

static bool holds_trajectory(const LineReader *reader) {
    Word text = line_reader_peek(reader);
    while (text.length && (is_blank(*text.at) || *text.at == '\n'))
        text = word_after(text, 1);
    return text.length && !strchr("{[", *text.at) && !word_starts(text, "//") &&
           !word_starts(text, "/*");
}

bool import_is_likely(const char *path) {
    if (strcmp(path, "-") == 0 || file_series_is_pattern(path))
        return true;
    if (path_is_stream(path) || path_has_extension(path, ".png"))
        return false;
    // A picture has zero bytes near its start, which the reader refuses.
    LineReader reader;
    Error unused;
    bool is_text = line_reader_open(&reader, path, &(Reporter){0}, &unused) && holds_trajectory(&reader);
    line_reader_close(&reader);
    return is_text;
}

static void append_vector(Bytes *text, Vec3 vector) {
    char numbers[3][NUMBER_TEXT_BYTES];
    for (int axis = 0; axis < 3; axis++)
        text_from_number(vec3_at(vector, axis) + 0.0, numbers[axis]);
    text_append(text, "[%s,%s,%s]", numbers[0], numbers[1], numbers[2]);
}

// The camera and the lights find planes among the scene's entries, and not among the bodies.
static bool suggest_planes(const Import *import, Texts *keys, Error *error) {
    Bytes list = {0};
    size_t planes = 0;
    for (size_t rank = 0; rank < import->order.count && planes <= MOST_PLANES; rank++) {
        const double *row = recording_first_row(&import->recording, import->order.items[rank]);
        if (row_shape(&import->recording, row).kind != SHAPE_PLANE)
            continue;
        Vec3 turn = rotation_vector(row_orientation(&import->recording, row));
        text_append(&list, "%s{\"shape\":\"plane\",\"position\":", planes++ ? "," : "");
        append_vector(&list, row_position(row));
        text_append(&list,
                    ",\"rotation\":{\"degrees\":%.12g,\"axis\":", vec3_length(turn) * 180 / PI);
        append_vector(&list, vec3_is_zero(turn) ? PLANE_NORMAL : vec3_unit(turn));
        text_append(&list, "}}");
    }
    if (planes)
        ARRAY_PUSH(*keys, text_format("trajectory.planes=[%s]", (char *)list.items));
    free(list.items);
    return planes <= MOST_PLANES ||
           FAIL(error, "%s: more than the limit of %d planes", import->recording.name, MOST_PLANES);
}

// The power of ten that makes a film of 2 to 20 seconds, unless real time will do.
static double suitable_speed(double seconds) {
    if (seconds == 0 ||
        (seconds >= SHORTEST_REAL_TIME * (1 - 1e-9) && seconds <= LONGEST_REAL_TIME))
        return 1;
    double tens = 1;
    while (seconds > 1 ? seconds / tens > 20 : seconds * tens < 2)
        tens *= 10;
    return seconds > 1 ? tens : 1 / tens;
}

static double run_seconds(const Clock *clock) {
    return clock->times.items[clock->times.count - 1] - clock->times.items[0];
}

// Where the snapshots come at a rate that suits a film, each is one frame.
static void suggest_pace(const Import *import, Texts *keys) {
    const Clock *clock = &import->clock;
    double speed = clock->is_real ? suitable_speed(run_seconds(clock)) : 1,
           rate = clock->rate * speed;
    bool suits = !clock->is_real || (rate > 23.9 && rate < 60.1 && fabs(rate - round(rate)) < 0.01);
    ARRAY_PUSH(*keys, text_format("render.fps=%.0f", suits ? rate : USUAL_FILM_RATE));
    if (speed != 1)
        ARRAY_PUSH(*keys, text_format("render.speed=%.1g", speed));
}

static void suggest_look(const Import *import, bool is_bare, Texts *keys) {
    const Guesses *guesses = &import->guesses;
    const Recording *recording = &import->recording;
    bool has_floor = is_bare && !isnan(guesses->floor),
         has_colors = recording->slot[ROLE_R] || recording->slot[ROLE_COLOR];
    if (has_floor)
        ARRAY_PUSH(*keys, text_format("trajectory.floor=%.6g", guesses->floor));
    // A pattern shows how a ball turns.
    ARRAY_PUSH(
        *keys,
        text_format("trajectory.material={\"preset\":\"plastic\",\"roughness\":0.25%s%s}",
                    recording->types.names.count <= 1 && !has_colors ? ",\"variation\":0.16" : "",
                    recording->slot[ROLE_QW] && !guesses->has_others
                        ? ",\"pattern\":{\"type\":\"checker\"}"
                        : ""));
    if (guesses->flat != AXIS_LEFT_OUT)
        ARRAY_PUSH(*keys, text_format("trajectory.flat=%s", AXIS_NAMES[guesses->flat]));
}

// The user's own keys come first, then the suggestions, and then what --set changes.
static bool read_final_scene(Input *input, const InputRequest *request, const Bytes *own_text,
                             bool is_bare, Scene *scene, Error *error) {
    const Import *import = input->import;
    Texts keys = {0};
    ARRAY_PUSH(keys, text_format("trajectory.up=%s", AXIS_NAMES[import->guesses.up]));
    ARRAY_PUSH(keys, text_format("physics.gravity=[0,0,0]"));
    suggest_look(import, is_bare, &keys);
    suggest_pace(import, &keys);
    bool ok = suggest_planes(import, &keys, error);
    size_t suggestions = keys.count;
    for (size_t i = 0; i < request->overrides.count; i++)
        ARRAY_PUSH(keys, text_format("%s", request->overrides.items[i]));
    ARRAY_PUSH(keys, text_format("trajectory.file=null"));
    Bytes text = {0};
    bytes_append(&text, own_text->items, own_text->count);
    input->scene_text.count = 0;
    ok = ok && scene_read_on(request->pool, &text, input->name,
                             (Overrides){(const char *const *)keys.items, keys.count, suggestions},
                             scene, request->will_save ? &input->scene_text : NULL, error);
    free(text.items);
    texts_free(&keys);
    return ok;
}

static Axis up_in(const Scene *scene) {
    if (scene->trajectory->up != AXIS_LEFT_OUT)
        return scene->trajectory->up;
    Vec3 up = vec3_unit(scene->camera.up);
    return up.z > 0.9 ? AXIS_Z : up.x > 0.9 ? AXIS_X : AXIS_LEFT_OUT;
}

// The keyframes' rate, and through it their count, are read from the scene's `time`.
static void set_timing(Input *input) {
    Timing *time = &input->scene.time;
    double intervals = (double)(input->keyframe_count - 1);
    double rate = intervals ? intervals / (input->end_time - input->start_time) : USUAL_FILM_RATE;
    char rounded[NUMBER_TEXT_BYTES];
    snprintf(rounded, sizeof rounded, "%.6g", scalar_clamp(rate, 0.001, 1e6));
    if (!rate_parse(rounded, &time->fps))
        time->fps = (Rate){USUAL_FILM_RATE, 1};
    time->duration = intervals / rate_value(time->fps);
}

static void warn_of_shared_names(const Input *input, size_t own, const Reporter *reporter) {
    enum { MOST_CHECKED = 100 };
    const Body *bodies = input->cast.bodies.items;
    for (size_t i = 0; i < own && i < MOST_CHECKED; i++)
        for (size_t id = own; id < input->cast.bodies.count; id++)
            if (strcmp(bodies[i].name, bodies[id].name) == 0)
                reporter_warn(reporter, WARNING_ORDINARY,
                              "%s: bodies[%u] is called \"%s\", and so is a body of the "
                              "trajectory; give it another name",
                              input->name, bodies[i].entry, bodies[i].name);
}

static bool add_entries(Input *input, Error *error) {
    set_timing(input);
    return scene_add_imported_entries(&input->scene, &input->cast, error) ||
           FAIL_WITHIN(error, "%s: ", input->name);
}

// A body that changes its type takes that type's colour into the keyframes.
static Hash hash_import(const Input *input) {
    Hasher hasher = {import_hash(input->import)};
    for (size_t k = 0; k < input->cast.values.count; k++)
        hasher_add_text(&hasher, input->cast.values.items[k].name);
    for (size_t id = 0; id < input->cast.bodies.count; id++)
        hasher_add_text(&hasher, input->cast.bodies.items[id].name);
    const Entry *types = input->scene.entries.items + input->import->first_entry + 1;
    for (size_t i = 0; cast_types(&input->cast)->count > 1 && i < cast_types(&input->cast)->count;
         i++)
        HASHER_ADD(&hasher, types[i].choice.material->color);
    return hasher_finish(&hasher);
}

static bool make_cast(Input *input, const Trajectory *given, const Reporter *reporter,
                      Error *error) {
    Import *import = input->import;
    const Clock *clock = &import->clock;
    input->keyframe_count = (long)clock->times.count;
    input->start_time = clock->times.items[0];
    input->end_time = clock->times.items[clock->times.count - 1];
    if (!scene_populate(&input->scene, input->name, &input->cast, &input->start, reporter, error))
        return false;
    size_t own = input->cast.bodies.count;
    for (const Body *body = input->cast.bodies.items; body < input->cast.bodies.items + own; body++)
        if (!body->fixed)
            return FAIL(error,
                        "%s: bodies[%u]: a scene with a trajectory is not simulated, so its own "
                        "bodies must be \"fixed\": true",
                        input->name, body->entry);
    if (!import_add_bodies(import, (uint32_t)input->scene.entries.count, &input->cast, error) ||
        !add_entries(input, error))
        return false;
    warn_of_shared_names(input, own, reporter);
    cast_paint(&input->cast, &input->scene);
    import_add_findings(import, given, &input->scene, &input->cast);
    double speed = input->scene.render.speed;
    if (clock->is_real && speed != 1 && speed == suitable_speed(run_seconds(clock))) {
        char text[NUMBER_TEXT_BYTES];
        text_from_number(speed, text);
        cast_add_finding(&input->cast,
                         (Finding){"speed", text, "assumed",
                                   "real time would not suit a film; --set render.speed=1"});
    }
    input->imported = hash_import(input);
    return true;
}

// The input's scene is a draft, which says how to read the files.
static bool open_files(Input *input, const InputRequest *request, const Bytes *own_text,
                       const char *const *paths, size_t count, LineReader *reader, bool is_bare,
                       const Reporter *reporter, Error *error) {
    Scene draft = input->scene;
    input->scene = (Scene){0};
    input->is_scene = true;
    Import *import = input->import = memory_new(1, sizeof *import);
    bool ok = recording_read(&import->recording, paths, count, reader, draft.trajectory, reporter,
                             error) &&
              import_interpret(import, draft.trajectory, up_in(&draft), reporter, error) &&
              read_final_scene(input, request, own_text, is_bare, &input->scene, error) &&
              shapes_complete_scene(input, request, error) && make_cast(input, draft.trajectory, reporter, error);
    scene_free(&draft);
    return ok;
}

static bool open_bare(Input *input, const InputRequest *request, LineReader *reader,
                      const Reporter *reporter, Error *error) {
    Bytes own_text = {0}, text = {0};
    text_append(&own_text, "{\"trajectory\": {}}");
    text_append(&text, "%s", (char *)own_text.items);
    ARRAY(const char *) paths = {0};
    ARRAY_PUSH(paths, request->path);
    for (size_t i = 0; i < request->more_path_count; i++)
        ARRAY_PUSH(paths, request->more_paths[i]);
    bool ok = scene_read(&text, input->name, request->overrides, &input->scene, NULL, error) &&
              ((input->scene.trajectory && !input->scene.trajectory->file) ||
               FAIL(error, "%s: this is the trajectory, so --set cannot remove it or name another",
                    input->name)) &&
              open_files(input, request, &own_text, paths.items, paths.count, reader, true,
                         reporter, error);
    free(paths.items);
    free(text.items);
    free(own_text.items);
    return ok;
}

bool import_open_text(Input *input, const InputRequest *request, Bytes *scene_text,
                      const Reporter *reporter, Error *error) {
    if (request->more_path_count || file_series_is_pattern(request->path))
        return open_bare(input, request, NULL, reporter, error);
    LineReader reader;
    bool ok = line_reader_open(&reader, request->path, reporter, error) &&
              (holds_trajectory(&reader)
                   ? open_bare(input, request, &reader, reporter, error)
                   : line_reader_take_all(&reader, MOST_SCENE_BYTES, scene_text, error));
    line_reader_close(&reader);
    return ok;
}

bool import_open_named(Input *input, const InputRequest *request, const Bytes *own_text,
                       const Reporter *reporter, Error *error) {
    const char *name = input->scene.trajectory->file, *scene = request->path;
    if (!name)
        return FAIL(
            error,
            "%s: trajectory: the key \"file\" is missing (a LAMMPS dump, an XYZ file or a table)",
            input->name);
    // Like a picture, it is looked for beside the scene; and if --set named it, here too.
    bool has_folder = !path_is_stream(scene) && strcmp(scene, "/dev/stdin") != 0 &&
                      name[0] != '/' && strcmp(name, "-") != 0;
    for (size_t i = 0; i < request->overrides.count; i++)
        has_folder &= strncmp(request->overrides.items[i],
                              "trajectory.file=", strlen("trajectory.file=")) != 0 ||
                      !(access(name, F_OK) == 0 || file_series_is_pattern(name));
    char *path =
        text_format("%.*s%s", has_folder ? (int)(path_name(scene) - scene) : 0, scene, name);
    bool ok = open_files(input, request, own_text, (const char *const[]){path}, 1, NULL, false,
                         reporter, error);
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
    ARRAY_PUSH(input->cast.bodies, (Body){.name = "trajectory.floor",
                                          .entry = entry,
                                          .shape.kind = SHAPE_PLANE,
                                          .fixed = true});
    cast_paint(&input->cast, scene);
    input->has_floor = true;
}

void import_show_floor(const Input *input, Frame *frame) {
    if (input->has_floor)
        ARRAY_PUSH(frame->states,
                   (BodyState){.id = (uint32_t)input->cast.bodies.count - 1,
                               .pose = entry_pose(
                                   &input->scene.entries.items[input->scene.entries.count - 1]),
                               .tint = TINT_NONE});
}

Cast import_stored_cast(const Input *input) {
    Cast cast = input->cast;
    cast.bodies.count -= input->has_floor;
    return cast;
}

typedef struct {
    TpkWriter *writer;
    const Reporter *reporter;
    long total;
} Sink;

static bool write_frame(void *context, const Frame *frame, Error *error) {
    const Sink *sink = context;
    return tpk_writer_add(sink->writer, frame, error) &&
           reporter_progress(sink->reporter, "importing", sink->writer->keyframes, sink->total,
                             error);
}

bool import_write(const Input *input, TpkWriter *writer, const Reporter *reporter, Error *error) {
    return import_play(input->import, &input->scene, writer->cast, &input->start, write_frame,
                       &(Sink){writer, reporter, input->keyframe_count}, error);
}

void import_keep_only_names(Input *input) {
    if (!input->import)
        return;
    Texts files = input->import->recording.files;
    input->import->recording.files = (Texts){0};
    import_free(input->import);
    input->import->recording.files = files;
}

void import_close(Input *input) {
    if (input->import)
        import_free(input->import);
    free(input->import);
    input->import = NULL;
}

bool import_spare(const Input *input, const char *output, Error *error) {
    struct stat target, source;
    if (!input->import || stat(output, &target) != 0 || !S_ISREG(target.st_mode))
        return true;
    const Texts *files = &input->import->recording.files;
    for (size_t i = 0; i < files->count; i++)
        if (stat(files->items[i], &source) == 0 && source.st_dev == target.st_dev &&
            source.st_ino == target.st_ino)
            return FAIL(error, "%s: this is the input, so it cannot be the output too", output);
    return true;
}
