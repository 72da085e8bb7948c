// A picture file's bytes to linear light.
#pragma once

#include "core/base/error.h"
#include "core/model/assets.h"

// Tells a PNG from a Radiance picture by its content. A PNG is taken as sRGB, and laid over white.
// On success the caller frees the pixels. The error does not name the file.
bool picture_decode(const Bytes *content, Picture *picture, Error *error);
