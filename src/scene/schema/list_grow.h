// For what is added to a scene once it has been read.
#pragma once

#include "core/base/memory.h"

#include <string.h>

// A copy of a list, with room for `more` items.
static inline void *list_grow(Arena *arena, const void *items, size_t count, size_t more,
                              size_t size) {
    void *grown = arena_new(arena, count + more, size);
    return count ? memcpy(grown, items, count * size) : grown;
}
