// What the fuzzers run: one function for each parser, which takes any bytes. Each aborts if the
// parser breaks a promise. docs/contributing.md describes them.
#pragma once

#include "core/base/error.h"
#include "core/base/memory.h"

#include <stdio.h>

// Returns whether the parser accepted the bytes.
typedef bool FuzzFunction(const uint8_t *data, size_t size);

FuzzFunction fuzz_scene, fuzz_batch, fuzz_keyframes, fuzz_hdr, fuzz_obj, fuzz_stl, fuzz_ply,
    fuzz_gltf, fuzz_mtl, fuzz_lammps, fuzz_xyz, fuzz_csv, fuzz_numpy, fuzz_bonds, fuzz_view;

typedef struct {
    const char *name; // also of its folder in tests/fuzz/corpus
    FuzzFunction *run;
} FuzzTarget;

// It ends with a NULL name.
extern const FuzzTarget FUZZ_TARGETS[];

#define PROMISE(condition, ...)                                                                    \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fprintf(stderr, "broken promise: " __VA_ARGS__);                                       \
            fputc('\n', stderr);                                                                   \
            abort();                                                                               \
        }                                                                                          \
    } while (0)

// A copy with no spare capacity, so that the sanitizer sees a read past its end.
Bytes fuzz_copy(const void *data, size_t size);

// Writes a file in a scratch folder that is removed at exit. The path lasts until the next call.
const char *fuzz_file(const char *name, const void *data, size_t size);

// Opens keyframes or a trajectory, with one --set or NULL, and puts the run to every use.
bool fuzz_run(const char *name, const uint8_t *data, size_t size, const char *assignment);

// Passes on `ok`, having checked that a failure's message names the file.
bool fuzz_outcome(bool ok, const Error *error, const char *name);
