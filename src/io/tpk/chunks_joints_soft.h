// How joints and soft bodies lie in a .tpk file. docs/keyframes.md specifies it.
#pragma once

#include "io/tpk/format.h"

enum {
    CHUNK_JOINTS = TPK_TAG('J', 'O', 'I', 'N'),
    CHUNK_LATTICE = TPK_TAG('L', 'A', 'T', 'T'),
    BLOCK_FLEX = TPK_TAG('F', 'L', 'E', 'X'),
};

// These replace the payload.
void tpk_encode_joints(const Cast *cast, Bytes *payload);
void tpk_encode_lattice(const Pulp *pulp, Bytes *payload);
void tpk_encode_flex(const Flex *flex, Bytes *payload);

// These two come after the bodies.
bool tpk_decode_joints(const Bytes *payload, Cast *cast, Error *error);
bool tpk_decode_lattice(const Bytes *payload, Cast *cast, Error *error);

bool tpk_decode_flex(const uint8_t *content, size_t size, const Cast *cast, Flex *flex,
                     Error *error);
