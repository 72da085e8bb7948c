// The command line. A flag means the same in every command that takes it.
#pragma once

#include "exchange/csv_export.h"
#include "film/input.h"
#include "media/video.h"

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
    TAKES_ALWAYS = 1 << 10,
};

typedef struct {
    const char *input, *output;
    ARRAY(const char *) overrides;
    RenderFlags flags;
    VideoQuality quality;
    bool has_frame, has_frames, has_shard;
    long first, last, step; // --frame or --frames
    long shard, shards;
    int threads; // 0 for all that the process may use
    CsvTable table;
    bool quiet, json, no_audit, timings, help;
} Options;

// `words` follow the command's name, and end with NULL. The caller frees `overrides.items`.
bool options_parse(char *const *words, const char *command, unsigned takes, Options *options,
                   Error *error);

void options_print_help(unsigned takes, FILE *stream);
