// Allocation that never returns NULL, growable arrays, and arenas.
//
// Running out of memory is the one failure that is not returned as an Error: it ends the process
// with a message and status 2. Outputs are renamed into place, so none is left corrupt.
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

// Unrolls the short loop that follows.
#define UNROLLED _Pragma("GCC unroll 8")

// Returns a library's allocation, or exits if it is NULL.
__attribute__((returns_nonnull)) void *memory_require(void *allocated);

// Zeroed; release it with free().
__attribute__((returns_nonnull)) void *memory_new(size_t count, size_t size);

__attribute__((returns_nonnull)) void *memory_grow(void *items, size_t *capacity, size_t count,
                                                   size_t size);

// Returns freed memory to the system, which the C library is slow to do by itself.
void memory_trim(void);

// A zeroed ARRAY is empty; release it with free(array.items). New items are not initialised.
#define ARRAY(Type)                                                                                \
    struct {                                                                                       \
        Type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

#define ARRAY_RESERVE(array, wanted)                                                               \
    ((array).items =                                                                               \
         (array).items && (wanted) <= (array).capacity                                             \
             ? (array).items                                                                       \
             : memory_grow((array).items, &(array).capacity, (wanted), sizeof *(array).items))

#define ARRAY_RESIZE(array, wanted) (ARRAY_RESERVE(array, wanted), (array).count = (wanted))

#define ARRAY_PUSH(array, ...)                                                                     \
    (ARRAY_RESERVE(array, (array).count + 1), (array).items[(array).count] = (__VA_ARGS__),        \
     (array).count++)

#define ARRAY_COPY(to, from)                                                                       \
    (ARRAY_RESIZE(to, (from).count),                                                               \
     (from).count ? memcpy((to).items, (from).items, (from).count * sizeof *(to).items) : NULL)

#define ARRAY_APPEND(to, from)                                                                     \
    ((from).count ? (void)(ARRAY_RESERVE(to, (to).count + (from).count),                           \
                           memcpy((to).items + (to).count, (from).items,                           \
                                  (from).count * sizeof *(to).items),                              \
                           (to).count += (from).count)                                             \
                  : (void)0)

// Grows it to at least `wanted` items, with any new items zeroed.
#define ARRAY_EXTEND(array, wanted)                                                                \
    ((wanted) > (array).count ? (void)(ARRAY_RESERVE(array, wanted),                               \
                                       memset((array).items + (array).count, 0,                    \
                                              ((wanted) - (array).count) * sizeof *(array).items), \
                                       (array).count = (wanted))                                   \
                              : (void)0)

// For an array of arrays.
#define ARRAYS_FREE(arrays)                                                                        \
    do {                                                                                           \
        for (size_t inner = 0; inner < (arrays).count; inner++)                                    \
            free((arrays).items[inner].items);                                                     \
        free((arrays).items);                                                                      \
    } while (0)

typedef ARRAY(uint8_t) Bytes;
typedef ARRAY(uint32_t) Indices;
typedef ARRAY(const char *) StringList; // it borrows the strings

// Moves the items from `first` on up by `added`, for which there must be room, and zeroes the gap.
static inline void memory_open_gap(void *items, size_t count, size_t first, size_t added,
                                   size_t size) {
    char *gap = (char *)items + first * size;
    memmove(gap + added * size, gap, (count - first) * size);
    memset(gap, 0, added * size);
}

#define ARRAY_INSERT_ZEROS(array, first, added)                                                    \
    (ARRAY_RESERVE(array, (array).count + (added)),                                                \
     memory_open_gap((array).items, (array).count, first, added, sizeof *(array).items),           \
     (array).count += (added))

void bytes_append(Bytes *bytes, const void *data, size_t size);

enum { CACHE_LINE = 64 };

// Prefetches a cache line for reading.
static inline void prefetch(const void *address) {
    __builtin_prefetch(address);
    __asm__ volatile(""); // or gcc drops functions that only prefetch
}

static inline void prefetch_range(const void *start, const void *end) {
    for (const char *line = start; line < (const char *)end; line += CACHE_LINE)
        prefetch(line);
    prefetch((const char *)end - 1);
}

// Prefetches the space for a later push, in an array that fills too slowly for the processor to.
#define ARRAY_PREFETCH_END(array)                                                                  \
    ((array).count + 8 < (array).capacity                                                          \
         ? prefetch_range((array).items + (array).count + 7, (array).items + (array).count + 8)    \
         : (void)0)

// Returns `size` bytes, aligned to a cache line. Earlier contents are lost.
__attribute__((returns_nonnull)) void *bytes_reserve_aligned(Bytes *bytes, size_t size);

// A bump allocator. A zeroed Arena is empty. Unlike obstacks, two threads' arenas can be merged.
typedef struct {
    struct ArenaBlock *newest;
    size_t used, capacity;
} Arena;

// Zeroed, and aligned for any scalar.
__attribute__((returns_nonnull)) void *arena_new(Arena *arena, size_t count, size_t size);
char *arena_copy_text(Arena *arena, const char *text, size_t length);
// The stem, and then the number in decimal.
char *arena_numbered_text(Arena *arena, const char *stem, size_t length, uint64_t number);
// Moves the other's allocations into `arena`, and leaves it empty.
void arena_adopt(Arena *arena, Arena *other);
void arena_free(Arena *arena);
