// A batch as a list of shell commands, one per task, for GNU parallel, xargs or Slurm. Every
// argument is quoted, so that names and paths stay data.
#pragma once

#include "tools/batch/batch.h"

typedef struct {
    const char *program; // an absolute path
    long shards;         // of each movie; 0 for one to every hundred frames
    int threads;
    bool force;
} SchedulerOptions;

// Appends a line for each task. They may run in any order, and all at once. Running the batch
// itself afterwards encodes the movies, and finishes whatever they left undone.
bool task_list_build(Batch *batch, SchedulerOptions options, Bytes *lines, Error *error);

// Appends a line that runs the program in the batch file's folder, and frees the list. Fails if an
// argument contains a line break.
bool task_list_append_command(const Batch *batch, const char *program, StringList args, Bytes *out,
                              Error *error);
