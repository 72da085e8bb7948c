// Frames of one size in a scratch file: all are written, and then read back in order.
//
// Each is stored as a deflated XOR delta from the one before, so static regions take no space.
#pragma once

#include "core/base/memory.h"
#include "core/base/output_file.h"

typedef struct {
    OutputFile file;
    size_t frame_bytes;
    uint64_t offset; // of the next frame to be read
    uint8_t *previous, *delta;
    Bytes compressed;
} FrameSpool;

// Close it even on failure.
bool spool_open(FrameSpool *spool, size_t frame_bytes, Error *error);
void spool_close(FrameSpool *spool);

bool spool_write(FrameSpool *spool, const uint8_t *frame, Error *error);

// Ends the writing.
bool spool_rewind(FrameSpool *spool, Error *error);

// The frame lasts until the next call.
bool spool_read(FrameSpool *spool, const uint8_t **frame, Error *error);
