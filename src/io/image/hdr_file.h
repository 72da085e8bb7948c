// Radiance .hdr (RGBE) decoding. stb_image refuses +Y images, ignores EXPOSURE and misreads the old
// run-length encoding, and FFmpeg 5.1 has no decoder.
#pragma once

#include "core/base/error.h"
#include "core/model/assets.h"

// Far beyond the sun, and low enough that sums of pixels stay within the range of floats.
#define MAX_RADIANCE 1e15

bool hdr_has_signature(const Bytes *content);

// The picture gets its size but no pixels.
bool hdr_read_size(const Bytes *content, LinearImage *picture, Error *error);

// On success the caller frees the pixels. The error gives only the cause.
bool hdr_decode(const Bytes *content, LinearImage *picture, Error *error);
