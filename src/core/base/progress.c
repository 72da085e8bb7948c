#include "core/base/progress.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

bool reporter_progress(const Reporter *reporter, const char *stage, long done, long total,
                       Error *error) {
    if (!reporter->progress || reporter->progress(reporter->context, stage, done, total))
        return true;
    const char *unit = strchr(stage, ' ');
    return unit ? FAIL(error, "interrupted while %.*s, after %ld%s", (int)(unit - stage), stage,
                       done, unit)
                : FAIL(error, "interrupted while %s, after %ld of %ld frames", stage, done, total);
}

void reporter_warn(const Reporter *reporter, WarningKind kind, const char *format, ...) {
    if (!reporter->warn)
        return;
    Error warning;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(warning.message, sizeof warning.message, format, arguments);
    va_end(arguments);
    reporter->warn(reporter->context, kind, warning.message);
}
