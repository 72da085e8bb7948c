// Every flag, with the commands that take it and its line of help.
#pragma once

#include "cli/options.h"

enum { TRAJECTORY_FLAG = TAKES_SET | OF_TRAJECTORIES };

typedef struct {
    const char *name, *short_name;
    const char *value; // its placeholder; NULL if the flag takes none
    unsigned group;
    ValueParser *parse;
    const char *help;
    size_t member; // of a flag that takes no value: where in Options its bool is
} Option;

extern const Option OPTIONS[];
extern const size_t OPTION_COUNT;
