// H.264 in MP4, through libavcodec and libavformat.
#pragma once

#include "base/error.h"
#include "model/image.h"
#include "model/rate.h"

typedef struct {
    const char *preset; // x264's: how hard it works to make the file small
    int crf;            // x264's constant quality; lower is better
} VideoQuality;

#define VIDEO_QUALITY_DEFAULT ((VideoQuality){"veryfast", 18})
enum { VIDEO_BEST_CRF = 1, VIDEO_WORST_CRF = 51 };

// Ended by NULL.
extern const char *const VIDEO_PRESETS[];

typedef struct {
    int width, height;
    Rate rate;
    VideoQuality quality;
} VideoFormat;

typedef struct Video Video;

// Whether the name, the size and the library allow such a movie. It touches no file.
bool video_check(const char *path, VideoFormat format, Error *error);

// On success the caller closes the video.
bool video_open(const char *path, VideoFormat format, Video **video, Error *error);

// The image has the format's size. It may be deep, and one with alpha is laid over white.
bool video_add(Video *video, Image *image, Error *error);

// Puts the finished file in place.
bool video_finish(Video *video, Error *error);

// If the video was not finished, leaves no file. Harmless on NULL.
void video_close(Video *video);
