// Writes a .npz file: an uncompressed ZIP64 archive of .npy arrays. Each array's place follows from
// its shape, so all can be filled together, a frame at a time, which no streaming archiver allows.
#pragma once

#include "core/base/memory.h"
#include "core/base/output_file.h"

typedef enum { NPZ_DOUBLE, NPZ_INT64, NPZ_BOOL, NPZ_BYTE, NPZ_STRING } NpzType;

typedef struct {
    size_t count;
    size_t lengths[3];
} NpzShape;

typedef struct {
    char *name;            // in the archive
    size_t string_length;  // characters in each item, if they are strings
    uint64_t header, data; // offsets of its ZIP header and its contents
    uint64_t size, written;
    uint32_t crc;
    Bytes pending;
} NpzMember;

typedef struct {
    OutputFile file;
    ARRAY(NpzMember) members;
    uint64_t end; // of the last member
} NpzWriter;

// Close it even on failure.
bool npz_writer_open(NpzWriter *writer, const char *path, Error *error);

// Returns the array's index, by which all its items must then be appended, in C order.
size_t npz_writer_add(NpzWriter *writer, const char *name, NpzType type, size_t string_length,
                      NpzShape shape);

// Room for the next items, which lasts until the next call.
void *npz_writer_append(NpzWriter *writer, size_t array, size_t size);
void npz_writer_append_string(NpzWriter *writer, size_t array, const char *text);

// The characters in a UTF-8 text.
size_t npz_string_length(const char *text);

// Writes what has been appended, where there is enough of it.
bool npz_writer_flush(NpzWriter *writer, Error *error);

bool npz_writer_commit(NpzWriter *writer, Error *error);

// Unless it was committed, this leaves the destination as it was.
void npz_writer_close(NpzWriter *writer);
