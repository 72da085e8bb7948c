// Deserialisation of chunk payloads. A checksum finds accidents; these checks make any bytes safe.
#pragma once

#include "core/base/error.h"
#include "core/model/assets.h"
#include "io/tpk/state_groups.h"

// Appends to the assets. On success they take over the payload's memory, and it is left empty.
bool tpk_decode_file(Bytes *payload, Assets *assets, Error *error);

// `frame->time` must be set already. The states and values are only indexed.
bool tpk_decode_frame(const Bytes *payload, const Model *model, StateIndex *index, Frame *frame,
                      Error *error);

// Fails with a message about a required chunk or block that this version does not know.
bool tpk_fail_unknown(uint32_t tag, Error *error);
