// What the kernels need to shade a piece as part of the body that it broke from.
#pragma once

#include "core/model/model.h"
#include "render/base/aligned_array.h"

// Two records. Vectors are in the whole body's axes, which are also the piece's.
typedef struct {
    Float3 centre; // the piece's, in the whole body
    uint32_t whole_id;
    Float3 whole_half;
    int32_t whole_kind;
    Float3 grain; // a unit vector; zero unless it is a splinter
    int32_t first_crack, crack_count;
    float unused[3];
} PieceShading;

// A broken face, which a hit knows by its normal.
typedef struct {
    Float3 normal;
    float unused[5];
} CrackFace;

// A zeroed one is empty.
typedef struct {
    ALIGNED_ARRAY(PieceShading) pieces; // like the model's
    ALIGNED_ARRAY(CrackFace) cracks;
} PieceTable;

void piece_table_build(PieceTable *table, const Scene *scene, const Model *model);
void piece_table_free(PieceTable *table);
