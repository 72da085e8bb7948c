// PIEC chunks: the pieces of the bodies that have broken since the last keyframe.
#pragma once

#include "io/tpk/format.h"
#include "io/tpk/reader.h"

enum { CHUNK_PIECES = TPK_TAG('P', 'I', 'E', 'C') };

// Appends the model's pieces from that one on.
void tpk_encode_pieces(const Model *model, size_t first, Bytes *payload);

// Adds the file's pieces to a model that has its other bodies. On failure it adds none.
bool tpk_read_pieces(const TpkReader *reader, Model *model, Error *error);
