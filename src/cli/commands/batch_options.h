// The options of `topple batch`.
#pragma once

#include "cli/command.h"

typedef struct {
    GeneralOptions general;
    SourceOptions source;
    double budget; // s; 0 for none
    int shards;
    bool json, dry_run, tasks, slurm, submit;
} BatchOptions;
