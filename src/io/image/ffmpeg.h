// FFmpeg's libraries, loaded only for a movie or for an image that no other library reads: with the
// hundred others that they bring in, loading takes about as long as rendering a still.
#pragma once

#include "core/base/error.h"

#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/imgutils.h>
#include <libavutil/opt.h>
#include <libavutil/pixdesc.h>

// In libavcodec and libavutil.
#define FFMPEG_CODEC_FUNCTIONS(X)                                                                  \
    X(av_dict_free)                                                                                \
    X(av_dict_set)                                                                                 \
    X(av_dict_set_int)                                                                             \
    X(av_frame_alloc)                                                                              \
    X(av_frame_free)                                                                               \
    X(av_frame_get_buffer)                                                                         \
    X(av_frame_make_writable)                                                                      \
    X(av_image_check_size)                                                                         \
    X(av_log_set_level)                                                                            \
    X(av_new_packet)                                                                               \
    X(av_opt_set_int)                                                                              \
    X(av_packet_alloc)                                                                             \
    X(av_packet_free)                                                                              \
    X(av_packet_rescale_ts)                                                                        \
    X(av_pix_fmt_desc_get)                                                                         \
    X(av_read_image_line2)                                                                         \
    X(av_rescale_q)                                                                                \
    X(av_rescale_rnd)                                                                              \
    X(av_strerror)                                                                                 \
    X(avcodec_alloc_context3)                                                                      \
    X(avcodec_default_get_buffer2)                                                                 \
    X(avcodec_find_decoder)                                                                        \
    X(avcodec_find_encoder_by_name)                                                                \
    X(avcodec_free_context)                                                                        \
    X(avcodec_open2)                                                                               \
    X(avcodec_parameters_from_context)                                                             \
    X(avcodec_receive_frame)                                                                       \
    X(avcodec_receive_packet)                                                                      \
    X(avcodec_send_frame)                                                                          \
    X(avcodec_send_packet)

#define FFMPEG_FORMAT_FUNCTIONS(X)                                                                 \
    X(av_interleaved_write_frame)                                                                  \
    X(av_write_trailer)                                                                            \
    X(avformat_alloc_output_context2)                                                              \
    X(avformat_free_context)                                                                       \
    X(avformat_new_stream)                                                                         \
    X(avformat_write_header)                                                                       \
    X(avio_closep)                                                                                 \
    X(avio_open)

// Each member has the name and the type that FFmpeg's headers give the function.
typedef struct {
#define FFMPEG_MEMBER(name) __typeof__(name) *(name);
    FFMPEG_CODEC_FUNCTIONS(FFMPEG_MEMBER)
    FFMPEG_FORMAT_FUNCTIONS(FFMPEG_MEMBER)
#undef FFMPEG_MEMBER
} Ffmpeg;

// Filled by the functions below, which any thread may call.
extern Ffmpeg ffmpeg;

// Loads FFMPEG_CODEC_FUNCTIONS. `purpose`, such as "a movie", starts the error.
bool ffmpeg_load_codecs(const char *purpose, Error *error);

// Loads every function, for a movie.
bool ffmpeg_load(Error *error);
