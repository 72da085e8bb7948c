// A mistake in the user's files, with the place that its message names.
#pragma once

#include "core/base/error.h"
#include "tools/view/session/file_watch.h"

// A zeroed Mistake is none.
typedef struct {
    char *message;
    char *file; // may be NULL
    long line;  // 0 if it is not known
    char *text; // of that line, if it is in the scene; otherwise NULL
} Mistake;

// `files` are those that were read, the scene first. `scene_text` may be empty.
Mistake mistake_locate(const Error *error, const FileWatch *files, const Bytes *scene_text);
void mistake_free(Mistake *mistake);
