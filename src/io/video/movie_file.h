// Encoding and muxing, through libavcodec and libavformat.
#pragma once

#include "core/base/hash.h"
#include "core/base/output_file.h"
#include "io/video/codec.h"

typedef struct {
    OutputFile file;
    AVFormatContext *muxer;
    AVStream *stream;
    AVCodecContext *encoder;
    AVPacket *packet;
    int64_t ticks;    // sent so far, in the encoder's time base: one over the format's rate
    int64_t last_pts; // of the latest frame, in ticks
} MovieFile;

// Close it even on failure.
bool movie_file_open(MovieFile *movie, const char *path, const Codec *codec, VideoFormat format,
                     Error *error);

// Allocates the frame if it is NULL, or else makes it writable: the encoder may still hold its
// pixels. Any thread may call it. The caller frees the frame with movie_file_free_frame.
bool movie_file_prepare_frame(const MovieFile *movie, AVFrame **frame, Error *error);
void movie_file_free_frame(AVFrame **frame);

// Encodes the frame, with a duration of so many ticks.
bool movie_file_send(MovieFile *movie, AVFrame *frame, int64_t ticks, Error *error);

// Puts the finished file in place.
bool movie_file_finish(MovieFile *movie, Hash fingerprint, Error *error);

// If it was not finished, leaves no file. Harmless on a zeroed one.
void movie_file_close(MovieFile *movie);
