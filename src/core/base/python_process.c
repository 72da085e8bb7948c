// The search for Python, its environment, and the fork and exec.
#include "core/base/python_process.h"

#include "core/base/path.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

// Debian's own Python has what apt installs, which the path's may lack.
#define USUAL_PYTHONS "python3:/usr/bin/python3"

enum { MAX_DESCRIPTORS = 8 };

static TextList split_at_colons(const char *list, bool only_absolute) {
    TextList entries = {0};
    for (const char *at = list; at && *at; at += strspn(at, ":")) {
        size_t length = strcspn(at, ":");
        if (length && (*at == '/' || !only_absolute))
            ARRAY_PUSH(entries, text_format("%.*s", (int)length, at));
        at += length;
    }
    return entries;
}

// Links are not followed, as a virtual environment's Python is known by its own path.
static void add_candidate(TextList *found, const char *name, const TextList *path) {
    bool is_searched = !strchr(name, '/'), exists = false;
    char *here = getcwd(NULL, 0);
    for (size_t i = 0; !exists && i < (is_searched ? path->count : 1); i++) {
        char *program = is_searched             ? path_join(path->items[i], name)
                        : *name == '/' || !here ? text_format("%s", name)
                                                : path_join(here, name);
        exists = access(program, X_OK) == 0;
        if (exists)
            text_list_add_unique(found, program);
        free(program);
    }
    free(here);
}

TextList python_candidates(void) {
    const char *chosen = getenv("TOPPLE_PYTHON");
    TextList names = split_at_colons(chosen && *chosen ? chosen : USUAL_PYTHONS, false),
             path = split_at_colons(getenv("PATH"), true), found = {0};
    for (size_t i = 0; i < names.count; i++)
        add_candidate(&found, names.items[i], &path);
    text_list_free(&names);
    text_list_free(&path);
    return found;
}

// `first` and then the variable's absolute entries.
static char *search_path(const char *variable, const char *first) {
    TextList entries = split_at_colons(getenv(variable), true);
    Bytes text = {0};
    text_append(&text, "%s=%s", variable, first);
    for (size_t i = 0; i < entries.count; i++)
        text_append(&text, "%s%s", i || *first ? ":" : "", entries.items[i]);
    text_list_free(&entries);
    return (char *)text.items;
}

static TextList make_environment(const char *folder) {
    TextList variables = {0};
    ARRAY_PUSH(variables, search_path("PYTHONPATH", "."));
    ARRAY_PUSH(variables, search_path("PATH", ""));
    ARRAY_PUSH(variables, text_format("TMPDIR=%s", folder));
    ARRAY_PUSH(variables, text_format("PWD=%s", folder));
    ARRAY_PUSH(variables, text_format("OPENBLAS_NUM_THREADS=1")); // its threads slow the start
    size_t own = variables.count;
    for (char **variable = environ; *variable; variable++) {
        bool is_set = false;
        for (size_t i = 0; i < own; i++)
            is_set |= strncmp(*variable, variables.items[i], strcspn(*variable, "=") + 1) == 0;
        if (!is_set)
            ARRAY_PUSH(variables, text_format("%s", *variable));
    }
    ARRAY_PUSH(variables, NULL);
    return variables;
}

// Each is first moved out of the way, as it may have a number that another needs.
static bool arrange_descriptors(const int *extra, int count) {
    int null = open("/dev/null", O_RDWR | O_CLOEXEC);
    int sources[MAX_DESCRIPTORS] = {
        null, null, open(PYTHON_LOG, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0600)};
    memcpy(sources + 3, extra, (size_t)count * sizeof *extra);
    for (int i = 0; i < 3 + count; i++)
        if (sources[i] >= 0 &&
            (sources[i] = fcntl(sources[i], F_DUPFD_CLOEXEC, MAX_DESCRIPTORS)) < 0)
            return false;
    for (int i = 0; i < 3 + count; i++)
        if (sources[i] >= 0 && dup2(sources[i], i) < 0)
            return false;
    return true;
}

pid_t python_start(const char *python, const char *module, const char *folder,
                   const int *descriptors, int count) {
    const char *const words[] = {python, "-B", "-Wignore", "-m", module};
    TextList arguments = {0}, environment = make_environment(folder);
    for (size_t i = 0; i < COUNT_OF(words); i++)
        ARRAY_PUSH(arguments, text_format("%s", words[i]));
    ARRAY_PUSH(arguments, NULL);
    pid_t parent = getpid(), child = fork();
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        if (getppid() == parent && chdir(folder) == 0 && arrange_descriptors(descriptors, count))
            execve(python, arguments.items, environment.items);
        _exit(127);
    }
    int cause = errno;
    text_list_free(&arguments);
    text_list_free(&environment);
    errno = cause;
    return child;
}

int python_finish(pid_t child, bool kills) {
    int status = 0;
    if (kills)
        kill(child, SIGKILL);
    waitpid(child, &status, 0);
    return status;
}
