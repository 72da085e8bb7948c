// An encoder and the file that it fills, through libavcodec and libavformat.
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
    int64_t ticks;      // sent so far; there are as many in a second as the format's rate says
    int64_t last_start; // of the latest picture, in ticks
} MovieFile;

// Close it even on failure.
bool movie_file_open(MovieFile *movie, const char *path, const Codec *codec, VideoFormat format,
                     Error *error);

// Makes a picture if it is NULL, or else makes it safe to fill: the encoder may still hold its
// pixels. Any thread may call it. The caller frees the picture with movie_picture_free.
bool movie_file_prepare(const MovieFile *movie, AVFrame **picture, Error *error);
void movie_picture_free(AVFrame **picture);

// Adds the picture, to be shown for so many ticks.
bool movie_file_send(MovieFile *movie, AVFrame *picture, int64_t ticks, Error *error);

// Puts the finished file in place.
bool movie_file_finish(MovieFile *movie, Hash fingerprint, Error *error);

// If it was not finished, leaves no file. Harmless on a zeroed one.
void movie_file_close(MovieFile *movie);
