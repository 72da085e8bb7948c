// The block of a keyframe that holds what a script recorded.
#pragma once

#include "io/tpk/format.h"

enum { BLOCK_RECORDS = TPK_TAG('R', 'E', 'C', 'S') };

// Appends the block, unless the frame has no records.
void tpk_add_records(Bytes *payload, const Frame *frame);

bool tpk_decode_records(ByteCursor cursor, Frame *frame, Error *error);
