// A folder of numbered PNG files to a movie.
#pragma once

#include "film/studio.h"
#include "media/video.h"

// With a zeroed `rate`, uses the one stored in the frames, or else 30.
bool encode_folder(const char *folder, const char *path, Rate rate, VideoQuality quality,
                   const Studio *studio, Error *error);
