#include "io/tpk/chunk_read.h"

#include "core/base/file_read.h"

#include <inttypes.h>

bool tpk_read_header(const TpkReader *reader, uint64_t offset, ChunkHeader *header, Error *error) {
    if (!file_read_at(reader->descriptor, offset, header, sizeof *header, error))
        return false;
    return header->header_crc == tpk_crc(header, offsetof(ChunkHeader, header_crc)) ||
           FAIL(error, "damaged: the chunk header at byte %" PRIu64 " fails its checksum", offset);
}

bool tpk_read_payload(const TpkReader *reader, uint64_t offset, Bytes *payload, Error *error) {
    ChunkHeader header;
    if (!tpk_read_header(reader, offset, &header, error))
        return false;
    ARRAY_RESIZE(*payload, header.size);
    if (!file_read_at(reader->descriptor, offset + sizeof header, payload->items, header.size,
                      error))
        return false;
    return header.payload_crc == tpk_crc(payload->items, payload->count) ||
           FAIL(error, "damaged: the chunk at byte %" PRIu64 " fails its checksum", offset);
}

bool tpk_read_keyframe_payload(const TpkReader *reader, size_t keyframe, Bytes *payload,
                               Error *error) {
    if (reader->wait && !reader->wait(reader->wait_context, keyframe))
        return FAIL(error, "%s: the simulation stopped before keyframe %zu", reader->name,
                    keyframe);
    return tpk_read_payload(reader, reader->keyframes.items[keyframe].offset, payload, error) ||
           FAIL_PREFIXED(error, "%s: keyframe %zu: ", reader->name, keyframe);
}

bool tpk_read_optional_chunk(const TpkReader *reader, uint32_t tag, Bytes *payload, Error *error) {
    payload->count = 0;
    for (size_t i = 0; i < reader->skipped_chunks.count; i++) {
        uint64_t offset = reader->skipped_chunks.items[i].offset;
        ChunkHeader header;
        if (!tpk_read_header(reader, offset, &header, error) ||
            (header.tag == tag && !tpk_read_payload(reader, offset, payload, error)))
            return FAIL_PREFIXED(error, "%s: ", reader->name);
    }
    return true;
}
