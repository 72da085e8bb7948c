// Decoding of textures and environment maps. The content decides the format, never the name.
// Any thread may call these functions. Their errors do not name the file.
#pragma once

#include "core/base/error.h"
#include "core/model/assets.h"
#include "core/model/image.h"

typedef enum {
    IMAGE_UNKNOWN,
    IMAGE_PNG,
    IMAGE_JPEG,
    IMAGE_RADIANCE,
    IMAGE_EXR,
    IMAGE_WEBP,
    IMAGE_TIFF,
    IMAGE_BMP,
    IMAGE_TGA,
} ImageFormat;

// From the first bytes alone.
ImageFormat image_format(const Bytes *content);

// Reads only the header: the image gets its size but no pixels. It fails past MAX_TEXTURE_PIXELS.
bool image_read_size(const Bytes *content, Image *image, Error *error);

// To RGB, or RGBA if the file has alpha, with 16 bits if it has more than 8. Linear formats are
// clipped to white and encoded as sRGB. A photograph's Exif orientation is ignored, as it is by the
// programs that make texture coordinates. The caller frees the pixels, even after a failure.
bool image_decode(const Bytes *content, Image *image, Error *error);

// As a viewer shows it: upright, and composited over white. Integer formats are taken as sRGB.
// On success the caller frees the pixels.
bool image_load_linear(const Bytes *content, LinearImage *picture, Error *error);
