// Progress reports, warnings and cancellation for long-running work.
#pragma once

#include "core/base/error.h"

typedef enum {
    WARNING_ORDINARY,
    WARNING_INCOMPLETE,    // the result is incomplete, so this is shown even when quiet
    WARNING_NOTE,          // nothing is wrong: it says what is being done, and why
    WARNING_SCRIPT_OUTPUT, // a line from the scene's script, to be shown as it is, even when quiet
} WarningKind;

// Callbacks may come from any thread, but one at a time. Either may be NULL.
typedef struct {
    void *context;
    // Returns false to stop the work. It counts frames, unless the stage ends with a unit, as
    // "reading MB" does. A total of 0 is unknown.
    bool (*update)(void *context, const char *stage, long done, long total);
    void (*warn)(void *context, WarningKind kind, const char *message);
} Progress;

// Fails if the work should stop.
bool progress_update(const Progress *progress, const char *stage, long done, long total,
                     Error *error);
PRINTF_LIKE(3)
void progress_warn(const Progress *progress, WarningKind kind, const char *format, ...);
#define progress_note(progress, ...) progress_warn(progress, WARNING_NOTE, __VA_ARGS__)
