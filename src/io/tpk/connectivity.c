#include "io/tpk/connectivity.h"

#include "io/tpk/chunk_read.h"

#include <inttypes.h>

// A reader that left out the faces would draw quite another picture, so they are required.
bool tpk_writer_add_connectivity(TpkWriter *writer, ConnectivityKind kind, const Indices *ids,
                                 bool is_remeshed, Error *error) {
    size_t size = ids->count * sizeof *ids->items;
    ChunkHeader header = {CHUNK_BONDS, 0, size, .payload_crc = tpk_crc(ids->items, size)};
    if (kind == CONNECTIVITY_FACES) {
        header.tag = CHUNK_FACES;
        header.flags = TPK_REQUIRED | (is_remeshed ? TPK_REMESHED : 0);
    }
    return tpk_write_header(writer, header, error) &&
           (!size || output_file_write(writer->file, ids->items, size, error));
}

void tpk_index_connectivity(TpkReader *reader, const ChunkHeader *header, uint64_t offset) {
    ConnectivityKind kind = header->tag == CHUNK_BONDS ? CONNECTIVITY_BONDS : CONNECTIVITY_FACES;
    ListChunk chunk = {offset, reader->keyframes.count};
    ARRAY_PUSH(reader->lists[kind], chunk);
    if (kind == CONNECTIVITY_FACES && header->flags & TPK_REMESHED)
        ARRAY_PUSH(reader->remeshings, chunk);
}

// How many of them come before that keyframe's own chunk.
static size_t count_up_to(const ListChunks *chunks, size_t keyframe) {
    size_t low = 0, high = chunks->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (chunks->items[middle].first_keyframe <= keyframe)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

KeyframeSpan tpk_continuous_span(const TpkReader *reader, size_t keyframe) {
    const ListChunks *cuts = &reader->remeshings;
    size_t before = count_up_to(cuts, keyframe);
    size_t end =
        before < cuts->count ? cuts->items[before].first_keyframe : reader->keyframes.count;
    return (KeyframeSpan){before ? cuts->items[before - 1].first_keyframe : 0, end - 1};
}

static bool decode(const Bytes *payload, const Model *model, ConnectivityKind kind, Indices *ids) {
    if (payload->count % (connectivity_width(kind) * sizeof *ids->items))
        return false;
    ARRAY_RESIZE(*ids, payload->count / sizeof *ids->items);
    if (payload->count)
        memcpy(ids->items, payload->items, payload->count);
    bool is_valid = true;
    for (size_t i = 0; i < ids->count; i++)
        is_valid &= ids->items[i] < model->bodies.count;
    return is_valid;
}

static bool read_chunk(const TpkReader *reader, const Model *model, ConnectivityKind kind,
                       uint64_t offset, Indices *ids, Error *error) {
    Bytes payload = {0};
    bool ok = tpk_read_payload(reader, offset, &payload, error) &&
              (decode(&payload, model, kind, ids) ||
               FAIL(error, "damaged: the %s at byte %" PRIu64 " are not valid",
                    connectivity_name(kind), offset));
    free(payload.items);
    return ok || FAIL_PREFIXED(error, "%s: ", reader->name);
}

bool tpk_read_connectivity(const TpkReader *reader, const Model *model, ConnectivityKind kind,
                           size_t keyframe, ConnectivityList *list, Error *error) {
    size_t before = count_up_to(&reader->lists[kind], keyframe);
    uint64_t offset = before ? reader->lists[kind].items[before - 1].offset : 0;
    if (list->reader == reader && list->offset == offset)
        return true;
    list->ids.count = 0;
    bool ok = !offset || read_chunk(reader, model, kind, offset, &list->ids, error);
    list->reader = ok ? reader : NULL;
    list->offset = offset;
    return ok;
}

bool tpk_verify_connectivity(const TpkReader *reader, const Model *model, Error *error) {
    Indices ids = {0};
    bool ok = true;
    for (ConnectivityKind kind = 0; kind < CONNECTIVITY_KINDS; kind++)
        for (size_t i = 0; ok && i < reader->lists[kind].count; i++)
            ok = read_chunk(reader, model, kind, reader->lists[kind].items[i].offset, &ids, error);
    free(ids.items);
    return ok;
}
