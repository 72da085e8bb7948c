// A batch: its jobs with the sweeps expanded, and the status of each.
//
// Every job is an ordinary topple command that resumes by content, so a batch needs no state of its
// own to be resumed, or to be shared among machines.
#pragma once

#include "core/base/text.h"
#include "io/video/video.h"
#include "run/run_cases.h"
#include "tools/batch/batch_file.h"
#include "tools/movie/still.h"

enum { MAX_JOBS = 10000, FRAME_UNKNOWN = -1 };

// What a batch keeps in its folder, beside the jobs' outputs.
#define BATCH_LOG "batch.log"
#define BATCH_RESULT "result.json"
#define BATCH_GALLERY "gallery.html"
#define BATCH_BUDGET "budget.json"
#define BATCH_RUNS "runs"
#define BATCH_SLURM "slurm"

// One swept key's value in a job.
typedef struct {
    const char *path, *json;
    const char *label; // the name that the sweep gives the value, or NULL
    bool is_scene_key; // and not a flag or the input
} SweepParameter;

// What a job is expected to take. A frame takes `frame_base` + work * `frame_slope` seconds.
typedef struct {
    bool is_known;
    long frames, outdated; // `outdated` are yet to be rendered
    double simulating, start, frame_base, frame_slope;
    double run_bytes, frame_bytes, movie_bytes; // the last two for each frame
    bool has_anchors;                           // see job_cost_work
} JobCost;

typedef enum { JOB_PENDING, JOB_DONE, JOB_UP_TO_DATE, JOB_FAILED, JOB_STATUS_COUNT } JobStatus;

extern const char *const JOB_STATUS_NAMES[JOB_STATUS_COUNT];

typedef struct {
    const JobEntry *entry;
    const char *stem; // the entry's part of the name
    const char *name;
    const char *file, *folder; // the output and a movie's frames, within the batch's folder
    StringList inputs, sets;
    StringList options; // the flags that stand for no scene key
    ARRAY(SweepParameter) parameters;
    RenderFlags flags;
    bool has_fixed_samples; // a budget leaves it alone
    bool is_provisional;    // a budget has just chosen its samples, and may choose again

    // Found by checking it.
    bool is_up_to_date; // a figure that is up to date
    StillFraming framing;
    VideoQuality video;
    CaseRequest panels; // of a movie or a still; its inputs go beside the job's
    long frame;         // of a still; FRAME_UNKNOWN until a moment has been rendered
    long frames;        // 0 if that depends on the run
    int width, height, samples;
    RenderMode mode;
    ARRAY(Hash) motions; // of the inputs that are simulated
    Hash fingerprint;    // without a budget's samples; zero if it depends on the run
    JobCost cost;

    int line; // of its entry, for messages
    JobStatus status;
    double seconds;
    const char *error;
    StringList warnings;
} Job;

// What the flags that change a scene stand for.
typedef struct {
    TextList sets;
    RenderFlags flags;
} SceneFlags;

// Parses those flags, and removes them from the words. Unless it takes the look, only those that
// say how an input is read count.
typedef bool SceneFlagParser(StringList *words, bool takes_look, SceneFlags *parsed, Error *error);

// What the command line says for all the jobs.
typedef struct {
    const char *path, *output; // `output` may be NULL
    Overrides overrides;
    RenderFlags flags;
    OverrideAudit *audit; // of the user's --set flags; may be NULL
    SceneFlagParser *parse_flags;
} BatchRequest;

typedef struct {
    BatchRequest request;
    BatchFile file;
    const char *title;
    // Absolute paths. Jobs run in `home`, the batch file's folder.
    const char *home, *folder, *runs;
    ARRAY(Job) jobs;
    double budget, started; // s; the budget is 0 if there is none
    Arena arena;
} Batch;

// Reads the file and expands its sweeps. It opens no input. Close it even on failure.
bool batch_open(Batch *batch, const BatchRequest *request, Error *error);
void batch_close(Batch *batch);

// A string that lasts as long as the batch.
#define batch_text(batch, ...) text_format_in_arena(&(batch)->arena, __VA_ARGS__)

// Of a file in the batch's folder. The caller frees it.
char *batch_path(const Batch *batch, const char *name);

// Puts the batch file, the line and the job's name in front of the message. Returns false.
bool job_prefix_error(const Batch *batch, const Job *job, Error *error);

static inline int job_samples(const Job *job) {
    return job->flags.samples ? job->flags.samples : job->samples;
}

size_t batch_count(const Batch *batch, JobStatus status);

// Appends a summary such as "5 done, 1 failed".
void batch_format_counts(const Batch *batch, Bytes *out);
