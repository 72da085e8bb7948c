// Reads the flags in a batch file with the commands' own option tables.
#pragma once

#include "cli/command.h"
#include "tools/batch/batch.h"

SceneFlagParser batch_flags_parse_scene;

// Checks the remaining flags of a movie or a still, and fills in what they say of the job.
bool batch_flags_read_job(const Command *const *commands, Job *job, Error *error);
