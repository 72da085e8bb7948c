// The bonds and faces that a trajectory lists, from its reader to its keyframes. Each list waits in
// a scratch file, and one that repeats the list before it is not kept again.
#pragma once

#include "core/base/hash.h"
#include "core/model/connectivity.h"
#include "io/trajectory/row_store.h"

typedef struct {
    uint32_t first_block; // it holds from there until the next list's
    uint32_t rows_needed; // its highest index, plus 1
    uint64_t offset;      // in the scratch file, bytes
    size_t count;         // of bonds or faces
    Hash hash;
} RowList;

enum {
    LIST_CHANGED = 1,
    LIST_REMESHED = 2, // a row need no longer be the vertex that it was
};

// A zeroed RawConnectivity is empty.
typedef struct {
    ARRAY(RowList) lists[CONNECTIVITY_KINDS];
    OutputFile scratch;
    uint64_t scratch_bytes;
    // From import_connectivity_survey.
    Bytes changes[CONNECTIVITY_KINDS]; // by snapshot
    Hash hash;
} RawConnectivity;

// Gives a block, and those after it, `count` bonds or faces: 2 or 3 indices each, which count the
// block's rows from 0. Blocks must come in order, and each be a whole snapshot. Errors name no
// file.
bool connectivity_set(RawConnectivity *connectivity, ConnectivityKind kind, size_t block,
                      const int64_t *indices, size_t count, Error *error);

// Call it for every block, after any connectivity_set, as a list that is kept may not fit a later
// block.
bool connectivity_check(const RawConnectivity *connectivity, size_t rows, Error *error);

// Whether any block has some.
bool connectivity_has(const RawConnectivity *connectivity, ConnectivityKind kind);

// The list that holds for a block, or NULL.
const RowList *connectivity_find(const RawConnectivity *connectivity, ConnectivityKind kind,
                                 size_t block);

// Its indices. NULL gives none.
bool connectivity_load(const RawConnectivity *connectivity, ConnectivityKind kind,
                       const RowList *list, Indices *rows, Error *error);

void connectivity_free(RawConnectivity *connectivity);
