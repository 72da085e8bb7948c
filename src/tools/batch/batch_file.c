// Batch files are stored, so no key here may be taken away or change its meaning.
#include "tools/batch/batch_file.h"

#include "core/base/text_decode.h"
#include "core/base/text_parse.h"
#include "core/model/input_limits.h"
#include "io/video/video.h"
#include "run/quality.h"
#include "scene/schema/schema_macros.h"

enum { MAX_BATCH_BYTES = 16 << 20, BATCH_VERSION = 1 };

const char *const JOB_TYPE_NAMES[] = {"movie", "still", "figure", NULL};

static const char *const MOVIE_FORMATS[] = {"mp4", "webm", "gif", NULL};
static const char *const FIGURE_FORMATS[] = {"png", "pdf", "svg", "csv", NULL};

const char *job_entry_extension(const JobEntry *entry, const char *codec) {
    if (entry->format != CHOICE_UNSET)
        return (entry->type == JOB_MOVIE ? MOVIE_FORMATS : FIGURE_FORMATS)[entry->format];
    return entry->type == JOB_MOVIE ? video_extension(codec) + 1 : "png";
}

// For an object whose keys are the user's own.
static bool check_object(const JsonLocation *location, const char *example, Error *error) {
    enum { MAX_KEYS = 1000 };
    if (!location->node)
        return true;
    if (!cJSON_IsObject(location->node))
        return FAIL_AT(location, error, "expected an object, such as %s", example);
    if (cJSON_GetArraySize(location->node) > MAX_KEYS)
        return FAIL_AT(location, error, "more keys than the limit of %d", MAX_KEYS);
    for (const cJSON *child = location->node->child; child; child = child->next) {
        JsonLocation at = {location, child, child->string, 0};
        if (cJSON_GetObjectItemCaseSensitive(location->node, child->string) != child)
            return FAIL_AT(&at, error, "duplicate key");
        if (!*child->string || strchr(child->string, '='))
            return FAIL_AT(&at, error, "a key here must not be empty, or hold \"=\"");
    }
    return true;
}

// An earlier key of the sweep that lies within this one, and that it would undo; or NULL.
static const char *key_overridden_by(const cJSON *sweep, const cJSON *axis) {
    size_t length = strlen(axis->string);
    for (const cJSON *other = sweep->child; other != axis; other = other->next)
        if (strncmp(other->string, axis->string, length) == 0 &&
            strchr(".[", other->string[length]))
            return other->string;
    return NULL;
}

static bool is_path(const cJSON *node) { return cJSON_IsString(node) && *node->valuestring; }

static bool are_paths(const cJSON *container) {
    bool ok = container->child != NULL;
    for (const cJSON *item = container->child; ok && item; item = item->next)
        ok = is_path(item);
    return ok;
}

static bool check_swept_inputs(const JsonLocation *inputs, Error *error) {
    return is_path(inputs->node) || are_paths(inputs->node) ||
           FAIL_AT(inputs, error,
                   "expected a list of paths, an object that names them, or a pattern such as "
                   "\"runs/*.dump\"");
}

static bool check_sweep(const JsonLocation *sweep, Error *error) {
    if (!check_object(sweep, "{\"physics.solver\": [\"sequential\", \"shock\"]}", error))
        return false;
    for (const cJSON *axis = sweep->node ? sweep->node->child : NULL; axis; axis = axis->next) {
        JsonLocation at = {sweep, axis, axis->string, 0};
        bool is_input = strcmp(axis->string, SWEEP_INPUT) == 0;
        if (is_input && !check_swept_inputs(&at, error))
            return false;
        if (!axis->child && !is_input)
            return FAIL_AT(&at, error,
                           "expected a list of one or more values, or an object that names them");
        const char *overridden = key_overridden_by(sweep->node, axis);
        if (overridden)
            return FAIL_AT(&at, error, "this would undo \"%.200s\"; put it before that",
                           overridden);
        if (cJSON_IsObject(axis) && !check_object(&at, "", error))
            return false;
    }
    return true;
}

