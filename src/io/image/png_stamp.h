// A frame's provenance stamp: the PNG text chunk that says what made it, and with which pixels.
//
//     topple:fingerprint   HASH frame=12/241 pixels=CRC channels=3 bits=8 decoded=HASH
//                          program=1a2b3c camera=4d5e6f ...
#pragma once

#include "core/base/hash.h"
#include "core/model/image.h"

enum { PNG_PARTS_BYTES = 512, PNG_STAMP_BYTES = PNG_PARTS_BYTES + 192 };

// Zeroed if there is none.
typedef struct {
    Hash fingerprint;   // of all that made the film
    long frame, frames; // this frame's index, and the film's frame count

    // The writer fills in these four.
    uint32_t pixels_crc; // of the compressed data; see png_verify
    long channels, bits; // the pixel format that was hashed
    Hash decoded;        // of the pixels, so it survives recompression; unset in version 1 frames

    char parts[PNG_PARTS_BYTES]; // NAME=HASH for each of the fingerprint's parts
} PngStamp;

void png_stamp_to_text(const PngStamp *stamp, char text[PNG_STAMP_BYTES]);

// Returns a zeroed stamp for any other text.
PngStamp png_stamp_from_text(const char *text);

// `decoded` is a sum over the rows, so threads may divide them in any way.
Hash png_stamp_hash_rows(const Image *image, RowSpan rows);

static inline Hash png_stamp_add_hashes(Hash a, Hash b) {
    return (Hash){a.high + b.high, a.low + b.low};
}
