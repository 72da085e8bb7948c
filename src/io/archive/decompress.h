// The decompressors behind a ByteStream. Each `start` takes the file's first block. Each `read`
// fills a block unless the data ends, and notes in the stream whether it is truncated.
#pragma once

#include "io/archive/byte_stream.h"

// A block of the file as it is stored.
bool byte_stream_read_stored(ByteStream *stream, uint8_t *block, uint32_t *size, Error *error);

// Release it with free().
struct GzipReader *gzip_reader_start(const uint8_t *block, uint32_t size);
bool gzip_reader_read(ByteStream *stream, uint8_t *block, uint32_t *size, Error *error);

// For bzip2, xz and zstd. It gives NULL if the block starts none of them.
struct FilterReader *filter_reader_start(const uint8_t *block, uint32_t size);
bool filter_reader_read(ByteStream *stream, uint8_t *block, uint32_t *size, Error *error);
void filter_reader_free(struct FilterReader *reader);
