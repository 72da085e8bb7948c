// Runs or times a batch's jobs, each in a child process, and writes the batch's log.
#pragma once

#include "cli/commands/batch_options.h"
#include "tools/batch/estimate.h"

typedef struct {
    Batch batch;
    const Call *call;
    const BatchOptions *options;
    FILE *log; // NULL until the work starts, and in a dry run
    double saved_at;
} BatchRunner;

void batch_runner_log(BatchRunner *runner, const char *line);

// Adds a line to the log, and prints it unless told to be quiet.
PRINTF_LIKE(2) void batch_runner_print(BatchRunner *runner, const char *format, ...);

// Opens the log, and replaces any older result by one in which the jobs are pending.
bool batch_runner_begin(BatchRunner *runner, Error *error);

// Closes the log.
bool batch_runner_end(BatchRunner *runner, Error *error);

// These fail only if the batch must stop. A job's own failure is left in its status.
bool batch_runner_run_job(BatchRunner *runner, Job *job, Error *error);
bool batch_runner_time_job(BatchRunner *runner, Job *job, EstimateLimits limits, Error *error);
