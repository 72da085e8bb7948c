// Union-find (disjoint sets) with path halving. `parents` starts as 0, 1, 2...
#pragma once

#include "core/base/memory.h"

static inline void union_find_reset(Indices *parents, size_t count) {
    ARRAY_RESIZE(*parents, count);
    for (uint32_t i = 0; i < count; i++)
        parents->items[i] = i;
}

// The root of the member's set.
static inline uint32_t union_find_root(uint32_t *parents, uint32_t member) {
    while (parents[member] != member)
        member = parents[member] = parents[parents[member]];
    return member;
}

static inline void union_find_merge(uint32_t *parents, uint32_t one, uint32_t other) {
    uint32_t root = union_find_root(parents, other);
    parents[union_find_root(parents, one)] = root;
}
