// A folder of numbered PNG files to a movie.
#pragma once

#include "io/video/video.h"
#include "tools/movie/sequence_check.h"

// With a zeroed rate in the request, uses the one stored in the frames, or else 30.
bool encode_folder(const SeriesRequest *request, const char *path, VideoQuality quality,
                   const ExecContext *exec, Error *error);

// Adds all the frames of that film, and no others.
bool encode_film(const char *folder, const PngStamp *stamp, Video *video, const ExecContext *exec,
                 Error *error);

// Tells the video which frames it stands for, and the user whether its file is up to date.
bool encode_is_due(Video *video, Hash frames, const ExecContext *exec);
