// Indexes a .tpk file's chunks, and reads its model and keyframes.
#include "io/tpk/reader.h"

#include "core/base/text.h"
#include "core/model/input_limits.h"
#include "io/tpk/body_chunks.h"
#include "io/tpk/chunk_read.h"
#include "io/tpk/chunks_joints_soft.h"
#include "io/tpk/connectivity.h"
#include "io/tpk/decode.h"
#include "io/tpk/format.h"
#include "io/tpk/imported.h"
#include "io/tpk/pieces.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// Copies the start of a chunk's payload. A later version may have added more after it.
static bool read_record(const TpkReader *reader, uint64_t offset, void *record, size_t size,
                        Error *error) {
    Bytes payload = {0};
    bool ok = tpk_read_payload(reader, offset, &payload, error) &&
              (payload.count >= size ||
               FAIL(error, "damaged: the chunk at byte %" PRIu64 " is too short", offset));
    if (ok)
        memcpy(record, payload.items, size);
    free(payload.items);
    return ok;
}

static bool index_head(TpkReader *reader, uint64_t offset, Error *error) {
    HeadRecord head;
    if (!read_record(reader, offset, &head, sizeof head, error))
        return false;
    reader->planned_keyframes = head.planned_keyframes;
    return (head.version >= TPK_PLAIN_VERSION && head.version <= TPK_VERSION) ||
           FAIL(error, "format version %u needs a newer topple; this one reads up to version %d",
                head.version, TPK_VERSION);
}

static bool index_end(TpkReader *reader, uint64_t offset, Error *error) {
    uint32_t keyframes;
    if (!read_record(reader, offset, &keyframes, sizeof keyframes, error))
        return false;
    reader->complete = true;
    return keyframes == reader->keyframes.count ||
           FAIL(error, "damaged: it should have %u keyframes, but has %zu", keyframes,
                reader->keyframes.count);
}

static bool index_keyframe(TpkReader *reader, ChunkLocation location, Error *error) {
    size_t count = reader->keyframes.count;
    if (count > MAX_FRAMES || !(fabs(location.time) < 1e100) ||
        (count && location.time <= reader->keyframes.items[count - 1].time))
        return FAIL(error, "damaged: the time of keyframe %zu is not valid", count);
    ARRAY_PUSH(reader->keyframes, location);
    return true;
}

static bool index_bodies(TpkReader *reader, ChunkLocation location, bool are_packed, Error *error) {
    if (reader->body_chunks.count && reader->has_packed_bodies != are_packed)
        return FAIL(error, "damaged: only some of its bodies are packed");
    reader->has_packed_bodies = are_packed;
    ARRAY_PUSH(reader->body_chunks, location);
    return true;
}

static bool index_chunk(TpkReader *reader, const ChunkHeader *header, uint64_t offset,
                        Error *error) {
    ChunkLocation location = {offset, header->time};
    if ((header->tag == CHUNK_HEAD) != (offset == TPK_SIGNATURE_BYTES))
        return FAIL(error, "damaged: it must have one HEAD chunk, at its start");
    switch (header->tag) {
    case CHUNK_HEAD:
        return index_head(reader, offset, error);
    case CHUNK_FRAME:
        return index_keyframe(reader, location, error);
    case CHUNK_END:
        return index_end(reader, offset, error);
    case CHUNK_SCENE:
        reader->scene_chunk = location;
        return true;
    case CHUNK_JOINTS:
        reader->joints_chunk = location;
        return true;
    case CHUNK_TET_MESH:
        ARRAY_PUSH(reader->tet_mesh_chunks, location);
        return true;
    case CHUNK_PIECES:
        ARRAY_PUSH(reader->piece_chunks, location);
        return true;
    case CHUNK_VALUES:
        reader->values_chunk = location;
        return true;
    case CHUNK_FINDINGS:
        reader->findings_chunk = location;
        return true;
    case CHUNK_FILE:
        ARRAY_PUSH(reader->file_chunks, location);
        return true;
    case CHUNK_BONDS:
    case CHUNK_FACES:
        tpk_index_connectivity(reader, header, offset);
        return true;
    case CHUNK_BODIES:
    case CHUNK_PACKED_BODIES:
        return index_bodies(reader, location, header->tag == CHUNK_PACKED_BODIES, error);
    default:
        ARRAY_PUSH(reader->skipped_chunks, location);
        return !(header->flags & TPK_REQUIRED) || tpk_fail_unknown(header->tag, error);
    }
}

