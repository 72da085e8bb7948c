// Calls to the progress and warning callbacks.
#include "core/base/progress.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

bool progress_update(const Progress *progress, const char *stage, long done, long total,
                     Error *error) {
    if (!progress->update || progress->update(progress->context, stage, done, total))
        return true;
    const char *unit = strchr(stage, ' ');
    return unit ? FAIL(error, "interrupted while %.*s, after %ld%s", (int)(unit - stage), stage,
                       done, unit)
                : FAIL(error, "interrupted while %s, after %ld of %ld frames", stage, done, total);
}

void progress_warn(const Progress *progress, WarningKind kind, const char *format, ...) {
    if (!progress->warn)
        return;
    Error warning;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(warning.message, sizeof warning.message, format, arguments);
    va_end(arguments);
    progress->warn(progress->context, kind, warning.message);
}
