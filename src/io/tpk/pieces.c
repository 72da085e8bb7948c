#include "io/tpk/pieces.h"

#include "core/model/input_limits.h"
#include "core/model/piece.h"
#include "io/tpk/chunk_read.h"

// Its points follow it.
typedef struct {
    uint32_t parent, point_count;
    double time, mass;
    Vec3 whole_half;
} PieceRecord;

_Static_assert(sizeof(PieceRecord) == 48, "this size is part of the file format");

void tpk_encode_pieces(const Model *model, size_t first, Bytes *payload) {
    for (size_t i = first; i < model->pieces.count; i++) {
        const Piece *piece = &model->pieces.items[i];
        PieceRecord record = {piece->parent, piece->point_count, piece->time,
                              model->bodies.items[model->first_piece + i].mass, piece->whole_half};
        bytes_append(payload, &record, sizeof record);
        bytes_append(payload, piece->points, piece->point_count * sizeof(Vec3));
    }
}

static bool is_valid_record(const PieceRecord *record, const Model *model) {
    if (record->parent >= model_whole_count(model) || model->pieces.count == MAX_RUN_PIECES)
        return false;
    const Body *whole = &model->bodies.items[record->parent];
    return shape_can_break(whole->shape.kind) && !whole->soft && record->time >= 0 &&
           record->time < 1e100 && record->mass > 0 && record->mass < 1e100 &&
           vec3_min_component(record->whole_half) > 0 &&
           vec3_max_component(record->whole_half) < 1e100 &&
           tpk_is_valid_vector(record->whole_half);
}

static bool decode_piece(ByteCursor *cursor, Model *model, Bytes *scratch) {
    PieceRecord record;
    if (!cursor_copy(cursor, &record, sizeof record) || !is_valid_record(&record, model))
        return false;
    size_t size = record.point_count * sizeof(Vec3);
    const uint8_t *content = cursor_take(cursor, size);
    if (!content || !size)
        return false;
    const Vec3 *points = memcpy(bytes_reserve_aligned(scratch, size), content, size);
    for (uint32_t i = 0; i < record.point_count; i++)
        if (!tpk_is_valid_vector(points[i]) ||
            vec3_max_component(vec3_div(vec3_abs(points[i]), record.whole_half)) > 1.01)
            return false;
    return model_add_piece(model,
                           (Piece){.parent = record.parent,
                                   .point_count = record.point_count,
                                   .time = record.time,
                                   .whole_half = record.whole_half,
                                   .points = points},
                           record.mass);
}

bool tpk_read_pieces(const TpkReader *reader, Model *model, Error *error) {
    Bytes payload = {0}, scratch = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < reader->piece_chunks.count; i++) {
        ok = tpk_read_payload(reader, reader->piece_chunks.items[i].offset, &payload, error);
        for (ByteCursor cursor = {payload.items, payload.count}; ok && cursor.left;)
            ok = decode_piece(&cursor, model, &scratch) ||
                 FAIL(error, "damaged: piece %zu is not valid", model->pieces.count);
    }
    free(payload.items);
    free(scratch.items);
    if (!ok)
        model_drop_pieces(model);
    return ok || FAIL_PREFIXED(error, "%s: ", reader->name);
}
