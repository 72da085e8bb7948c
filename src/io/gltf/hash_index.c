// Open addressing, with linear probing.
#include "io/gltf/hash_index.h"

static struct HashSlot *find_slot(const HashIndex *index, Hash key) {
    size_t slot = key.low % index->capacity;
    while (hash_is_set(index->slots[slot].key) && !hash_equal(index->slots[slot].key, key))
        slot = (slot + 1) % index->capacity;
    return &index->slots[slot];
}

static void grow(HashIndex *index) {
    HashIndex old = *index;
    index->capacity = 2 * old.capacity + 64;
    index->slots = memory_new(index->capacity, sizeof *index->slots);
    for (size_t i = 0; i < old.capacity; i++)
        if (hash_is_set(old.slots[i].key))
            *find_slot(index, old.slots[i].key) = old.slots[i];
    free(old.slots);
}

uint32_t *hash_index_at(HashIndex *index, Hash key) {
    if (2 * index->count >= index->capacity)
        grow(index);
    struct HashSlot *slot = find_slot(index, key);
    if (!hash_is_set(slot->key)) {
        *slot = (struct HashSlot){key, NO_INDEX};
        index->count++;
    }
    return &slot->value;
}
