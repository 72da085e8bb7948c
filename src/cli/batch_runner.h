// A batch at work: its log, and running or timing its jobs, each in a process of its own.
#pragma once

#include "cli/command.h"
#include "tools/batch/estimate.h"

typedef struct {
    Batch batch;
    const Call *call;
    FILE *log; // NULL until the work starts, and in a dry run
    double saved_at;
} Night;

void night_log(Night *night, const char *line);

// Adds a line to the log, and prints it unless told to be quiet.
PRINTF_LIKE(2) void night_say(Night *night, const char *format, ...);

// Opens the log, and replaces any older result by one in which the jobs are pending.
bool night_begin(Night *night, Error *error);

// Closes the log.
bool night_end(Night *night, Error *error);

// These fail only if the batch must stop. A job's own failure is left in its status.
bool night_run_job(Night *night, Job *job, Error *error);
bool night_time_job(Night *night, Job *job, Allowance allowance, Error *error);
