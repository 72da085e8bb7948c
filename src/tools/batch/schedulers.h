// A batch as shell commands, for the schedulers that users already have. Every word is quoted, so
// that names and paths stay data.
#pragma once

#include "tools/batch/batch.h"

typedef struct {
    const char *program; // an absolute path
    long shards;         // of each movie; 0 for one to every hundred frames
    int threads;
    bool forces;
} Dispatch;

// Appends a line for each task. They may run in any order, and all at once. Running the batch
// itself afterwards encodes the movies, and mends whatever they left undone.
bool scripts_list_tasks(Batch *batch, Dispatch dispatch, Bytes *lines, Error *error);

// Holds the scripts to the overwrite rule. It comes before scripts_write_slurm, and any other work.
bool scripts_claim_slurm(const Batch *batch, Error *error);

// Writes a job array of those tasks, a last job that depends on it, and a script that submits both.
// The caller frees that script's path, even on failure.
bool scripts_write_slurm(Batch *batch, Dispatch dispatch, char **submit, Error *error);
