// Takes pieces of any size from a ByteStream.
#pragma once

#include "io/archive/byte_stream.h"

// It borrows both.
typedef struct {
    ByteStream *stream;
    Bytes *block; // what was last read from the stream
    size_t used;  // of that
} ByteReader;

// These two take `size` bytes, or fewer at the end. This one appends them.
bool byte_reader_take(ByteReader *reader, uint64_t size, Bytes *bytes, Error *error);

// The range is of the stream's own file if it is in place, and otherwise of a scratch file. On
// success its descriptor is the caller's to close.
bool byte_reader_take_range(ByteReader *reader, uint64_t size, FileRange *range, Error *error);
