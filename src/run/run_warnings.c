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
} Keeper;

static bool pass_on_progress(void *context, const char *stage, long done, long total) {
    Keeper *keeper = context;
    Error ignored;
    return !keeper->has_failed && progress_update(keeper->outer, stage, done, total, &ignored);
}

// Each is saved at once, so that no run appears without its warnings.
static void keep_warning(void *context, WarningKind kind, const char *message) {
    Keeper *keeper = context;
    Bytes *lines = &keeper->lines;
    progress_warn(keeper->outer, kind, "%s", message);
    if (kind != WARNING_ORDINARY || lines->count + strlen(message) >= MAX_BYTES)
        return;
    text_append(lines, "%s\n", message);
    keeper->has_failed |=
        !output_file_save(keeper->path, lines->items, lines->count, &keeper->failure);
}

bool run_warnings_simulate(Input *input, const char *run_path, const ExecContext *exec,
                           Error *error) {
    Keeper keeper = {exec->progress, path_with_extension(run_path, EXTENSION)};
    ExecContext keeping = *exec;
    keeping.progress = &(Progress){&keeper, pass_on_progress, keep_warning};
    bool ok = file_guard_claim(keeper.path, NULL, error) &&
              output_file_remove(keeper.path, error) &&
              input_simulate_afresh(input, run_path, INFINITY, &keeping, error);
    if (keeper.has_failed) {
        output_file_remove(run_path, error);
        *error = keeper.failure;
    }
    free(keeper.path);
    free(keeper.lines.items);
    return ok && !keeper.has_failed;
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
