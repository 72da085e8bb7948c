// Tries each Python in turn, and acts on the converter's messages; see topple/convert/__main__.py.
#include "io/trajectory/converter_child.h"

#include "core/base/path.h"
#include "core/base/python_process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

enum { POLL_MILLISECONDS = 100, MAX_LOG_BYTES = 1 << 20 };

// After the first two, nothing more is read. Only the child's own word counts as success.
typedef enum { CHILD_SILENT, CHILD_STARTED, CHILD_LACKS_LIBRARY, CHILD_FAILED, CHILD_DONE } Outcome;

typedef struct {
    const char *folder;
    const ConverterTask *tasks;
    ConverterInputs *inputs;
    const Progress *progress;
    Error *error;
    Outcome outcome;
    bool counts_files;
    long done, total;
    const PythonLibrary *missing; // NULL unless the child has named one
    Error obstacle;               // why the last Python was of no use, unless it is just that
} Conversion;

// The task that messages name, if the child does not.
static const ConverterTask *main_task(const Conversion *conversion) {
    const ConverterTask *trajectory = &conversion->tasks[TASK_TRAJECTORY],
                        *topology = &conversion->tasks[TASK_TOPOLOGY];
    bool is_blamed = conversion->missing && trajectory->format && topology->format &&
                     trajectory->format->library != conversion->missing &&
                     topology->format->library == conversion->missing;
    return is_blamed || !trajectory->format ? topology : trajectory;
}

// Ends the text after its first word, and returns the rest.
static char *split_first_word(char *text) {
    char *rest = text + strcspn(text, " ");
    if (*rest)
        *rest++ = '\0';
    return rest;
}

static void note_missing(Conversion *conversion, char *module) {
    char *reason = split_first_word(module);
    const PythonLibrary *library = python_library_find(module);
    conversion->missing = library ? library : conversion->missing;
    if (*reason)
        error_set(&conversion->obstacle, "%.900s", reason);
    else if (!library && strcmp(module, "numpy") != 0)
        error_set(&conversion->obstacle, "the module %.100s is missing", module);
    conversion->outcome = CHILD_LACKS_LIBRARY;
}

static void handle_message(Conversion *conversion, char *kind) {
    char *text = split_first_word(kind);
    if (strcmp(kind, "frames") == 0 || strcmp(kind, "files") == 0) {
        conversion->counts_files = strcmp(kind, "files") == 0;
        conversion->done = strtol(text, &text, 10);
        conversion->total = strtol(text, NULL, 10);
        conversion->total = conversion->total > conversion->done ? conversion->total : 0;
    } else if (strcmp(kind, "input") == 0) {
        converter_inputs_add(conversion->inputs, text);
    } else if (strcmp(kind, "warning") == 0) {
        progress_warn(conversion->progress, WARNING_ORDINARY, "%s", text);
    } else if (strcmp(kind, "note") == 0) {
        progress_note(conversion->progress, "%s", text);
    } else if (strcmp(kind, "missing") == 0) {
        note_missing(conversion, text);
    } else if (strcmp(kind, "error") == 0) {
        error_set(conversion->error, "%s", text);
        conversion->outcome = CHILD_FAILED;
    } else {
        conversion->outcome = strcmp(kind, "done") == 0 ? CHILD_DONE : CHILD_STARTED;
    }
}

static void report_progress(Conversion *conversion) {
    if (!progress_update(conversion->progress,
                         conversion->counts_files ? "converting files" : "converting",
                         conversion->done, conversion->total, conversion->error)) {
        error_set(conversion->error, "interrupted while converting %s",
                  main_task(conversion)->name);
        conversion->outcome = CHILD_FAILED;
    }
}

static void read_messages(Conversion *conversion, int descriptor) {
    Bytes message = {0};
    for (ssize_t size = 1; size > 0 && conversion->outcome <= CHILD_STARTED;) {
        char block[4096];
        bool is_ready = poll(&(struct pollfd){descriptor, POLLIN}, 1, POLL_MILLISECONDS) > 0;
        size = is_ready ? read(descriptor, block, sizeof block) : 1;
        for (ssize_t i = 0; is_ready && i < size && conversion->outcome <= CHILD_STARTED; i++) {
            ARRAY_PUSH(message, (uint8_t)block[i]);
            if (!block[i]) {
                handle_message(conversion, (char *)message.items);
                message.count = 0;
            }
        }
        report_progress(conversion);
    }
    free(message.items);
}

