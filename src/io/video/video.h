// Video output: H.264 or H.265 in MP4, VP9 in WebM, and GIF. The file extension chooses.
#pragma once

#include "core/base/error.h"
#include "core/base/hash.h"
#include "core/base/progress.h"
#include "core/model/image.h"
#include "core/model/rate.h"

// A zeroed one stands for the format's defaults.
typedef struct {
    const char *codec;  // one of VIDEO_CODECS
    const char *preset; // one of VIDEO_PRESETS: how hard the encoder works to make the file small
    int crf;            // constant rate factor; lower is better
    // If not NULL, reports on and may cancel the work that a GIF leaves for video_finish.
    const Progress *progress;
} VideoQuality;

enum { VIDEO_MIN_CRF = 1, VIDEO_MAX_CRF = 63 }; // some codecs have a lower maximum

// Each is ended by NULL.
extern const char *const VIDEO_CODECS[], *const VIDEO_PRESETS[];

typedef struct {
    int width, height;
    Rate rate;
    VideoQuality quality;
} VideoFormat;

typedef struct Video Video;

// With its dot. `codec` may be NULL, for the default.
const char *video_extension(const char *codec);

// Whether the name, the size and the library allow such a movie. It touches no file.
bool video_check(const char *path, VideoFormat format, Error *error);

// On success the caller closes the video.
bool video_open(const char *path, VideoFormat format, Video **video, Error *error);

VideoFormat video_format(const Video *video);

// Takes a hash of the frames that it is to hold. With the format, that makes its fingerprint.
void video_set_content_hash(Video *video, Hash frames);

// Whether the file that it would replace is whole, and has the same fingerprint. `verdict` says so,
// or why not, and is empty if there is no file.
bool video_is_current(const Video *video, Error *verdict);

// An image in the encoder's pixel format. A zeroed one is ready, and may be used again.
typedef struct {
    const Image *rgb; // the image itself, or `flattened`
    Image flattened;
    struct AVFrame *converted;
} VideoFrame;

// Several threads may convert at once, each into its own frame. The image has the format's size,
// and must last until it is added. It may have 16 bits, and one with alpha is composited over
// white. It differs only in the `changed` rows from the last image that the frame was given.
bool video_convert(const Video *video, const Image *image, RowSpan changed, VideoFrame *frame,
                   Error *error);
bool video_add(Video *video, const VideoFrame *frame, Error *error);
void video_frame_free(VideoFrame *frame);

// The maximum memory that a VideoFrame takes.
static inline size_t video_frame_bytes(int width, int height, bool is_flattened) {
    return (size_t)width * (size_t)height * (is_flattened ? 9 : 3) / 2;
}

// Puts the finished file in place.
bool video_finish(Video *video, Error *error);

// If the video was not finished, leaves no file. Harmless on NULL.
void video_close(Video *video);
