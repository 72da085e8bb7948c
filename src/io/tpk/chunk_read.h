// Reads single chunks of an open .tpk file, with their checksums verified.
#pragma once

#include "io/tpk/format.h"
#include "io/tpk/reader.h"

// These two leave the file's name out of their messages.
bool tpk_read_header(const TpkReader *reader, uint64_t offset, ChunkHeader *header, Error *error);
bool tpk_read_payload(const TpkReader *reader, uint64_t offset, Bytes *payload, Error *error);

// It waits for one that is still to be simulated.
bool tpk_read_keyframe_payload(const TpkReader *reader, size_t keyframe, Bytes *payload,
                               Error *error);

// One of those that opening the file skipped. The payload is empty if there is none.
bool tpk_read_optional_chunk(const TpkReader *reader, uint32_t tag, Bytes *payload, Error *error);
