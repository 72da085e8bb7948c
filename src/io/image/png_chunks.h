// A PNG's chunk structure, examined without decoding. libpng cannot reach the chunks after the
// pixels without inflating those, nor any chunk after a damaged one.
#pragma once

#include "core/base/error.h"
#include "core/base/memory.h"
#include "io/image/png_stamp.h"

// Checks that a file's chunks are all there and pass their CRCs, in a hundredth of the time of
// decoding. `pixels_crc` is the CRC-32 of the IDAT chunks' CRCs, and of any bytes after IEND. The
// error does not name the file.
bool png_verify(const Bytes *content, uint32_t *pixels_crc, Error *error);

bool png_has_signature(const Bytes *content);

// Whether it starts like a PNG, even with a damaged byte.
bool png_resembles(const Bytes *content);

// Whether it has a text chunk of topple's, even a damaged one.
bool png_has_own_text(const Bytes *content);

// Appends the first tEXt, zTXt or iTXt chunk with that keyword, wherever it lies, if it is whole.
bool png_copy_text_chunk(const Bytes *content, const char *keyword, Bytes *chunks);

// Appends the file with another stamp in place of its own. Fails if it has none.
bool png_copy_with_stamp(const Bytes *content, const PngStamp *stamp, Bytes *copy);