static bool scan_chunks(TpkReader *reader, Error *error) {
    struct stat status;
    if (fstat(reader->descriptor, &status) != 0)
        return FAIL(error, "cannot read: %s", strerror(errno));
    if (!tpk_has_signature(reader->descriptor))
        return FAIL(error, "%s",
                    status.st_size ? "not a keyframe file, or damaged: its signature is wrong"
                                   : "the file is empty");
    uint64_t size = (uint64_t)status.st_size, offset = TPK_SIGNATURE_BYTES;
    while (!reader->complete && offset + sizeof(ChunkHeader) <= size) {
        ChunkHeader header;
        if (!tpk_read_header(reader, offset, &header, error))
            return false;
        if (header.size > size - offset - sizeof header)
            break;
        if (!index_chunk(reader, &header, offset, error))
            return false;
        offset += sizeof header + header.size;
    }
    if (reader->complete && offset != size)
        return FAIL(error, "damaged: there is more after its end, from byte %" PRIu64, offset);
    if (!reader->keyframes.count)
        return FAIL(error, "cut short before its first keyframe");
    return reader->scene_chunk.offset || FAIL(error, "damaged: it has no scene");
}

bool tpk_has_signature(int descriptor) {
    char start[TPK_SIGNATURE_BYTES];
    return pread(descriptor, start, sizeof start, 0) == sizeof start &&
           memcmp(start, TPK_SIGNATURE, sizeof start) == 0;
}

bool tpk_reader_open(TpkReader *reader, int descriptor, const char *name, Error *error) {
    *reader = (TpkReader){.descriptor = descriptor, .name = text_format("%s", name)};
    if (scan_chunks(reader, error))
        return true;
    tpk_reader_close(reader);
    return FAIL_PREFIXED(error, "%s: ", name);
}

bool tpk_reader_open_output(TpkReader *reader, const OutputFile *file, Error *error) {
    int descriptor = dup(fileno(file->stream));
    if (descriptor < 0)
        return FAIL(error, "%s: cannot read back: %s", file->name, strerror(errno));
    return tpk_reader_open(reader, descriptor, file->name, error);
}

void tpk_reader_close(TpkReader *reader) {
    if (reader->name)
        close(reader->descriptor);
    free(reader->name);
    free(reader->keyframes.items);
    free(reader->file_chunks.items);
    free(reader->body_chunks.items);
    free(reader->tet_mesh_chunks.items);
    free(reader->piece_chunks.items);
    free(reader->skipped_chunks.items);
    free(reader->lists[CONNECTIVITY_BONDS].items);
    free(reader->lists[CONNECTIVITY_FACES].items);
    free(reader->remeshings.items);
    *reader = (TpkReader){0};
}

bool tpk_read_scene(const TpkReader *reader, Bytes *scene_text, Error *error) {
    return tpk_read_payload(reader, reader->scene_chunk.offset, scene_text, error) ||
           FAIL_PREFIXED(error, "%s: ", reader->name);
}

