// Writes and verifies the SEAL chunk.
#include "io/tpk/provenance.h"

#include "core/base/file_read.h"
#include "io/tpk/format.h"

_Static_assert(sizeof(TpkProvenance) == 64, "this size is part of the file format");

bool tpk_writer_add_provenance(TpkWriter *writer, TpkProvenance provenance, Error *error) {
    provenance.headers = writer->headers;
    ChunkHeader header = {CHUNK_PROVENANCE, .size = sizeof provenance,
                          .payload_crc = tpk_crc(&provenance, sizeof provenance)};
    return tpk_write_header(writer, header, error) &&
           output_file_write(writer->file, &provenance, sizeof provenance, error);
}

static bool read_at(const TpkReader *reader, uint64_t offset, void *data, size_t size,
                    Error *error) {
    return file_read_at(reader->descriptor, offset, data, size, error) ||
           FAIL_PREFIXED(error, "%s: ", reader->name);
}

static bool ends_run(const ChunkHeader *header) {
    return header->tag == CHUNK_PROVENANCE || header->tag == CHUNK_END;
}

// These hold colours, cameras and the like.
static bool depends_on_look(const ChunkHeader *header) {
    return header->tag == CHUNK_SCENE || header->tag == CHUNK_FILE || header->tag == CHUNK_BODIES ||
           header->tag == CHUNK_PACKED_BODIES;
}

static bool read_provenance(const TpkReader *reader, const ChunkHeader *header, uint64_t payload,
                            Hash headers, TpkProvenance *provenance, Error *error) {
    TpkProvenance found;
    ChunkHeader next;
    if (header->tag != CHUNK_PROVENANCE || header->size != sizeof found)
        return true;
    if (!read_at(reader, payload, &found, sizeof found, error) ||
        !read_at(reader, payload + sizeof found, &next, sizeof next, error))
        return false;
    if (header->payload_crc == tpk_crc(&found, sizeof found) &&
        hash_equal(found.headers, headers) && next.tag == CHUNK_END)
        *provenance = found;
    return true;
}

bool tpk_read_provenance(const TpkReader *reader, TpkProvenance *provenance, Hash *frames,
                         Error *error) {
    *provenance = (TpkProvenance){0};
    *frames = (Hash){0};
    Hash headers = {0};
    uint64_t last = reader->keyframes.items[reader->keyframes.count - 1].offset;
    for (uint64_t offset = TPK_SIGNATURE_BYTES; reader->complete || offset <= last;) {
        ChunkHeader header;
        if (!read_at(reader, offset, &header, sizeof header, error))
            return false;
        if (offset > last && ends_run(&header))
            return read_provenance(reader, &header, offset + sizeof header, headers, provenance,
                                   error);
        headers = tpk_hash_header(headers, &header);
        if (!depends_on_look(&header))
            *frames = tpk_hash_header(*frames, &header);
        offset += sizeof header + header.size;
    }
    return true;
}

static bool copy_payload(TpkWriter *writer, const TpkReader *reader, uint64_t offset, uint64_t end,
                         Error *error) {
    enum { BLOCK_BYTES = 1 << 18 };
    ARRAY_RESERVE(writer->payload, BLOCK_BYTES);
    for (; offset < end; offset += BLOCK_BYTES) {
        size_t size = end - offset < BLOCK_BYTES ? end - offset : BLOCK_BYTES;
        if (!read_at(reader, offset, writer->payload.items, size, error) ||
            !output_file_write(writer->file, writer->payload.items, size, error))
            return false;
    }
    return true;
}

// The first keyframe's bonds and faces come before it.
static uint64_t start_of_frames(const TpkReader *reader) {
    uint64_t start = reader->keyframes.items[0].offset;
    for (ConnectivityKind kind = 0; kind < CONNECTIVITY_KINDS; kind++)
        if (reader->lists[kind].count && reader->lists[kind].items[0].offset < start)
            start = reader->lists[kind].items[0].offset;
    return start;
}

bool tpk_writer_copy_frames(TpkWriter *writer, const TpkReader *reader, Error *error) {
    for (uint64_t offset = start_of_frames(reader);;) {
        ChunkHeader header;
        if (!read_at(reader, offset, &header, sizeof header, error))
            return false;
        if (ends_run(&header))
            return true;
        offset += sizeof header;
        if (!tpk_write_header(writer, header, error) ||
            !copy_payload(writer, reader, offset, offset + header.size, error))
            return false;
        offset += header.size;
        writer->keyframes += header.tag == CHUNK_FRAME;
    }
}
