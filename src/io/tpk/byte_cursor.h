// Bounds-checked reading of a chunk's payload.
#pragma once

#include "core/base/memory.h"

#include <stdbool.h>

typedef struct {
    const uint8_t *at;
    size_t left;
} ByteCursor;

// Returns the bytes and moves past them, or NULL if there are too few.
static inline const uint8_t *cursor_take(ByteCursor *cursor, uint64_t size) {
    if (size > cursor->left)
        return NULL;
    cursor->at += size;
    cursor->left -= size;
    return cursor->at - size;
}

static inline bool cursor_copy(ByteCursor *cursor, void *value, size_t size) {
    const uint8_t *bytes = cursor_take(cursor, size);
    if (bytes)
        memcpy(value, bytes, size);
    return bytes;
}
