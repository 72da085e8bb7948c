// Checked allocation, array growth and the arena (bump) allocator.
#include "core/base/memory.h"

#include <stdio.h>
#include <string.h>

#ifdef __GLIBC__
#include <malloc.h>
#endif

enum { ARENA_BLOCK_BYTES = 1 << 16 };

typedef struct ArenaBlock {
    struct ArenaBlock *next;
    max_align_t data[];
} ArenaBlock;

static _Noreturn void out_of_memory(void) {
    fputs("topple: out of memory\n", stderr);
    _Exit(2);
}

// Leaves headroom, so that callers may round the result up or add a header.
static size_t total_bytes(size_t count, size_t size) {
    if (size && count > SIZE_MAX / 4 / size)
        out_of_memory();
    return count && size ? count * size : 1;
}

void *memory_require(void *allocated) {
    if (!allocated)
        out_of_memory();
    return allocated;
}

void *memory_new(size_t count, size_t size) {
    return memory_require(calloc(1, total_bytes(count, size)));
}

void *memory_grow(void *items, size_t *capacity, size_t count, size_t size) {
    size_t grown = *capacity + *capacity / 2 + 8;
    *capacity = count > grown ? count : grown;
    return memory_require(realloc(items, total_bytes(*capacity, size)));
}

void memory_trim(void) {
#ifdef __GLIBC__
    malloc_trim(0);
#endif
}

void bytes_append(Bytes *bytes, const void *data, size_t size) {
    ARRAY_RESERVE(*bytes, bytes->count + size);
    if (size)
        memcpy(bytes->items + bytes->count, data, size);
    bytes->count += size;
}

void *bytes_reserve_aligned(Bytes *bytes, size_t size) {
    ARRAY_RESERVE(*bytes, size + CACHE_LINE);
    return bytes->items + -(uintptr_t)bytes->items % CACHE_LINE;
}

static inline void *arena_take(Arena *arena, size_t bytes, size_t alignment) {
    arena->used = (arena->used + alignment - 1) / alignment * alignment;
    if (!arena->newest || arena->used + bytes > arena->capacity) {
        size_t capacity = bytes > ARENA_BLOCK_BYTES ? bytes : ARENA_BLOCK_BYTES;
        ArenaBlock *block = memory_new(1, sizeof *block + capacity);
        block->next = arena->newest;
        *arena = (Arena){.newest = block, .capacity = capacity};
    }
    void *start = (char *)arena->newest->data + arena->used;
    arena->used += bytes;
    return start;
}

void *arena_new(Arena *arena, size_t count, size_t size) {
    return arena_take(arena, total_bytes(count, size), _Alignof(max_align_t));
}

char *arena_copy_text(Arena *arena, const char *text, size_t length) {
    return memcpy(arena_take(arena, total_bytes(length + 1, 1), 1), text, length);
}

// snprintf would take a second over ten million names.
char *arena_numbered_text(Arena *arena, const char *stem, size_t length, uint64_t number) {
    size_t end = length + 1;
    for (uint64_t rest = number / 10; rest; rest /= 10)
        end++;
    char *text = arena_take(arena, end + 1, 1);
    for (; end > length; number /= 10)
        text[--end] = (char)('0' + number % 10);
    return length ? memcpy(text, stem, length) : text;
}

void arena_adopt(Arena *arena, Arena *other) {
    if (!other->newest)
        return;
    ArenaBlock *last = other->newest;
    while (last->next)
        last = last->next;
    last->next = arena->newest;
    *arena = *other;
    *other = (Arena){0};
}

void arena_free(Arena *arena) {
    for (ArenaBlock *block = arena->newest, *next; block; block = next) {
        next = block->next;
        free(block);
    }
    *arena = (Arena){0};
}
