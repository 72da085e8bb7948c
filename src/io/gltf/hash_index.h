// A hash table from content hashes to indices, for writing each distinct thing once.
#pragma once

#include "core/base/hash.h"

#define NO_INDEX UINT32_MAX

// A zeroed one is empty; release it with free(index.slots).
typedef struct {
    struct HashSlot {
        Hash key;
        uint32_t value;
    } * slots;
    size_t count, capacity;
} HashIndex;

// Where the key's value is kept, until the next call. A new key's is NO_INDEX.
uint32_t *hash_index_at(HashIndex *index, Hash key);
