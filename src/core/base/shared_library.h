// Libraries that are loaded at first use, so that the commands that need none start quickly.
#pragma once

#include "core/base/error.h"

#include <stddef.h>

typedef struct {
    const char *name;
    void *pointer; // the function pointer to fill
} SharedFunction;

typedef struct {
    const char *soname;
    const SharedFunction *functions; // its own, or those of the libraries that it depends on
    size_t count;
    void (*configure)(void); // called once, after loading; may be NULL
    bool is_loaded;
} SharedLibrary;

// For any thread. The library stays until the process ends. The error is the system's own.
bool shared_library_load(SharedLibrary *library, Error *error);

// For a library whose name is not a constant.
bool shared_library_load_as(SharedLibrary *library, const char *soname, Error *error);
