// Sets of numbered things that only ever merge. `roots` starts as 0, 1, 2...
#pragma once

#include "core/base/memory.h"

static inline void sets_reset(Indices *roots, size_t count) {
    ARRAY_RESIZE(*roots, count);
    for (uint32_t i = 0; i < count; i++)
        roots->items[i] = i;
}

// The member that stands for the set.
static inline uint32_t sets_find(uint32_t *roots, uint32_t member) {
    while (roots[member] != member)
        member = roots[member] = roots[roots[member]];
    return member;
}

static inline void sets_join(uint32_t *roots, uint32_t one, uint32_t other) {
    uint32_t root = sets_find(roots, other);
    roots[sets_find(roots, one)] = root;
}
