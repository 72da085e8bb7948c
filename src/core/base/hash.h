// 128-bit content hashes (XXH3), the same on every machine. They are not cryptographic: they detect
// accidents, not forgery.
#pragma once

#include "core/base/memory.h"

#include <stdbool.h>

// A zeroed Hash stands for none.
typedef struct {
    uint64_t high, low;
} Hash;

typedef Hash HashKernel(const void *data, size_t size);
HashKernel hash_bytes;

static inline Hash hash_text(const char *text) { return hash_bytes(text, strlen(text)); }
static inline Hash hash_combine(Hash a, Hash b) { return hash_bytes((Hash[]){a, b}, 2 * sizeof a); }
static inline bool hash_equal(Hash a, Hash b) { return a.high == b.high && a.low == b.low; }
static inline bool hash_is_set(Hash hash) { return hash.high || hash.low; }

// Incremental hashing. The result depends on how the data is split. A zeroed Hasher is ready.
typedef struct {
    Hash digest;
    size_t buffered;
    uint8_t buffer[2048];
} Hasher;

void hasher_add(Hasher *hasher, const void *data, size_t size);
// NULL differs from "".
void hasher_add_text(Hasher *hasher, const char *text);
Hash hasher_finish(Hasher *hasher);

// For a variable whose type has no padding.
#define HASHER_ADD(hasher, variable) hasher_add(hasher, &(variable), sizeof(variable))

enum { HASH_DIGITS = 32 };

typedef struct {
    char text[HASH_DIGITS + 1];
} HashText;

// In lower-case hexadecimal.
HashText hash_to_text(Hash hash);

// Reads the digits at *text and moves past them.
bool hash_parse(const char **text, Hash *hash);
