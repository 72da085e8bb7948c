// The bytes of a file or a pipe, block by block, decompressed if they are gzipped.
#pragma once

#include "core/base/memory.h"
#include "core/base/progress.h"

enum { STREAM_BLOCK_BYTES = 1 << 16 };

typedef struct {
    const char *name; // for messages
    const Progress *progress;
    int descriptor;
    const uint8_t *content;         // in place of that, if the file is in memory
    uint64_t file_size, bytes_read; // the size is 0 for a pipe
    bool at_end;
    bool is_truncated;         // the file ends within a gzip member
    struct Inflater *inflater; // NULL unless it is gzipped
} ByteStream;

// "-" is standard input. Close it even on failure.
bool byte_stream_open(ByteStream *stream, const char *path, const char *name,
                      const Progress *progress, Error *error);
// It borrows the content.
void byte_stream_open_bytes(ByteStream *stream, const Bytes *content, const char *name,
                            const Progress *progress);
void byte_stream_close(ByteStream *stream);

// Appends STREAM_BLOCK_BYTES, or fewer and sets `at_end`. Errors name the file.
bool byte_stream_read(ByteStream *stream, Bytes *bytes, Error *error);

// Shows how far it has got, as reading does. Fails if the user has interrupted.
bool byte_stream_report(const ByteStream *stream, Error *error);
