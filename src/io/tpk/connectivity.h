// The chunks that list an import's bonds and faces. Each holds from the next keyframe until another
// of its kind, so a list that never changes is stored once.
#pragma once

#include "io/tpk/reader.h"
#include "io/tpk/writer.h"

enum {
    CHUNK_BONDS = TPK_TAG('B', 'O', 'N', 'D'),
    CHUNK_FACES = TPK_TAG('F', 'A', 'C', 'E'),
    TPK_REMESHED = 4, // of a FACE chunk: nothing moves on to its keyframe from the one before
};

// A zeroed one is empty; release it with free(list.ids.items).
typedef struct {
    Indices ids; // connectivity_width of them for each bond or face
    const TpkReader *reader;
    uint64_t offset; // of the chunk that they are from
} ConnectivityList;

// Call it before the keyframe from which the list holds is finished.
bool tpk_writer_add_connectivity(TpkWriter *writer, ConnectivityKind kind, const Indices *ids,
                                 bool is_remeshed, Error *error);

// The list that holds at a keyframe. It is not read again if `list` has it already. A body in it
// may be absent from the keyframe.
bool tpk_read_connectivity(const TpkReader *reader, const Model *model, ConnectivityKind kind,
                           size_t keyframe, ConnectivityList *list, Error *error);

// The first and last keyframes of a stretch in which bodies keep their identity.
typedef struct {
    size_t first, last;
} KeyframeSpan;

// The one round a keyframe. It is the whole run unless a surface is remeshed.
KeyframeSpan tpk_continuous_span(const TpkReader *reader, size_t keyframe);

// For the reader: notes a chunk, as it is met.
void tpk_index_connectivity(TpkReader *reader, const ChunkHeader *header, uint64_t offset);

// Reads every list.
bool tpk_verify_connectivity(const TpkReader *reader, const Model *model, Error *error);
