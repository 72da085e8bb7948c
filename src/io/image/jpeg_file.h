// JPEG decoding and encoding, through libjpeg-turbo, which is loaded at first use. Its integer
// transform and colour conversion give the same pixels on every processor.
#pragma once

#include "core/base/error.h"
#include "core/model/image.h"

// The errors give only the cause.

bool jpeg_load_library(Error *error);

// The image gets its size but no pixels.
bool jpeg_read_size(const Bytes *content, Image *image, Error *error);

// To 8-bit RGB, in the order stored.
bool jpeg_decode(const Bytes *content, Image *image, Error *error);

// Makes `content` a file of an 8-bit RGB image. The quality is libjpeg's, from 1 to 100.
bool jpeg_encode(const Image *image, int quality, Bytes *content, Error *error);

// The Exif orientation, from 1 to 8. It is 1, upright, if the file gives none.
int jpeg_orientation(const Bytes *content);
