// Radiance .hdr pictures, which keep a shared exponent for each pixel.
#pragma once

#include "core/base/error.h"
#include "core/model/assets.h"

bool hdr_has_signature(const Bytes *content);

// On success the caller frees the pixels. The error gives only the cause.
bool hdr_decode(const Bytes *content, Picture *picture, Error *error);
