// CPU feature detection for SIMD dispatch.
#include "core/base/cpu.h"

#include "core/base/text.h"

#include <string.h>

const char *const ISA_NAMES[ISA_COUNT] = {"avx512", "avx2", "neon", "portable"};

bool cpu_supports_isa(Isa isa) {
#if defined(__x86_64__)
    if (isa == ISA_AVX512)
        return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
               __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl");
    if (isa == ISA_AVX2)
        return __builtin_cpu_supports("avx2");
#elif defined(__aarch64__)
    if (isa == ISA_NEON)
        return true;
#endif
    return isa == ISA_PORTABLE;
}

Isa cpu_fastest_isa(void) {
    Isa isa = 0;
    while (!cpu_supports_isa(isa))
        isa++;
    return isa;
}

bool cpu_choose_isa(const char *name, Isa *isa, Error *error) {
    for (*isa = 0; *isa < ISA_COUNT; ++*isa)
        if (cpu_supports_isa(*isa) && (!name || !*name || strcmp(name, ISA_NAMES[*isa]) == 0))
            return true;
    Bytes usable = {0};
    for (Isa other = 0; other < ISA_COUNT; other++)
        if (cpu_supports_isa(other))
            text_append(&usable, "%s%s", usable.count ? ", " : "", ISA_NAMES[other]);
    error_set(error, "\"%s\" is not a kernel set that this processor can run; it can run: %s",
              name ? name : "", (const char *)usable.items);
    free(usable.items);
    return false;
}
