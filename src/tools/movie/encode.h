// Encodes a PNG image sequence as a video file.
#pragma once

#include "io/video/video.h"
#include "tools/movie/frame_store.h"
#include "tools/movie/sequence_check.h"

// With a zeroed rate in the request, uses the one stored in the frames, or else 30.
bool encode_folder(const SequenceRequest *request, const char *path, VideoQuality quality,
                   const ExecContext *exec, Error *error);

// Adds all the frames of that film, and no others.
bool encode_cached_frames(const FrameStore *store, Video *video, const ExecContext *exec,
                          Error *error);

// Gives the video the hash of its frames, and tells the user whether its file is up to date.
bool encode_is_needed(Video *video, Hash frames, const ExecContext *exec);
