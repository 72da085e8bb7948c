// Reads a .tpk file. Opening it reads only the chunks' headers; keyframes are read on demand.
#pragma once

#include "core/base/output_file.h"
#include "core/model/assets.h"
#include "core/model/connectivity.h"
#include "io/tpk/state_groups.h"

typedef struct {
    uint64_t offset; // of the chunk's header
    double time;
} ChunkLocation;

// Of bonds or faces; see connectivity.h.
typedef struct {
    uint64_t offset;
    size_t first_keyframe;
} ListChunk;

typedef ARRAY(ListChunk) ListChunks;

typedef struct {
    int descriptor;
    char *name;
    uint32_t planned_keyframes;
    bool has_packed_bodies;
    bool complete; // false if the file was cut short
    ARRAY(ChunkLocation)
    keyframes, file_chunks, body_chunks, tet_mesh_chunks, piece_chunks, skipped_chunks;
    ChunkLocation scene_chunk, joints_chunk, values_chunk, findings_chunk;
    ListChunks lists[CONNECTIVITY_KINDS], remeshings;
    // Only while the file is being written: returns once the keyframe is there, or never will be.
    // In the second case, `complete` is then valid.
    bool (*wait)(const void *context, size_t keyframe);
    const void *wait_context;
} TpkReader;

bool tpk_has_signature(int descriptor);

// Takes over the descriptor. There is at least one keyframe. `name` is for messages. On success
// the caller closes the reader.
bool tpk_reader_open(TpkReader *reader, int descriptor, const char *name, Error *error);

// For a file that this process has written and flushed. Another may replace it by name.
bool tpk_reader_open_output(TpkReader *reader, const OutputFile *file, Error *error);

// Harmless on a zeroed reader.
void tpk_reader_close(TpkReader *reader);

bool tpk_read_scene(const TpkReader *reader, Bytes *scene_text, Error *error);
bool tpk_read_model(const TpkReader *reader, Model *model, Error *error);

// Appends each stored file's name and content, with no picture.
bool tpk_read_files(const TpkReader *reader, Assets *assets, Error *error);

// Several threads may read at once, each with its own `scratch` and `frame`.
bool tpk_read_frame(const TpkReader *reader, const Model *model, size_t keyframe, Bytes *scratch,
                    Frame *frame, Error *error);

// The two halves of that, for a keyframe that is too large to hold decoded. The first gives all but
// the states and values; the second appends those of one group.
bool tpk_read_index(const TpkReader *reader, const Model *model, size_t keyframe, Bytes *payload,
                    StateIndex *index, Frame *frame, Error *error);
bool tpk_read_group(const TpkReader *reader, const Model *model, size_t keyframe,
                    const StateIndex *index, size_t group, Frame *frame, Error *error);

// Reads every keyframe and file, and checks the chunks that this version skips.
bool tpk_verify(const TpkReader *reader, const Model *model, Error *error);
