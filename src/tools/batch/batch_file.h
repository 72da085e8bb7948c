// Parses a batch file into plain data. BATCH_TABLE describes each key.
#pragma once

#include "core/model/optional.h"
#include "core/model/rate.h"
#include "scene/fields/fields.h"

typedef enum { JOB_MOVIE, JOB_STILL, JOB_FIGURE } JobType;

// Indexed by JobType, and ended by NULL.
extern const char *const JOB_TYPE_NAMES[];

enum { CHOICE_UNSET = -1 };

// The key of a sweep over input files.
#define SWEEP_INPUT "input"

// One item of `jobs`, before its sweep is expanded; or `defaults`. Where a key was left out, a
// pointer is NULL and a count 0.
typedef struct {
    JobType type;
    const char *name, *input, *size, *kind;
    int samples, mode, quality, format, codec, preset, crf, frame;
    Rate fps;
    const cJSON *set, *sweep, *inputs, *options;
} JobEntry;

// What sbatch is asked for.
typedef struct {
    const char *partition, *account, *time, *memory;
    int cpus, at_once, max_array_size;
} SlurmSettings;

typedef struct {
    int version;
    const char *output;
    JobEntry defaults;
    LIST(JobEntry) jobs;
    SlurmSettings slurm;
    cJSON *tree;
    Arena arena;
} BatchFile;

extern const FieldTable BATCH_TABLE;

// Free it even on failure.
bool batch_file_read(const char *path, BatchFile *file, Error *error);
void batch_file_free(BatchFile *file);

// Without its dot. A movie's codec may be NULL.
const char *job_entry_extension(const JobEntry *entry, const char *codec);
