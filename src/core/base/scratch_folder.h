// A private folder in TMPDIR, for another program to work in.
#pragma once

#include "core/base/error.h"

#include <stddef.h>

// `*folder` gets its path from the root, or NULL on failure.
bool scratch_folder_make(char **folder, Error *error);

// Makes the file and its folders if they are missing.
bool scratch_folder_append(const char *folder, const char *name, const void *data, size_t size,
                           Error *error);

// A symbolic link to a path from the root.
bool scratch_folder_link(const char *folder, const char *name, const char *target, Error *error);

// With all that is in it, but following no link. It frees the path, which may be NULL.
void scratch_folder_remove(char *folder);
