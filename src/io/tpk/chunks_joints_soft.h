// Serialisation of joints and soft bodies in a .tpk file.
#pragma once

#include "io/tpk/format.h"

enum {
    CHUNK_JOINTS = TPK_TAG('J', 'O', 'I', 'N'),
    CHUNK_TET_MESH = TPK_TAG('L', 'A', 'T', 'T'),
    BLOCK_JOINT_SOFT = TPK_TAG('F', 'L', 'E', 'X'),
    BLOCK_WORK = TPK_TAG('W', 'O', 'R', 'K'),
};

// These replace the payload.
void tpk_encode_joints(const Model *model, Bytes *payload);
void tpk_encode_tet_mesh(const SoftBodyDesc *soft_desc, Bytes *payload);
void tpk_encode_joint_soft(const JointSoftState *joint_soft, Bytes *payload);
// Empty if there is no work, and no motor gives any effort.
void tpk_encode_work(const JointSoftState *joint_soft, Bytes *payload);

// These two come after the bodies.
bool tpk_decode_joints(const Bytes *payload, Model *model, Error *error);
bool tpk_decode_tet_mesh(const Bytes *payload, Model *model, Error *error);

bool tpk_decode_joint_soft(const uint8_t *content, size_t size, const Model *model,
                           JointSoftState *joint_soft, Error *error);

// It comes after the joints' states.
bool tpk_decode_work(const uint8_t *content, size_t size, JointSoftState *joint_soft, Error *error);
