// Raw DEFLATE (RFC 1951) in memory, through ISA-L. The bytes may differ between processors.
#pragma once

#include "core/base/memory.h"

#include <stdbool.h>

// Appends blocks that refer to nothing before them and end on a byte, so the output of separate
// calls joins into one stream. `size` is from 1 to 2^30.
void deflate_append(uint8_t *data, size_t size, bool is_final, Bytes *output);

// The same for a block that is not final, by Huffman coding alone. It appends nothing and returns
// false unless the data is noisy, and so has few matches.
bool deflate_append_literals(const uint8_t *data, size_t size, Bytes *output);

// Fails unless the stream is valid and holds exactly `size` bytes.
bool deflate_decode(const Bytes *stream, uint8_t *data, size_t size);
