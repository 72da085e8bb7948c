// A frame's provenance stamp: the PNG text chunk that says what made it, and with which pixels.
//
//     topple:fingerprint   HASH frame=12/241 pixels=CRC channels=3 bits=8 decoded=HASH
//                          program=1a2b3c camera=4d5e6f ...
//
// In a film with shots, `shot=HASH:3/60` follows `decoded`, and then `over=HASH` in a dissolve.
#pragma once

#include "core/base/hash.h"
#include "core/model/image.h"

enum { PNG_PARTS_BYTES = 512, PNG_STAMP_BYTES = PNG_PARTS_BYTES + 320 };

// With the film's fingerprint, it decides a frame's pixels, wherever in the film that stands.
typedef struct {
    Hash hash;          // of the shot
    long frame, frames; // within it
    Hash outgoing;      // of what shows through in a dissolve, and by how much
} ShotStamp;

static inline Hash shot_stamp_hash(const ShotStamp *shot) { return hash_bytes(shot, sizeof *shot); }

// Zeroed if there is none.
typedef struct {
    Hash fingerprint; // of all that made the film, but for its shots
    // This frame's index, and the film's frame count. A frame of a shot outlasts changes in that
    // count, so it has 0.
    long frame, frames;

    // The writer fills in these four.
    uint32_t pixels_crc; // of the compressed data; see png_verify
    long channels, bits; // the pixel format that was hashed
    Hash decoded;        // of the pixels, so it survives recompression; unset in version 1 frames

    char parts[PNG_PARTS_BYTES]; // NAME=HASH for each of the fingerprint's parts
    ShotStamp shot;              // zeroed in a film with no shots
} PngStamp;

void png_stamp_to_text(const PngStamp *stamp, char text[PNG_STAMP_BYTES]);

// Returns a zeroed stamp for any other text.
PngStamp png_stamp_from_text(const char *text);

// `decoded` is a sum over the rows, so threads may divide them in any way.
Hash png_stamp_hash_rows(const Image *image, RowSpan rows);

static inline Hash png_stamp_add_hashes(Hash a, Hash b) {
    return (Hash){a.high + b.high, a.low + b.low};
}