bool tpk_read_model(const TpkReader *reader, Model *model, Error *error) {
    Bytes payload = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < reader->body_chunks.count; i++)
        ok = tpk_read_payload(reader, reader->body_chunks.items[i].offset, &payload, error) &&
             (reader->has_packed_bodies ? tpk_unpack_bodies : tpk_decode_bodies)(&payload, model,
                                                                                 error);
    if (ok && reader->joints_chunk.offset)
        ok = tpk_read_payload(reader, reader->joints_chunk.offset, &payload, error) &&
             tpk_decode_joints(&payload, model, error);
    for (size_t i = 0; ok && i < reader->tet_mesh_chunks.count; i++)
        ok = tpk_read_payload(reader, reader->tet_mesh_chunks.items[i].offset, &payload, error) &&
             tpk_decode_tet_mesh(&payload, model, error);
    if (ok && reader->values_chunk.offset)
        ok = tpk_read_payload(reader, reader->values_chunk.offset, &payload, error) &&
             tpk_decode_value_columns(&payload, model, error);
    if (ok && reader->findings_chunk.offset)
        ok = tpk_read_payload(reader, reader->findings_chunk.offset, &payload, error) &&
             tpk_decode_findings(&payload, model, error);
    model->has_stored_bonds = reader->lists[CONNECTIVITY_BONDS].count;
    model->has_faces = reader->lists[CONNECTIVITY_FACES].count;
    free(payload.items);
    return ok ? tpk_read_pieces(reader, model, error) : FAIL_PREFIXED(error, "%s: ", reader->name);
}

bool tpk_read_files(const TpkReader *reader, Assets *assets, Error *error) {
    bool ok = true;
    for (size_t i = 0; ok && i < reader->file_chunks.count; i++) {
        Bytes payload = {0};
        ok = tpk_read_payload(reader, reader->file_chunks.items[i].offset, &payload, error) &&
             tpk_decode_file(&payload, assets, error);
        free(payload.items);
    }
    return ok || FAIL_PREFIXED(error, "%s: ", reader->name);
}

static bool fail_in_keyframe(const TpkReader *reader, size_t keyframe, Error *error) {
    return FAIL_PREFIXED(error, "%s: keyframe %zu: ", reader->name, keyframe);
}

bool tpk_read_index(const TpkReader *reader, const Model *model, size_t keyframe, Bytes *payload,
                    StateIndex *index, Frame *frame, Error *error) {
    if (!tpk_read_keyframe_payload(reader, keyframe, payload, error))
        return false;
    frame->time = reader->keyframes.items[keyframe].time;
    return tpk_decode_frame(payload, model, index, frame, error) ||
           fail_in_keyframe(reader, keyframe, error);
}

bool tpk_read_group(const TpkReader *reader, const Model *model, size_t keyframe,
                    const StateIndex *index, size_t group, Frame *frame, Error *error) {
    return tpk_decode_states(index, group, model, frame, error) ||
           fail_in_keyframe(reader, keyframe, error);
}

// If it is only to be checked, each group replaces the one before.
static bool read_groups(const TpkReader *reader, const Model *model, size_t keyframe,
                        Bytes *scratch, bool keeps, Frame *frame, Error *error) {
    StateIndex index = {0};
    bool ok = tpk_read_index(reader, model, keyframe, scratch, &index, frame, error);
    if (ok && keeps)
        ARRAY_RESERVE(frame->states, index.count + 1); // a floor may follow
    for (size_t group = 0; ok && group < index.groups.count; group++) {
        if (!keeps)
            frame->states.count = frame->values.count = 0;
        ok = tpk_read_group(reader, model, keyframe, &index, group, frame, error);
    }
    free(index.groups.items);
    return ok;
}

bool tpk_read_frame(const TpkReader *reader, const Model *model, size_t keyframe, Bytes *scratch,
                    Frame *frame, Error *error) {
    return read_groups(reader, model, keyframe, scratch, true, frame, error);
}

bool tpk_verify(const TpkReader *reader, const Model *model, Error *error) {
    Bytes scratch = {0};
    Frame frame = {0};
    Assets files = {0};
    bool ok =
        tpk_read_files(reader, &files, error) && tpk_verify_connectivity(reader, model, error);
    assets_free(&files);
    for (size_t i = 0; ok && i < reader->keyframes.count; i++)
        ok = read_groups(reader, model, i, &scratch, false, &frame, error);
    for (size_t i = 0; ok && i < reader->skipped_chunks.count; i++)
        ok = tpk_read_payload(reader, reader->skipped_chunks.items[i].offset, &scratch, error) ||
             FAIL_PREFIXED(error, "%s: ", reader->name);
    free(scratch.items);
    frame_free(&frame);
    return ok;
}
