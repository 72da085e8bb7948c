// Work in a process of its own, so that a crash ends nothing else.
#pragma once

#include "core/base/error.h"

typedef struct {
    // Runs in the new process, which has one thread, and gives its exit status.
    int (*work)(const void *context);
    const void *context;
    // If not NULL, gets each line of its standard error, and its standard output is dropped.
    void (*hear)(void *listener, const char *line);
    void *listener;
} Child;

// Waits for it, and passes on any request to stop. It also stops if this process is killed. Fails
// unless it exits with 0; `has_spoken` is whether it ended by itself, and so has said why.
bool child_run(const Child *child, bool *has_spoken, Error *error);

// Work that becomes another program. The context is its path and then its words, ended by NULL.
int child_execute(const void *words);
