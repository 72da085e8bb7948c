// The SEAL chunk, which says what made a .tpk file.
#pragma once

#include "io/tpk/reader.h"
#include "io/tpk/writer.h"

typedef struct {
    Hash program;
    Hash motion; // of all that decided it; zero if it was not simulated
    Hash scene;  // of the stored scene and files
    // Of the chunks' headers before it, checksums included. Editing the file breaks the seal.
    Hash headers;
} TpkSeal;

// Call it just before tpk_writer_finish. It fills in `headers`.
bool tpk_writer_seal(TpkWriter *writer, TpkSeal seal, Error *error);

// The seal is zeroed if the file has none, was edited, or was cut short. `frames` follows the
// motion alone, and comes from the chunks' checksums.
bool tpk_read_seal(const TpkReader *reader, TpkSeal *seal, Hash *frames, Error *error);

// Copies all from the first keyframe up to the seal.
bool tpk_writer_copy_frames(TpkWriter *writer, const TpkReader *reader, Error *error);
