#include "run/run_warnings.h"

#include "core/base/file_guard.h"
#include "core/base/output_file.h"
#include "core/base/path.h"
#include "run/simulate.h"

#define EXTENSION ".warnings"

enum { MAX_BYTES = 1 << 16 };

typedef struct {
    const Progress *outer;
    char *path;
    Bytes lines;
    bool has_failed;
    Error failure;
} WarningLog;

static bool forward_progress(void *context, const char *stage, long done, long total) {
    WarningLog *state = context;
    Error ignored;
    return !state->has_failed && progress_update(state->outer, stage, done, total, &ignored);
}

// Each is saved at once, so that no run appears without its warnings.
static void log_warning(void *context, WarningKind kind, const char *message) {
    WarningLog *state = context;
    Bytes *lines = &state->lines;
    progress_warn(state->outer, kind, "%s", message);
    if (kind != WARNING_ORDINARY || lines->count + strlen(message) >= MAX_BYTES)
        return;
    text_append(lines, "%s\n", message);
    state->has_failed |=
        !output_file_save(state->path, lines->items, lines->count, &state->failure);
}

bool run_warnings_simulate(Source *source, const char *run_path, const ExecContext *exec,
                           Error *error) {
    WarningLog state = {exec->progress, path_with_extension(run_path, EXTENSION)};
    ExecContext logging = *exec;
    logging.progress = &(Progress){&state, forward_progress, log_warning};
    bool ok = file_guard_claim(state.path, NULL, error) && output_file_remove(state.path, error) &&
              simulate_source(source, run_path, INFINITY, &logging, error);
    if (state.has_failed) {
        output_file_remove(run_path, error);
        *error = state.failure;
    }
    free(state.path);
    free(state.lines.items);
    return ok && !state.has_failed;
}

void run_warnings_repeat(const char *run_path, const Progress *progress) {
    char *path = path_with_extension(run_path, EXTENSION);
    Bytes lines = {0};
    Error ignored;
    if (path_read_file(path, MAX_BYTES, &lines, &ignored)) {
        ARRAY_PUSH(lines, 0);
        char *rest = (char *)lines.items;
        for (const char *line; (line = strtok_r(rest, "\n", &rest));)
            progress_warn(progress, WARNING_ORDINARY, "%s", line);
    }
    free(lines.items);
    free(path);
}
