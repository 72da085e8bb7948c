// OpenEXR decoding, through the format's own libraries, which are loaded at first use. FFmpeg 5.1
// misreads DWA files of floats, such as Blender's skies, and shows damaged parts as black.
#pragma once

#include "core/base/error.h"
#include "core/model/assets.h"

// The errors give only the cause.

bool exr_load_libraries(Error *error);

// The picture gets the size of the first part's data window, but no pixels.
bool exr_read_size(const Bytes *content, LinearImage *picture, Error *error);

// Check the size first. On success the caller frees the pixels.
bool exr_decode(const Bytes *content, LinearImage *picture, Error *error);
