// One job of a batch: its inputs, its checks, and the command that does it. Relative paths start
// from the current folder, which must be the batch's home.
#pragma once

#include "tools/batch/batch.h"
#include "tools/movie/film_sources.h"

// Opens a figure's input, or a film's panel. Close it even on failure.
bool job_open_source(const Job *job, const RunCase *run_case, Source *source,
                     const ExecContext *exec, Error *error);

// Of a movie or a still. Close them even on failure.
bool job_open_film(const Job *job, FilmSources *sources, const ExecContext *exec, Error *error);

// Makes every check that needs no simulation, but for a figure's options and the outputs, and fills
// in what it finds. It writes nothing.
bool job_check(Batch *batch, Job *job, const ExecContext *exec, Error *error);

// How a job's command is to run.
typedef struct {
    int threads; // 0 for all
    bool force;
    long shard, shards; // with more than one shard, a movie's command renders only these frames
} JobOptions;

// The command's arguments after the program's name, and a NULL that is not counted. The caller
// frees the list.
StringList job_command(Batch *batch, const Job *job, JobOptions options);

// Adds the flags that give these settings.
void job_add_render_args(Batch *batch, StringList *args, Overrides overrides, RenderFlags flags);

// Repeats the warnings of the job's simulations, whenever they were run.
void job_repeat_warnings(const Batch *batch, const Job *job, const Progress *progress);

// Removes the job's simulations from the batch's folder.
bool job_remove_cached_runs(const Batch *batch, const Job *job, Error *error);

// After a movie job has run, reads its frame folder and frame count back from the disk.
void job_read_frame_count(Batch *batch, Job *job);

// Likewise the frame that a still of a moment shows.
void job_read_frame_number(const Batch *batch, Job *job);

// Keeps the first few distinct warnings.
void job_add_warning(Batch *batch, Job *job, const char *message);

void job_fail(Batch *batch, Job *job, const Error *cause);
