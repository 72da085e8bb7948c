// The table of video codecs: their containers, limits and software encoders.
#pragma once

#include "io/image/ffmpeg.h"
#include "io/video/video.h"

// The highest level of a codec's standard, or of those that an encoder supports.
typedef struct {
    int block_side;                    // pixels; the frame is padded to whole blocks
    double max_pixels, max_per_second; // luma samples; 0 for no limit
    const char *example;               // a size near the limit
} CodecLevel;

// A codec with one of its encoders.
typedef struct {
    const char *name, *title;
    const char *extension, *muxer;
    const char *encoder; // by name: asking for "an H.264 encoder" may give a hardware one
    enum AVPixelFormat pixel_format;
    // Adds the encoder's own options. NULL if it has neither presets nor a quality.
    void (*configure)(VideoQuality quality, AVDictionary **options);
    uint32_t tag; // FourCC; 0 for the muxer's choice
    int default_crf, max_crf;
    int min_side;
    bool needs_even_sides;
    int max_fps; // 0 for no limit
    CodecLevel level;
} Codec;

// Fails unless the codec suits the whole format, and FFmpeg has an encoder for it. Loads FFmpeg.
bool codec_choose(const char *path, VideoFormat format, const Codec **codec, Error *error);

// With the defaults filled in.
VideoQuality codec_quality(const Codec *codec, VideoQuality quality);

// The caller frees them.
AVDictionary *codec_options(const Codec *codec, VideoQuality quality);
