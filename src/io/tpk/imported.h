// The parts of a keyframe file that only an imported run has.
#pragma once

#include "core/base/error.h"
#include "core/model/frame.h"

// The payloads of the chunks VALS and ORIG.
void tpk_encode_value_columns(const Model *model, Bytes *payload);
void tpk_encode_findings(const Model *model, Bytes *payload);
bool tpk_decode_value_columns(const Bytes *payload, Model *model, Error *error);
bool tpk_decode_findings(const Bytes *payload, Model *model, Error *error);

// The content of the block SNAP.
bool tpk_decode_snapshot(const uint8_t *content, size_t size, Frame *frame, Error *error);
