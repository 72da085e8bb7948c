// DEFLATE (RFC 1951) for filtered rows of pixels, in pieces that are made apart and then joined.
// libdeflate can only make whole streams, and zlib, which can make pieces, is several times slower.
#pragma once

#include "core/base/memory.h"

// An empty block that ends a stream of pieces.
#define DEFLATE_LAST_BLOCK                                                                         \
    { 0x03, 0x00 }

// Appends blocks that refer to nothing before them and end on a byte. `size` is 1 to 2^31.
void deflate_piece(const uint8_t *data, size_t size, Bytes *output);