static bool check_inputs(const JobEntry *entry, const JsonLocation *job, Error *error) {
    JsonLocation inputs = location_of_key(job, "inputs");
    if (cJSON_GetObjectItemCaseSensitive(entry->sweep, SWEEP_INPUT) &&
        (entry->input || inputs.node))
        return FAIL_AT(job, error, "the sweep gives the input, so leave out \"%s\"",
                       inputs.node ? "inputs" : "input");
    if (!inputs.node)
        return true;
    if (entry->input)
        return FAIL_AT(job, error, "give \"input\" or \"inputs\", not both");
    return (cJSON_IsArray(inputs.node) && are_paths(inputs.node)) ||
           FAIL_AT(&inputs, error, "expected a list of one or more paths");
}

static bool check_job(const void *value, const JsonLocation *location, Error *error) {
    const JobEntry *entry = value;
    JsonLocation size = location_of_key(location, "size"), name = location_of_key(location, "name"),
                 set = location_of_key(location, "set"), sweep = location_of_key(location, "sweep"),
                 options = location_of_key(location, "options");
    long width, height;
    if (entry->size && !text_parse_size(entry->size, MAX_IMAGE_SIDE, &width, &height))
        return FAIL_AT(&size, error,
                       "expected WIDTHxHEIGHT, such as \"1280x720\", each from 1 to %d",
                       MAX_IMAGE_SIDE);
    if (entry->name && (entry->name[0] == '.' || strchr(entry->name, '/')))
        return FAIL_AT(&name, error,
                       "this names a file, so it cannot start with a dot or hold a /");
    return check_object(&set, "{\"time.duration\": 2}", error) && check_sweep(&sweep, error) &&
           check_object(&options, "{\"title\": \"Energy\"}", error) &&
           check_inputs(entry, location, error);
}

// clang-format off
#define OWNER JobEntry
#define SHARED_FIELDS \
    {KEY("input", PATH, input, 0, "a scene, keyframes or a trajectory")}, \
    {KEY("set", JSON, set, 0, "scene keys to change")}, \
    {KEY("options", JSON, options, 0, "the command's flags, without their dashes")}, \
    {KEY("size", NAME, size, 0, "WIDTHxHEIGHT")}, \
    {KEY("samples", INTEGER, samples, 0, "rays for each pixel"), RANGE(1, MAX_SAMPLES)}, \
    {KEY("mode", CHOICE, mode, 0, "the lighting model"), .choices = MODE_NAMES}, \
    {KEY("quality", CHOICE, quality, 0, "several settings at once"), .choices = QUALITY_NAMES}, \
    {KEY("fps", RATE, fps, 0, "the film's frames a second")}
#define NO_CHOICES .mode = CHOICE_UNSET, .quality = CHOICE_UNSET, .format = CHOICE_UNSET, \
    .codec = CHOICE_UNSET, .preset = CHOICE_UNSET

static const Field DEFAULT_FIELDS[] = {SHARED_FIELDS};
static const FieldTable DEFAULTS_TABLE = TABLE(DEFAULT_FIELDS, check_job, NO_CHOICES);

static const Field JOB_FIELDS[] = {
    {KEY("type", CHOICE, type, SELECTOR, "what it makes"), .choices = JOB_TYPE_NAMES},
    {KEY("name", NAME, name, 0, "how its outputs' names start")},
    SHARED_FIELDS,
    {KEY("sweep", JSON, sweep, 0, "scene keys, flags or \"input\", each with the values to try")},

    {KEY("format", CHOICE, format, 0, "the kind of file"), .choices = MOVIE_FORMATS, ONLY(JOB_MOVIE)},
    {KEY("codec", CHOICE, codec, 0, "the movie's codec"), .choices = VIDEO_CODECS, ONLY(JOB_MOVIE)},
    {KEY("preset", CHOICE, preset, 0, "the encoder's effort"), .choices = VIDEO_PRESETS,
     ONLY(JOB_MOVIE)},
    {KEY("crf", INTEGER, crf, 0, "the encoder's quality"), RANGE(VIDEO_MIN_CRF, VIDEO_MAX_CRF),
     ONLY(JOB_MOVIE)},

    {KEY("frame", INTEGER, frame, 0, "which of the film's frames"), RANGE(0, MAX_FRAMES),
     ONLY(JOB_STILL)},

    {KEY("kind", NAME, kind, REQUIRED, "strip, strobe, plot, histogram or sdf"), ONLY(JOB_FIGURE)},
    {KEY("format", CHOICE, format, 0, "the kind of file"), .choices = FIGURE_FORMATS,
     ONLY(JOB_FIGURE)},
    {KEY("inputs", JSON, inputs, 0, "several runs"), ONLY(JOB_FIGURE)},
};
static const FieldTable JOB_TABLE = TABLE(JOB_FIELDS, check_job, NO_CHOICES);
#undef OWNER

