// The flags that say where and how a command runs, and not what it makes.
#pragma once

#include "cli/options/option.h"
#include "core/base/hash.h"

// The first member of every command's options.
typedef struct {
    StringList inputs; // the words that are not flags
    StringList flags;  // the long name of each that was given, in order
    StringList values; // of each of those; NULL if it takes none
    const char *output, *runs;
    int threads; // 0 for all that the process may use
    bool force, timings, quiet, help;
    Hash fingerprint; // of the inputs' names, and of all flags but these
} GeneralOptions;

// Each fills GeneralOptions. Every command takes the last without listing it.
extern const OptionTable OUTPUT_OPTIONS, FORCE_OPTIONS, RUNS_OPTIONS, TIMINGS_OPTIONS,
    UNIVERSAL_OPTIONS;

// Fills a bool.
extern const OptionTable JSON_OPTIONS;
