// A mistake in the user's files, with the place that its message names.
#pragma once

#include "core/base/error.h"
#include "tools/view/session/file_watch.h"

// A zeroed Mistake is none.
typedef struct {
    char *message;
    char *file;       // may be NULL
    long line;        // 0 if it is not known
    char *text;       // of that line, if it is in the scene; otherwise NULL
    bool is_in_flags; // it is about a key that the scene does not have
} Mistake;

// `name` is the input's, and `scene_text` may be empty. `files` are those that were read.
Mistake mistake_locate(const Error *error, const char *name, const Bytes *scene_text,
                       const FileWatch *files);
void mistake_free(Mistake *mistake);
