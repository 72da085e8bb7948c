// Still images through libavcodec. Load it first, with ffmpeg_load_codecs. The errors give only the
// cause.
#pragma once

#include "core/model/image.h"
#include "io/image/ffmpeg.h"

// The image gets its size but no pixels.
bool codec_image_read_size(enum AVCodecID codec, const Bytes *content, Image *image, Error *error);

// For the formats that hold integers.
bool codec_image_decode(enum AVCodecID codec, const Bytes *content, Image *image, Error *error);
