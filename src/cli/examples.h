// The files of scenes/, built into the program. src/packaging/embed.sh writes their definition.
#pragma once

#include <stddef.h>

typedef struct {
    const char *name;             // within scenes/
    const char *summary;          // "" if there is none
    const unsigned char *content; // followed by a NUL
    size_t size;
} ExampleFile;

// Sorted by name, and ended by one that has none.
extern const ExampleFile EXAMPLE_FILES[];
