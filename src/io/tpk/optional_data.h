// Parts of a .tpk file that only bonds need, and that are therefore decoded on demand: contact
// forces, and the step of each imported snapshot.
#pragma once

#include "core/model/contact_force.h"
#include "io/tpk/reader.h"
#include "io/tpk/writer.h"

enum {
    BLOCK_CONTACTS = TPK_TAG('C', 'T', 'C', 'T'),
    CHUNK_STEPS = TPK_TAG('S', 'T', 'E', 'P'),
};

typedef ARRAY(double) Steps;

// Appends the frame's block of contact forces, even if it has none.
void tpk_add_contact_forces(Bytes *payload, const Frame *frame);

// Replaces `forces`. `is_recorded` is false if the keyframe has no such block.
bool tpk_read_contact_forces(const TpkReader *reader, const Model *model, size_t keyframe,
                             Bytes *scratch, ContactForces *forces, bool *is_recorded,
                             Error *error);

// After the last keyframe, with one step for each.
bool tpk_writer_add_steps(TpkWriter *writer, const Steps *steps, Error *error);

// It leaves `steps` empty if the file has none.
bool tpk_read_steps(const TpkReader *reader, Steps *steps, Error *error);
