// Texture and environment map decoding: PNG or Radiance .hdr bytes to linear RGB.
#pragma once

#include "core/base/error.h"
#include "core/model/assets.h"

// The content decides the format. A PNG is taken as sRGB, and composited over white.
// On success the caller frees the pixels. The error does not name the file.
bool image_load_linear(const Bytes *content, LinearImage *picture, Error *error);
