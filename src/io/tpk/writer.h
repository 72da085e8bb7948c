// Writes a .tpk file, one keyframe at a time.
#pragma once

#include "core/base/output_file.h"
#include "core/model/assets.h"
#include "core/model/frame.h"
#include "io/tpk/format.h"

// It borrows the file and the model. Release it with tpk_writer_free.
typedef struct {
    OutputFile *file;
    const Model *model;
    uint32_t keyframes;
    bool packs;
    size_t pieces; // of the model, that have been written
    Bytes payload;
    uint64_t states; // of the next keyframe, that are in the payload already
    Hash headers;    // of the chunks so far
} TpkWriter;

// `scene_text` is the scene as JSON. With the contents of its assets, it lets the file be rendered
// on its own.
bool tpk_writer_begin(TpkWriter *writer, OutputFile *file, const Scene *scene,
                      const Bytes *scene_text, const Assets *assets, const Model *model,
                      Error *error);
// Adds some of the next keyframe's states and values ahead of the rest, so that it need not be held
// whole. Their count is a multiple of TPK_GROUP_BODIES.
void tpk_writer_add_states(TpkWriter *writer, const Frame *part);
bool tpk_writer_add(TpkWriter *writer, const Frame *frame, Error *error);
bool tpk_writer_finish(TpkWriter *writer, Error *error);
void tpk_writer_free(TpkWriter *writer);

// It fills in the header's own checksum. The payload must follow.
bool tpk_write_header(TpkWriter *writer, ChunkHeader header, Error *error);
