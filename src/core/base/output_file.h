// Atomic output files: written under a temporary name, then renamed.
//
// Devices and pipes are written to directly, and a symbolic link is followed, not replaced. A
// replaced file keeps its permissions. Every write and removal obeys file_guard.h.
#pragma once

#include "core/base/error.h"

#include <stdio.h>

typedef struct {
    FILE *stream;
    char *name;         // as the user knows it, for messages
    char *destination;  // NULL for a device, a pipe or a scratch file
    char *temporary;    // likewise; it is hidden and ends in ".tmp"
    size_t dirty_bytes; // bytes written since write-back was last started
} OutputFile;

// Makes missing folders. On success, end with output_file_commit or output_file_discard.
bool output_file_open(OutputFile *file, const char *path, Error *error);

// For appending in place. The caller closes the stream.
bool output_file_open_log(const char *path, FILE **stream, Error *error);

// An unlinked file in TMPDIR that lasts as long as a descriptor of it is open.
bool output_file_open_scratch(OutputFile *file, Error *error);

bool output_file_open_stdout(OutputFile *file, Error *error);

bool output_file_write(OutputFile *file, const void *data, size_t size, Error *error);

// Lets other descriptors of the file read all that was written.
bool output_file_flush(OutputFile *file, Error *error);

// Waits until the bytes are on the disk, so that a power cut cannot empty the renamed file.
bool output_file_sync(OutputFile *file, Error *error);

// Renames the file into place. It is closed whether or not that works.
bool output_file_commit(OutputFile *file, Error *error);

// Leaves the destination as it was. Harmless on a zeroed or committed file.
void output_file_discard(OutputFile *file);

// It is no error if there is no such file.
bool output_file_remove(const char *path, Error *error);

// Whether the path could be opened now. It leaves only the folders.
bool output_file_probe(const char *path, Error *error);

// Removes the temporary files that killed processes left in the folder of that path.
void output_file_remove_stale(const char *path);

// Writes a whole file at once.
bool output_file_save(const char *path, const void *data, size_t size, Error *error);
