// One job of a batch: its inputs, its checks, and the command that does it. Relative paths start
// from the current folder, which must be the batch's home.
#pragma once

#include "io/video/video.h"
#include "tools/batch/batch.h"

// Close it even on failure.
bool job_open_input(const Job *job, size_t index, Input *input, const ExecContext *exec,
                    Error *error);

VideoQuality job_video_quality(const Job *job);

// Makes every check that needs no simulation, but for a figure's options and the outputs, and fills
// in what it finds. It writes nothing.
bool job_check(Batch *batch, Job *job, const ExecContext *exec, Error *error);

// How a job's command is to run.
typedef struct {
    int threads; // 0 for all
    bool forces;
    long shard, shards; // with more than one shard, a movie's command renders only these frames
} Errand;

// The command's words after the program's name, and a NULL that is not counted. The caller frees
// the list.
Words job_command(Batch *batch, const Job *job, Errand errand);

// Adds the flags that give these settings.
void words_add_look(Batch *batch, Words *words, Overrides overrides, RenderFlags flags);

// Gives what the job's simulations warned of, whenever they were run.
void job_repeat_warnings(const Batch *batch, const Job *job, const Progress *progress);

// Removes the job's simulations from the batch's folder.
bool job_forget_runs(const Batch *batch, const Job *job, Error *error);
