// FFmpeg's libraries, loaded with dlopen only for a movie: with the hundred others that they bring
// in, loading takes about as long as rendering a still.
#pragma once

#include "core/base/error.h"

#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/imgutils.h>
#include <libavutil/opt.h>

#define FFMPEG_FUNCTIONS(X)                                                                        \
    X(AVCODEC, av_packet_alloc)                                                                    \
    X(AVCODEC, av_packet_free)                                                                     \
    X(AVCODEC, av_packet_rescale_ts)                                                               \
    X(AVCODEC, avcodec_alloc_context3)                                                             \
    X(AVCODEC, avcodec_find_encoder_by_name)                                                       \
    X(AVCODEC, avcodec_free_context)                                                               \
    X(AVCODEC, avcodec_open2)                                                                      \
    X(AVCODEC, avcodec_parameters_from_context)                                                    \
    X(AVCODEC, avcodec_receive_packet)                                                             \
    X(AVCODEC, avcodec_send_frame)                                                                 \
    X(AVFORMAT, av_interleaved_write_frame)                                                        \
    X(AVFORMAT, av_write_trailer)                                                                  \
    X(AVFORMAT, avformat_alloc_output_context2)                                                    \
    X(AVFORMAT, avformat_free_context)                                                             \
    X(AVFORMAT, avformat_new_stream)                                                               \
    X(AVFORMAT, avformat_write_header)                                                             \
    X(AVFORMAT, avio_closep)                                                                       \
    X(AVFORMAT, avio_open)                                                                         \
    X(AVUTIL, av_dict_free)                                                                        \
    X(AVUTIL, av_dict_set)                                                                         \
    X(AVUTIL, av_dict_set_int)                                                                     \
    X(AVUTIL, av_frame_alloc)                                                                      \
    X(AVUTIL, av_frame_free)                                                                       \
    X(AVUTIL, av_frame_get_buffer)                                                                 \
    X(AVUTIL, av_frame_make_writable)                                                              \
    X(AVUTIL, av_image_check_size)                                                                 \
    X(AVUTIL, av_log_set_level)                                                                    \
    X(AVUTIL, av_opt_set_int)                                                                      \
    X(AVUTIL, av_rescale_q)                                                                        \
    X(AVUTIL, av_rescale_rnd)                                                                      \
    X(AVUTIL, av_strerror)

// Each member has the name and the type that FFmpeg's headers give the function.
typedef struct {
#define FFMPEG_MEMBER(library, name) __typeof__(name) *(name);
    FFMPEG_FUNCTIONS(FFMPEG_MEMBER)
#undef FFMPEG_MEMBER
} Ffmpeg;

// Filled by ffmpeg_load.
extern Ffmpeg ffmpeg;

// For one thread at a time. Once it has succeeded, the libraries stay until the process ends.
bool ffmpeg_load(Error *error);
