// What a PNG says of how it was made, in one text chunk:
//
//     topple:fingerprint   HASH frame=12/241 pixels=CRC program=1a2b3c camera=4d5e6f ...
#pragma once

#include "core/base/error.h"
#include "core/base/hash.h"

enum { PNG_PARTS_BYTES = 512, PNG_STAMP_BYTES = PNG_PARTS_BYTES + 128 };

// Zeroed if there is none.
typedef struct {
    Hash fingerprint;   // of all that made the film
    long frame, frames; // which of its frames this is, and how many it has
    // The writer fills this in. It shows a picture that was edited but kept its text.
    uint32_t pixels_crc;
    char parts[PNG_PARTS_BYTES]; // NAME=HASH for each of the fingerprint's parts
} PngStamp;

void png_stamp_to_text(const PngStamp *stamp, char text[PNG_STAMP_BYTES]);

// Gives a zeroed stamp for any other text.
PngStamp png_stamp_from_text(const char *text);

// Tests that a file's chunks are all there and pass their checksums, which takes a hundredth of the
// time of decoding. `pixels_crc` is the CRC-32 of the IDAT chunks' CRCs, and of any bytes after the
// end. The error does not name the file.
bool png_verify(const Bytes *content, uint32_t *pixels_crc, Error *error);
