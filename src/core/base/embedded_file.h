// Folders that are built into the program. src/packaging/embed.sh writes their definitions.
#pragma once

#include <stddef.h>

typedef struct {
    const char *name;             // within its folder
    const char *summary;          // an example's, from the gallery; otherwise ""
    const unsigned char *content; // followed by a NUL
    size_t size;
} EmbeddedFile;

// Each is sorted by name, and ended by a file that has none.
extern const EmbeddedFile EXAMPLE_FILES[]; // scenes
extern const EmbeddedFile PYTHON_FILES[];  // src/python/topple
extern const EmbeddedFile PAGE_FILES[];    // src/tools/view/page
