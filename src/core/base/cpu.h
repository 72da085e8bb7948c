// Run-time SIMD dispatch. Neither the thread count nor the instruction set affects the results.
#pragma once

#include "core/base/error.h"
#include "core/base/pool.h"

// The instruction sets that kernels are built for, fastest first.
typedef enum { ISA_AVX512, ISA_AVX2, ISA_NEON, ISA_PORTABLE, ISA_COUNT } Isa;

extern const char *const ISA_NAMES[ISA_COUNT];

// Declares a kernel's variants, NAME_portable and so on, and NAME, their dispatch table by Isa.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are a type and a name
#if defined(__x86_64__)
#define DECLARE_KERNEL(Type, name)                                                                 \
    extern Type name##_avx512, name##_avx2, name##_portable;                                       \
    static Type *const name[ISA_COUNT] = {&name##_avx512, &name##_avx2, NULL, &name##_portable}
#elif defined(__aarch64__)
#define DECLARE_KERNEL(Type, name)                                                                 \
    extern Type name##_neon, name##_portable;                                                      \
    static Type *const name[ISA_COUNT] = {NULL, NULL, &name##_neon, &name##_portable}
#else
#define DECLARE_KERNEL(Type, name)                                                                 \
    extern Type name##_portable;                                                                   \
    static Type *const name[ISA_COUNT] = {[ISA_PORTABLE] = &name##_portable}
#endif
// NOLINTEND(bugprone-macro-parentheses)

// In a kernel's own file, the name of the variant that is being compiled.
#define KERNEL_VARIANT(name) JOIN_EXPANDED(name, TOPPLE_BUILD)
#define JOIN_EXPANDED(name, build) JOIN_NAMES(name, build)
#define JOIN_NAMES(name, build) name##_##build

typedef struct {
    Pool *pool;
    Isa isa;
} Cpu;

bool cpu_supports_isa(Isa isa);

// For integer kernels, whose callers have no Cpu.
Isa cpu_fastest_isa(void);

// The one named, or the fastest if `name` is NULL or empty.
bool cpu_choose_isa(const char *name, Isa *isa, Error *error);
