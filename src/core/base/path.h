// Paths and folders. Returned strings are the caller's to free().
#pragma once

#include "core/base/error.h"
#include "core/base/memory.h"

// The part after the last slash.
const char *path_basename(const char *path);

// From the name's last dot, or "" if it has none.
const char *path_extension(const char *path);

// `extension` includes the dot. Letter case is ignored.
bool path_has_extension(const char *path, const char *extension);

char *path_with_extension(const char *path, const char *extension);
char *path_join(const char *folder, const char *name);

// Whether it is a device or a pipe, which can be written to but must not be replaced.
bool path_is_stream(const char *path);

// The length of the folder part, with the last slash. 0 for a pipe, which has none.
int path_dirname_length(const char *path);

// Whether both exist, and are one file by whatever names and links.
bool path_is_same_file(const char *one, const char *other);

// TMPDIR, or else /tmp. It is not the caller's to free.
const char *path_scratch_folder(void);

// Makes the folder and any missing parents.
bool path_make_folders(const char *folder, Error *error);

// Appends the whole file to `content`.
bool path_read_file(const char *path, size_t max_bytes, Bytes *content, Error *error);
