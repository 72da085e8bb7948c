// The chunks that list a run's bodies: BODY, of plain records, and BPAK, of packed groups.
#pragma once

#include "core/base/error.h"
#include "core/model/model.h"

// These append to the payload. The second takes one group: at most TPK_GROUP_BODIES.
void tpk_encode_bodies(const Body *bodies, size_t count, Bytes *payload);
void tpk_pack_bodies(const Body *bodies, size_t count, Bytes *payload);

// These append to the model.
bool tpk_decode_bodies(const Bytes *payload, Model *model, Error *error);
bool tpk_unpack_bodies(const Bytes *payload, Model *model, Error *error);
