// XXH3-128 for each instruction set. All give the same hash; SSE2 takes three times as long as
// AVX-512.
#include "core/base/cpu.h"
#include "core/base/hash.h"

// The static analyser gives false positives in the library's inline functions.
#ifndef __clang_analyzer__
#define XXH_INLINE_ALL
#endif
#include <xxhash.h>

HashKernel KERNEL_VARIANT(xxh3_hash);

Hash KERNEL_VARIANT(xxh3_hash)(const void *data, size_t size) {
    XXH128_hash_t hash = XXH3_128bits(size ? data : "", size);
#ifdef __AVX__
    // gcc leaves this out after the library's loop, and the thread's scalar arithmetic then runs at
    // half speed.
    __builtin_ia32_vzeroupper();
#endif
    return (Hash){hash.high64, hash.low64};
}