#define OWNER SlurmSettings
static const Field SLURM_FIELDS[] = {
    {KEY("partition", NAME, partition, 0, "sbatch's --partition")},
    {KEY("account", NAME, account, 0, "sbatch's --account")},
    {KEY("time", NAME, time, 0, "each task's time limit, such as \"2:00:00\"")},
    {KEY("memory", NAME, memory, 0, "each task's memory, such as \"2G\"")},
    {KEY("cpus", INTEGER, cpus, 0, "cores for each task"), RANGE(1, POOL_MAX_THREADS)},
    {KEY("at_once", INTEGER, at_once, 0, "the most tasks to run at a time"), RANGE(1, 1000000)},
    {KEY("max_array_size", INTEGER, max_array_size, 0,
         "the most members that the job array may have; they share any more tasks"),
     RANGE(1, 4000000)},
};
static const FieldTable SLURM_TABLE = TABLE(SLURM_FIELDS, NULL, .cpus = 1, .max_array_size = 1000);
#undef OWNER

#define OWNER BatchFile
static const Field BATCH_FIELDS[] = {
    {KEY("version", INTEGER, version, 0, "the batch format that this topple reads"),
     RANGE(1, BATCH_VERSION)},
    {KEY("output", PATH, output, 0, "the folder for the results")},
    {KEY("defaults", SECTION, defaults, 0, "what every job starts from"), .table = &DEFAULTS_TABLE},
    {KEY("jobs", LIST, jobs, REQUIRED, "the movies, stills and figures"), .table = &JOB_TABLE},
    {KEY("slurm", SECTION, slurm, 0, "what to ask a cluster for"), .table = &SLURM_TABLE},
};
const FieldTable BATCH_TABLE = TABLE(BATCH_FIELDS, NULL, .version = 1);
// clang-format on

static bool read_tree(const char *path, cJSON *tree, BatchFile *file, Error *error) {
    JsonLocation root = {.node = tree, .key = path};
    if (!cJSON_IsObject(tree))
        return FAIL_AT(&root, error, "a batch is an object, such as {\"jobs\": [...]}");
    cJSON_DeleteItemFromObjectCaseSensitive(tree, SCHEMA_KEY);
    JsonLocation version = location_of_key(&root, "version"), jobs = location_of_key(&root, "jobs");
    if (!jobs.node && location_of_key(&root, "bodies").node)
        return FAIL_AT(&root, error,
                       "this is a scene. A batch names it: {\"jobs\": [{\"input\": \"%s\"}]}",
                       path);
    // Before its keys, which this topple may not know.
    if (cJSON_IsNumber(version.node) && cJSON_GetNumberValue(version.node) > BATCH_VERSION)
        return FAIL_AT(&version, error,
                       "this batch needs a newer topple; this one reads version %d", BATCH_VERSION);
    Arena arena = {0};
    bool ok = fields_read(&BATCH_TABLE, &root, file, &arena, error);
    file->arena = arena;
    return ok && (file->jobs.count || FAIL_AT(&jobs, error, "the list is empty"));
}

bool batch_file_read(const char *path, BatchFile *file, Error *error) {
    *file = (BatchFile){0};
    Bytes text = {0};
    cJSON *tree = NULL;
    bool ok = text_read_file(path, MAX_BATCH_BYTES, &text, error) &&
              json_parse((char *)text.items, path, &tree, error) &&
              read_tree(path, tree, file, error);
    file->tree = tree;
    free(text.items);
    return ok;
}

void batch_file_free(BatchFile *file) {
    cJSON_Delete(file->tree);
    arena_free(&file->arena);
    *file = (BatchFile){0};
}
