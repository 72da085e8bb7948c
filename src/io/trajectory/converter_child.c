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
} Session;

// The task that messages name, if the child does not.
static const ConverterTask *main_task(const Session *session) {
    const ConverterTask *trajectory = &session->tasks[TASK_TRAJECTORY],
                        *topology = &session->tasks[TASK_TOPOLOGY];
    bool is_blamed = session->missing && trajectory->format && topology->format &&
                     trajectory->format->library != session->missing &&
                     topology->format->library == session->missing;
    return is_blamed || !trajectory->format ? topology : trajectory;
}

static void note_missing(Session *session, char *module) {
    char *reason = module + strcspn(module, " ");
    if (*reason)
        *reason++ = '\0';
    const PythonLibrary *library = python_library_find(module);
    session->missing = library ? library : session->missing;
    if (*reason)
        error_set(&session->obstacle, "%.900s", reason);
    else if (!library && strcmp(module, "numpy") != 0)
        error_set(&session->obstacle, "the module %.100s is missing", module);
    session->outcome = CHILD_LACKS_LIBRARY;
}

static void handle_message(Session *session, char *kind) {
    char *text = kind + strcspn(kind, " ");
    if (*text)
        *text++ = '\0';
    if (strcmp(kind, "frames") == 0 || strcmp(kind, "files") == 0) {
        session->counts_files = strcmp(kind, "files") == 0;
        session->done = strtol(text, &text, 10);
        session->total = strtol(text, NULL, 10);
        session->total = session->total > session->done ? session->total : 0;
    } else if (strcmp(kind, "input") == 0) {
        converter_inputs_add(session->inputs, text);
    } else if (strcmp(kind, "warning") == 0) {
        progress_warn(session->progress, WARNING_ORDINARY, "%s", text);
    } else if (strcmp(kind, "note") == 0) {
        progress_note(session->progress, "%s", text);
    } else if (strcmp(kind, "missing") == 0) {
        note_missing(session, text);
    } else if (strcmp(kind, "error") == 0) {
        error_set(session->error, "%s", text);
        session->outcome = CHILD_FAILED;
    } else {
        session->outcome = strcmp(kind, "done") == 0 ? CHILD_DONE : CHILD_STARTED;
    }
}

static void report_progress(Session *session) {
    if (!progress_update(session->progress,
                         session->counts_files ? "converting files" : "converting", session->done,
                         session->total, session->error)) {
        error_set(session->error, "interrupted while converting %s", main_task(session)->name);
        session->outcome = CHILD_FAILED;
    }
}

static void read_messages(Session *session, int descriptor) {
    Bytes message = {0};
    for (ssize_t size = 1; size > 0 && session->outcome <= CHILD_STARTED;) {
        char block[4096];
        bool is_ready = poll(&(struct pollfd){descriptor, POLLIN}, 1, POLL_MILLISECONDS) > 0;
        size = is_ready ? read(descriptor, block, sizeof block) : 1;
        for (ssize_t i = 0; is_ready && i < size && session->outcome <= CHILD_STARTED; i++) {
            ARRAY_PUSH(message, (uint8_t)block[i]);
            if (!block[i]) {
                handle_message(session, (char *)message.items);
                message.count = 0;
            }
        }
        report_progress(session);
    }
    free(message.items);
}

static void explain_end(const Session *session, int status, Error *cause) {
    if (WIFSIGNALED(status)) {
        error_set(cause, "%s, signal %d%s", strsignal(WTERMSIG(status)), WTERMSIG(status),
                  WTERMSIG(status) == SIGKILL ? ", perhaps for want of memory" : "");
        return;
    }
    Bytes log = {0};
    char *path = path_join(session->folder, PYTHON_LOG);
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

static void try_python(Session *session, const char *python) {
    int ends[2] = {-1, -1}, status = 0;
    session->outcome = CHILD_SILENT;
    rewind_streams(session->tasks, true);
    pid_t child = pipe2(ends, O_CLOEXEC) != 0
                      ? -1
                      : python_start(python, "topple.convert", session->folder,
                                     (int[]){ends[1], session->tasks[TASK_TRAJECTORY].stream,
                                             session->tasks[TASK_TOPOLOGY].stream},
                                     1 + CONVERTER_TASKS);
    if (child < 0) {
        error_set(session->error, "cannot start a process: %s", strerror(errno));
        session->outcome = CHILD_FAILED;
    }
    close(ends[1]);
    if (child > 0) {
        read_messages(session, ends[0]);
        // Once it has said its last, Python's own slow ending is of no use.
        status = python_finish(child, session->outcome > CHILD_STARTED);
    }
    close(ends[0]);
    if (session->outcome > CHILD_STARTED)
        return;
    Error cause;
    explain_end(session, status, &cause);
    if (session->outcome == CHILD_SILENT && !WIFSIGNALED(status)) {
        error_set(&session->obstacle, "%s does not run (%.1000s)", python, cause.message);
        return;
    }
    error_set(session->error, "%s: the converter died while reading it (%.1000s)",
              main_task(session)->name, cause.message);
    session->outcome = CHILD_FAILED;
}

static bool fail_missing(const Session *session, const TextList *pythons, Error *error) {
    const ConverterTask *task = main_task(session);
    const PythonLibrary *library = session->missing ? session->missing : task->format->library;
    const char *chosen = getenv("TOPPLE_PYTHON");
    Bytes found = {0};
    text_append(&found, "%s", pythons->count ? "it was looked for in " : "no Python was found");
    for (size_t i = 0; i < pythons->count; i++)
        text_append(&found, "%s%s", i ? " and " : "", pythons->items[i]);
    if (chosen && *chosen)
        text_append(&found, ", as TOPPLE_PYTHON is %s", chosen);
    const char *obstacle = session->obstacle.message;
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
    Session session = {folder, tasks, inputs, progress, error};
    TextList pythons = python_candidates();
    for (size_t i = 0; session.outcome < CHILD_FAILED && i < pythons.count; i++)
        try_python(&session, pythons.items[i]);
    bool ok = session.outcome < CHILD_FAILED ? fail_missing(&session, &pythons, error)
                                             : session.outcome == CHILD_DONE;
    text_list_free(&pythons);
    rewind_streams(tasks, false);
    return ok;
}
