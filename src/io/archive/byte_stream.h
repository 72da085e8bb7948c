// The bytes of a file or a pipe, block by block, decompressed if they are in gzip, bzip2, xz or
// zstd.
#pragma once

#include "core/base/memory.h"
#include "core/base/progress.h"

enum { STREAM_BLOCK_BYTES = 1 << 16 };

// A part of a regular file.
typedef struct {
    int descriptor;
    uint64_t offset, size;
} FileRange;

typedef struct {
    const char *name; // for messages
    const Progress *progress;
    int descriptor;
    const uint8_t *content;         // in place of that, if the file is in memory
    uint64_t file_size, bytes_read; // the size is 0 for a pipe
    uint64_t file_offset;           // where it starts in the descriptor's file
    uint64_t bytes_unpacked;
    bool at_end;
    bool is_truncated; // the file ends within its compressed data
    bool is_text;      // the caller may set it, for a tighter limit on gzip's ratio
    // At most one is set, if it is compressed.
    struct GzipReader *gzip;
    struct FilterReader *filter;
} ByteStream;

// "-" is standard input. Close it even on failure.
bool byte_stream_open(ByteStream *stream, const char *path, const char *name,
                      const Progress *progress, Error *error);
// It duplicates the descriptor.
bool byte_stream_open_range(ByteStream *stream, FileRange range, const char *name,
                            const Progress *progress, Error *error);
// It borrows the content.
void byte_stream_open_bytes(ByteStream *stream, const Bytes *content, const char *name,
                            const Progress *progress);
void byte_stream_close(ByteStream *stream);

static inline bool byte_stream_is_compressed(const ByteStream *stream) {
    return stream->gzip || stream->filter;
}

// Appends STREAM_BLOCK_BYTES, or fewer and sets `at_end`. Errors name the file.
bool byte_stream_read(ByteStream *stream, Bytes *bytes, Error *error);

// Whether its file holds the bytes as they are read, and can be read in any order.
static inline bool byte_stream_is_in_place(const ByteStream *stream) {
    return stream->file_size && !stream->content && !byte_stream_is_compressed(stream);
}

// Shows how far it has got, as reading does. Fails if the user has interrupted.
bool byte_stream_report(const ByteStream *stream, Error *error);

// Fails if so many bytes are too many to have come from those that it has read.
bool byte_stream_check_ratio(const ByteStream *stream, uint64_t unpacked, Error *error);
