// XXH3-128 hashing, and hashes as hexadecimal text.
#include "core/base/hash.h"

#include "core/base/cpu.h"

#include <inttypes.h>
#include <stdio.h>

DECLARE_KERNEL(HashKernel, xxh3_hash);

Hash hash_bytes(const void *data, size_t size) { return xxh3_hash[cpu_fastest_isa()](data, size); }

Hash hasher_finish(Hasher *hasher) {
    hasher->digest = hash_combine(hasher->digest, hash_bytes(hasher->buffer, hasher->buffered));
    hasher->buffered = 0;
    return hasher->digest;
}

// XXH3's own streaming API would change the motion fingerprints that stored pictures carry.
void hasher_add(Hasher *hasher, const void *data, size_t size) {
    if (size > sizeof hasher->buffer - hasher->buffered)
        hasher_finish(hasher);
    if (size > sizeof hasher->buffer) {
        hasher->digest = hash_combine(hasher->digest, hash_bytes(data, size));
    } else if (size) {
        memcpy(hasher->buffer + hasher->buffered, data, size);
        hasher->buffered += size;
    }
}

void hasher_add_text(Hasher *hasher, const char *text) {
    uint64_t size = text ? strlen(text) + 1 : 0;
    HASHER_ADD(hasher, size);
    hasher_add(hasher, text, size);
}

HashText hash_to_text(Hash hash) {
    HashText digits;
    snprintf(digits.text, sizeof digits.text, "%016" PRIx64 "%016" PRIx64, hash.high, hash.low);
    return digits;
}

bool hash_parse(const char **text, Hash *hash) {
    if (strspn(*text, "0123456789abcdef") != HASH_DIGITS)
        return false;
    *text += HASH_DIGITS;
    return sscanf(*text - HASH_DIGITS, "%16" SCNx64 "%16" SCNx64, &hash->high, &hash->low) == 2;
}
