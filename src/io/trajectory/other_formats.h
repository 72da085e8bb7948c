// The formats that the converter reads through their own Python libraries, and how each is
// recognised.
#pragma once

#include "core/base/memory.h"

#include <stdbool.h>

typedef struct {
    const char *module;      // as Python imports it
    const char *name;        // as pip installs it
    const char *debian_name; // as apt does
} PythonLibrary;

typedef struct {
    const char *title;      // for messages, such as "a PDB file"
    const char *extensions; // the first is the one that its library expects
    const PythonLibrary *library;
    const char *reader;  // the converter's module; NULL if it cannot be read
    const char *keyword; // the library's name for it; or for one that cannot be read, why not
    const char *pattern; // of text: POSIX extended, with ^ and $ at each line
    struct {
        size_t offset, length;
        const char *bytes;
    } magic;
    bool only_positions; // it needs a topology to name its atoms
    bool only_topology;  // it has no positions
} OtherFormat;

// By the start of a file's content, once unpacked. NULL for any of topple's own formats.
const OtherFormat *other_format_of_content(const Bytes *start, const char *path);

// By the extension, which may be followed by that of a compressed file. It may be NULL.
const OtherFormat *other_format_of_name(const char *path);

// Such a file is surely text, whatever its format.
bool other_format_has_byte_order_mark(const Bytes *start);

// NULL if no format needs that module.
const PythonLibrary *python_library_find(const char *module);
