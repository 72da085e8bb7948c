// An encoder and the file that it fills, through libavcodec and libavformat.
#pragma once

#include "base/output_file.h"
#include "media/codec.h"

#include <libavformat/avformat.h>

typedef struct {
    OutputFile file;
    AVFormatContext *muxer;
    AVStream *stream;
    AVCodecContext *encoder;
    AVFrame *picture; // the next to be sent
    AVPacket *packet;
    int64_t ticks;      // sent so far; there are as many in a second as the format's rate says
    int64_t last_start; // of the latest picture, in ticks
} MovieFile;

// Close it even on failure.
bool movie_file_open(MovieFile *movie, const char *path, const Codec *codec, VideoFormat format,
                     Error *error);

// Makes `picture` safe to fill: the encoder may still hold the last one.
bool movie_file_prepare(MovieFile *movie, Error *error);

// Adds `picture`, to be shown for so many ticks.
bool movie_file_send(MovieFile *movie, int64_t ticks, Error *error);

// Puts the finished file in place.
bool movie_file_finish(MovieFile *movie, Error *error);

// If it was not finished, leaves no file. Harmless on a zeroed one.
void movie_file_close(MovieFile *movie);

// For a status from FFmpeg's libraries.
bool movie_file_succeeded(const MovieFile *movie, int status, const char *task, Error *error);
