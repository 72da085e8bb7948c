// A GIF's frames and their timing. They wait in a spool until all have had a say in the palette.
#pragma once

#include "io/video/movie_file.h"

enum { GIF_TICKS_A_SECOND = 100 };

typedef struct Gif Gif;

// The caller closes it, even on failure.
bool gif_open(VideoFormat format, Gif **gif, Error *error);

// The image is 8-bit RGB.
bool gif_add(Gif *gif, const Image *image, Error *error);

// After the last frame has been added. The movie's ticks are a GIF's.
bool gif_send_all(Gif *gif, MovieFile *movie, Error *error);

// Harmless on NULL.
void gif_close(Gif *gif);
