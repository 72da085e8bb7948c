#include "render/scene/piece_table.h"

#include "core/geom/shape_data.h"
#include "core/model/piece.h"

void piece_table_build(PieceTable *table, const Scene *scene, const Model *model) {
    size_t faces = 0;
    for (size_t i = 0; i < model->pieces.count; i++)
        faces += model->pieces.items[i].shape_data->hull->face_count;
    if (!faces)
        return;
    ALIGNED_RESIZE(table->pieces, model->pieces.count);
    ALIGNED_RESIZE(table->cracks, faces);
    int32_t cracks = 0;
    for (size_t i = 0; i < model->pieces.count; i++) {
        const Piece *piece = &model->pieces.items[i];
        const Hull *hull = piece->shape_data->hull;
        Shape whole = piece_whole_shape(model, piece);
        const Body *body = &model->bodies.items[model->first_piece + i];
        bool has_grain = body_material(body, scene)->cleavage == CLEAVAGE_SPLINTERS;
        int32_t first = cracks;
        for (uint32_t face = 0; face < hull->face_count; face++)
            if (piece_face_is_broken(model, piece, face))
                table->cracks.items[cracks++] = (CrackFace){float3_from(hull->faces[face].normal)};
        table->pieces.items[i] = (PieceShading){
            float3_from(piece->shape_data->centre),
            piece->parent,
            float3_from(whole.half),
            (int32_t)whole.kind,
            float3_from(has_grain ? shape_grain(whole) : vec3_splat(0)),
            first,
            cracks - first,
        };
    }
}

void piece_table_free(PieceTable *table) {
    free(table->pieces.storage.items);
    free(table->cracks.storage.items);
    *table = (PieceTable){0};
}
