#include "cli/options/general.h"

#include "core/base/pool.h"

#define AT(member) offsetof(GeneralOptions, member)

static const Option OUTPUT[] = {
    {"--output", "PATH", "where to write", option_parse_path, AT(output), .short_name = "-o"},
};
const OptionTable OUTPUT_OPTIONS = OPTION_TABLE(OUTPUT, NULL);

static const Option FORCE[] = {
    {"--force", NULL, "redo work that is up to date, and replace any file but an input", NULL,
     AT(force)},
};
const OptionTable FORCE_OPTIONS = OPTION_TABLE(FORCE, NULL);

static const Option RUNS[] = {
    {"--runs", "DIR", "keep simulations in this folder, and reuse them", option_parse_path,
     AT(runs)},
};
const OptionTable RUNS_OPTIONS = OPTION_TABLE(RUNS, NULL);

static const Option TIMINGS[] = {
    {"--timings", NULL, "print the CPU seconds of each stage", NULL, AT(timings)},
};
const OptionTable TIMINGS_OPTIONS = OPTION_TABLE(TIMINGS, NULL);

static const Option UNIVERSAL[] = {
    {"--threads", "N", "threads to use (every core)", option_parse_int, AT(threads), .min = 1,
     .max = POOL_MAX_THREADS},
    {"--quiet", NULL, "print no progress, notes or ordinary warnings", NULL, AT(quiet),
     .short_name = "-q"},
    {"--help", NULL, "print this help", NULL, AT(help), .short_name = "-h"},
};
const OptionTable UNIVERSAL_OPTIONS = OPTION_TABLE(UNIVERSAL, NULL);

static const Option JSON[] = {{"--json", NULL, "print one JSON object"}};
const OptionTable JSON_OPTIONS = OPTION_TABLE(JSON, NULL);
