// Two-pass GIF encoding: frames are spooled while a global palette's histogram is built, then
// dithered and timed.
#pragma once

#include "io/video/movie_file.h"

enum { GIF_TICKS_PER_SECOND = 100 };

typedef struct Gif Gif;

// The caller closes it, even on failure.
bool gif_open(VideoFormat format, Gif **gif, Error *error);

// The image is 8-bit RGB.
bool gif_add(Gif *gif, const Image *image, Error *error);

// After the last frame has been added. The movie's time base must be a GIF's.
bool gif_encode_all(Gif *gif, MovieFile *movie, Error *error);

// Harmless on NULL.
void gif_close(Gif *gif);
