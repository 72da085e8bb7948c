// The command line. A flag means the same in every command that takes it.
#pragma once

#include "animation/timeline.h"
#include "io/trajectory/csv_export.h"
#include "io/video/video.h"
#include "run/input.h"
#include "tools/compare/thresholds.h"
#include "tools/figure/request.h"

#include <stdio.h>

// Sets of flags, by which a command says what it takes.
enum {
    TAKES_OUTPUT = 1 << 0,
    TAKES_SET = 1 << 1,
    TAKES_LOOK = 1 << 2,
    TAKES_FPS = 1 << 3,
    TAKES_RANGE = 1 << 4,
    TAKES_VIDEO = 1 << 5,
    TAKES_JSON = 1 << 6,
    TAKES_TABLE = 1 << 7,
    TAKES_NO_AUDIT = 1 << 8,
    TAKES_TIMINGS = 1 << 9,
    TAKES_FRAME = 1 << 10,
    TAKES_COMPARE = 1 << 11, // and a second input
    TAKES_ALWAYS = 1 << 12,
    TAKES_RUNS = 1 << 13,
    TAKES_SERIES = 1 << 14,
    TAKES_BATCH = 1 << 15,
    TAKES_FIGURE = 1 << 16,    // and a kind, then any number of inputs
    TAKES_NO_INPUT = 1 << 17,  // though it may have one
    OF_TRAJECTORIES = 1 << 18, // no command takes this; it gives flags their own part of the help
};

typedef struct {
    Thresholds thresholds;
    Tolerance tolerance;
    Areas ignored;
    const char *heat_map, *html, *junit;
    ARRAY(const char *) runs, new_overrides;
    bool has_slack, update, prune;
    double slack;
} CompareOptions;

typedef struct {
    double budget; // s; 0 for none
    int shards;
    bool dry_run, tasks, slurm, submit;
} BatchOptions;

typedef struct {
    const char *input, *second_input, *output;
    ARRAY(const char *) more_inputs; // the rest of a numbered series
    ARRAY(const char *) overrides;
    Texts import_keys;  // what flags such as --radius stand for; they end the overrides
    Texts shorthands;   // the overrides that other flags stand for
    const char *ground; // and one that --set beats, or NULL
    RenderFlags flags;
    VideoQuality quality;
    bool has_frame, has_frames, has_shard;
    long first, last, step; // --frame or --frames
    long shard, shards;
    int threads; // 0 for all that the process may use
    CsvTable table;
    CompareOptions compare;
    bool quiet, json, no_audit, timings, help;
    bool force, allow_mixed, outlines;
    const char *runs;
    BatchOptions batch;
    FigureRequest figure;
    const char *picture_flag; // the last given that only a ray-traced picture heeds, or NULL
} Options;

static inline FrameRange options_range(const Options *options) {
    return (FrameRange){options->first, (options->last - options->first) / options->step + 1,
                        options->step};
}

// Reads a flag's value. On failure it leaves in `error` what it expected.
typedef bool ValueParser(const char *text, Options *options, Error *error);

// Reads a finite number, and moves past it.
bool options_take_number(const char **text, double *number);

// `choices` end with NULL.
bool options_parse_choice(const char *text, const char *const *choices, int *index, Error *error);

// `words` follow the command's name, and end with NULL. Free the options even on failure.
bool options_parse(char *const *words, const char *command, unsigned takes, Options *options,
                   Error *error);

void options_free(Options *options);

void options_print_help(unsigned takes, FILE *stream);
