// Runs a function in a forked child with limits on its memory and time, and brings its results
// back. It is for libraries that cannot be trusted to survive a damaged file.
#pragma once

#include "core/base/error.h"
#include "core/base/memory.h"

// Each function below sends a value in the child, and receives it in the parent. So one piece of
// code describes both ends. If the child dies, the parent receives empty values.
typedef struct Channel Channel;

size_t channel_count(Channel *channel, size_t count);
void channel_bytes(Channel *channel, void *bytes, size_t size);

// It may be NULL. The parent's copy is made in the arena.
void channel_text(Channel *channel, const char **text, Arena *arena);

// The parent's array starts empty.
#define CHANNEL_ARRAY(channel, array)                                                              \
    do {                                                                                           \
        size_t sent = channel_count(channel, (array).count);                                       \
        if (sent != (array).count)                                                                 \
            ARRAY_RESIZE(array, sent);                                                             \
        channel_bytes(channel, (array).items, sent * sizeof *(array).items);                       \
    } while (0)

typedef struct {
    double bytes;   // of address space, beyond what the process has already
    double seconds; // of CPU time
} SubprocessLimits;

typedef struct {
    bool (*work)(void *context, Error *error);         // in the child, which has only this thread
    void (*transfer)(void *context, Channel *channel); // in both, if the work succeeds
    void *context;
    SubprocessLimits limits;
} Subprocess;

bool subprocess_run(const Subprocess *subprocess, Error *error);

// For the work to call once it knows that the rest is bounded.
void subprocess_lift_limits(void);