static void explain_end(const Conversion *conversion, int status, Error *cause) {
    if (WIFSIGNALED(status)) {
        error_set(cause, "%s, signal %d%s", strsignal(WTERMSIG(status)), WTERMSIG(status),
                  WTERMSIG(status) == SIGKILL ? ", perhaps for want of memory" : "");
        return;
    }
    Bytes log = {0};
    char *path = path_join(conversion->folder, PYTHON_LOG);
    path_read_file(path, MAX_LOG_BYTES, &log, cause);
    while (log.count && log.items[log.count - 1] == '\n')
        log.count--;
    ARRAY_PUSH(log, 0);
    const char *text = (char *)log.items, *last_line = strrchr(text, '\n');
    error_set(cause, "status %d%s%.500s", WEXITSTATUS(status), *text ? ": " : "",
              last_line ? last_line + 1 : text);
    free(log.items);
    free(path);
}

static void rewind_streams(const ConverterTask *tasks, bool empties) {
    for (const ConverterTask *task = tasks; task < tasks + CONVERTER_TASKS; task++)
        if (task->format && lseek(task->stream, 0, SEEK_SET) == 0 && empties)
            (void)!ftruncate(task->stream, 0);
}

static void try_python(Conversion *conversion, const char *python) {
    int ends[2] = {-1, -1}, status = 0;
    conversion->outcome = CHILD_SILENT;
    rewind_streams(conversion->tasks, true);
    pid_t child = pipe2(ends, O_CLOEXEC) != 0
                      ? -1
                      : python_start(python, "topple.convert", conversion->folder,
                                     (int[]){ends[1], conversion->tasks[TASK_TRAJECTORY].stream,
                                             conversion->tasks[TASK_TOPOLOGY].stream},
                                     1 + CONVERTER_TASKS);
    if (child < 0) {
        error_set(conversion->error, "cannot start a process: %s", strerror(errno));
        conversion->outcome = CHILD_FAILED;
    }
    close(ends[1]);
    if (child > 0) {
        read_messages(conversion, ends[0]);
        // Once it has said its last, Python's own slow ending is of no use.
        status = python_finish(child, conversion->outcome > CHILD_STARTED);
    }
    close(ends[0]);
    if (conversion->outcome > CHILD_STARTED)
        return;
    Error cause;
    explain_end(conversion, status, &cause);
    if (conversion->outcome == CHILD_SILENT && !WIFSIGNALED(status)) {
        error_set(&conversion->obstacle, "%s does not run (%.1000s)", python, cause.message);
        return;
    }
    error_set(conversion->error, "%s: the converter died while reading it (%.1000s)",
              main_task(conversion)->name, cause.message);
    conversion->outcome = CHILD_FAILED;
}

static bool fail_missing(const Conversion *conversion, const TextList *pythons, Error *error) {
    const ConverterTask *task = main_task(conversion);
    const PythonLibrary *library =
        conversion->missing ? conversion->missing : task->format->library;
    const char *chosen = getenv("TOPPLE_PYTHON");
    Bytes found = {0};
    text_append(&found, "%s", pythons->count ? "it was looked for in " : "no Python was found");
    for (size_t i = 0; i < pythons->count; i++)
        text_append(&found, "%s%s", i ? " and " : "", pythons->items[i]);
    if (chosen && *chosen)
        text_append(&found, ", as TOPPLE_PYTHON is %s", chosen);
    const char *obstacle = conversion->obstacle.message;
    error_set(
        error,
        "%s: %.1100s%sthis is %s, which needs Python's library %s: install it with \"sudo apt "
        "install %s\" or \"python3 -m pip install %s\" (%s)",
        task->name, obstacle, *obstacle ? "; " : "", task->format->title, library->name,
        library->debian_name, library->name, (char *)found.items);
    free(found.items);
    return false;
}

bool converter_child_run(const char *folder, const ConverterTask *tasks, ConverterInputs *inputs,
                         const Progress *progress, Error *error) {
    Conversion conversion = {folder, tasks, inputs, progress, error};
    TextList pythons = python_candidates();
    for (size_t i = 0; conversion.outcome < CHILD_FAILED && i < pythons.count; i++)
        try_python(&conversion, pythons.items[i]);
    bool ok = conversion.outcome < CHILD_FAILED ? fail_missing(&conversion, &pythons, error)
                                                : conversion.outcome == CHILD_DONE;
    text_list_free(&pythons);
    rewind_streams(tasks, false);
    return ok;
}
