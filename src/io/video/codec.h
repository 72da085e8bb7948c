// What differs from one kind of movie to the next.
#pragma once

#include "io/video/ffmpeg.h"
#include "io/video/video.h"

typedef struct {
    const char *name, *title;
    const char *extension, *muxer;
    const char *encoder; // by name: asking for "an H.264 encoder" may give a hardware one
    enum AVPixelFormat pixels;
    // Adds the encoder's own options. NULL if it has neither presets nor a quality.
    void (*tune)(const char *preset, AVDictionary **options);
    uint32_t tag; // 0 for the muxer's choice
    int usual_crf, worst_crf;
    int least_side;
    bool needs_even_sides;
    int most_fps; // 0 for no limit
} Codec;

// Fails unless the codec suits the whole format, and the library has it. It loads the libraries.
bool codec_choose(const char *path, VideoFormat format, const Codec **codec, Error *error);

// With the defaults filled in.
VideoQuality codec_quality(const Codec *codec, VideoQuality quality);

// The caller frees them.
AVDictionary *codec_options(const Codec *codec, VideoQuality quality);
