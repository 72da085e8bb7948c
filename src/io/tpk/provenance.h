// Provenance: the SEAL chunk, whose hashes say what made a .tpk file and whether it was edited.
#pragma once

#include "io/tpk/reader.h"
#include "io/tpk/writer.h"

typedef struct {
    Hash program;
    Hash motion; // of all that decided it; zero if it was not simulated
    Hash scene;  // of the stored scene and files
    // Of the chunks' headers before it, checksums included. Editing the file invalidates the
    // record.
    Hash headers;
} TpkProvenance;

// Call it just before tpk_writer_finish. It fills in `headers`.
bool tpk_writer_add_provenance(TpkWriter *writer, TpkProvenance provenance, Error *error);

// The record is zeroed if the file has none, was edited, or was cut short. `frames` follows the
// motion alone, and comes from the chunks' checksums.
bool tpk_read_provenance(const TpkReader *reader, TpkProvenance *provenance, Hash *frames,
                         Error *error);

// Copies all from the first keyframe up to the SEAL chunk.
bool tpk_writer_copy_frames(TpkWriter *writer, const TpkReader *reader, Error *error);
