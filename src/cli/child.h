// Runs a function or a program in a child process, to isolate its crashes.
#pragma once

#include "core/base/error.h"

typedef struct {
    // Runs in the new process, which has one thread, and gives its exit status.
    int (*run)(const void *context);
    const void *context;
    // If not NULL, gets each line of its standard error, and its standard output is dropped.
    void (*on_line)(void *line_context, const char *line);
    void *line_context;
} ChildProcess;

// Waits for it, and passes on any request to stop. It also stops if this process is killed. Fails
// unless it exits with 0; `exited_normally` is false if it crashed, and so printed no error.
bool child_run(const ChildProcess *child, bool *exited_normally, Error *error);

// A `run` that calls execv. The context is its path and then its arguments, ended by NULL.
int child_exec(const void *args);
