// A frame's PNG file, read whole and checked, but not decoded.
#pragma once

#include "io/image/png_file.h"

// For estimating how many fit in memory at once.
enum { TYPICAL_FRAME_FILE_BYTES = 8 << 20 };

// A zeroed one is ready, and may be reused.
typedef struct {
    Bytes content;
    int width, height;
    PngMetadata metadata;
    bool is_untouched; // it is topple's, and its pixels were not even recompressed
} FrameFile;

// Fails if it is damaged.
bool frame_file_load(FrameFile *file, const char *path, Error *error);

// Whether it has the pixels that topple wrote. It is decoded only if it was touched.
bool frame_file_is_intact(const FrameFile *file);

void frame_file_free(FrameFile *file);
