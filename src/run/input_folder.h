// Where the relative names in a scene or a table start from.
#pragma once

#include "core/base/path.h"

#include <stdlib.h>
#include <string.h>

// How many bytes of an input's path are the folder of the files that it names. That is its own
// folder, unless it is in TOPPLE_STAGING, where a calling program saves what it holds in memory:
// its files are then in the current folder.
static inline int input_folder_length(const char *path) {
    const char *staging = getenv("TOPPLE_STAGING");
    int length = path_dirname_length(path);
    bool is_staged = staging && strlen(staging) + 1 == (size_t)length &&
                     strncmp(path, staging, (size_t)length - 1) == 0;
    return is_staged ? 0 : length;
}
