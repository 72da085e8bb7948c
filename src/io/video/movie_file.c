#include "io/video/movie_file.h"

#include "core/base/text.h"
#include "io/video/movie_fingerprint.h"

// An encoder's output depends on its thread count, so that is fixed.
enum { ENCODER_THREADS = 4 };

// For a status from FFmpeg's libraries.
static bool succeeded(const MovieFile *movie, int status, const char *task, Error *error) {
    if (status >= 0)
        return true;
    char cause[AV_ERROR_MAX_STRING_SIZE];
    ffmpeg.av_strerror(status, cause, sizeof cause);
    return FAIL(error, "%s: cannot %s: %s", movie->file.name, task, cause);
}

static bool has_palette(const MovieFile *movie) {
    return movie->encoder->pix_fmt == AV_PIX_FMT_PAL8;
}

static void tag_colors(AVCodecContext *encoder) {
    encoder->sample_aspect_ratio = (AVRational){1, 1};
    encoder->colorspace = AVCOL_SPC_BT709;
    encoder->color_primaries = AVCOL_PRI_BT709;
    encoder->color_trc = AVCOL_TRC_IEC61966_2_1; // the pixels keep the sRGB curve
    encoder->color_range = AVCOL_RANGE_MPEG;
    encoder->chroma_sample_location = AVCHROMA_LOC_CENTER; // as yuv_from_rgb sites it
}

static bool open_encoder(MovieFile *movie, const Codec *codec, VideoFormat format, Error *error) {
    const AVCodec *found = ffmpeg.avcodec_find_encoder_by_name(codec->encoder);
    AVCodecContext *encoder = movie->encoder = memory_require(ffmpeg.avcodec_alloc_context3(found));
    encoder->width = format.width;
    encoder->height = format.height;
    encoder->pix_fmt = codec->pixel_format;
    encoder->framerate = (AVRational){format.rate.frames, format.rate.seconds};
    encoder->time_base = av_inv_q(encoder->framerate);
    if (!has_palette(movie))
        tag_colors(encoder);
    encoder->thread_count = ENCODER_THREADS;
    encoder->thread_type = FF_THREAD_FRAME;
    encoder->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
    AVDictionary *options = codec_options(codec, format.quality);
    int status = ffmpeg.avcodec_open2(encoder, found, &options);
    ffmpeg.av_dict_free(&options);
    return succeeded(movie, status, "start the encoder at this size and rate", error);
}

// Each muxer ignores the others' options.
static int write_header(MovieFile *movie, const Codec *codec) {
    AVDictionary *options = NULL;
    ffmpeg.av_dict_set(&options, "movflags", "+faststart", 0);
    // The default, milliseconds, would round an MP4's duration.
    ffmpeg.av_dict_set_int(&options, "movie_timescale", movie->encoder->framerate.num, 0);
    if (strcmp(codec->muxer, "webm") == 0)
        movie->muxer->flags |= AVFMT_FLAG_BITEXACT; // or its track gets a random number
    int status = ffmpeg.avformat_write_header(movie->muxer, &options);
    ffmpeg.av_dict_free(&options);
    return status;
}

static bool open_muxer(MovieFile *movie, const Codec *codec, Error *error) {
    // The name is a URL to libavformat, so without the prefix a colon would start a protocol.
    char *url = text_format("file:%s", movie->file.temporary);
    int status = ffmpeg.avformat_alloc_output_context2(&movie->muxer, NULL, codec->muxer, url);
    if (status >= 0)
        status = ffmpeg.avio_open(&movie->muxer->pb, url, AVIO_FLAG_WRITE);
    free(url);
    if (!succeeded(movie, status, "write", error))
        return false;
    movie->stream = memory_require(ffmpeg.avformat_new_stream(movie->muxer, NULL));
    movie->stream->time_base = movie->encoder->time_base;
    movie->stream->avg_frame_rate = movie->encoder->framerate;
    status = ffmpeg.avcodec_parameters_from_context(movie->stream->codecpar, movie->encoder);
    movie->stream->codecpar->codec_tag = codec->tag;
    if (status >= 0)
        status = write_header(movie, codec);
    return succeeded(movie, status, "write", error);
}

bool movie_file_open(MovieFile *movie, const char *path, const Codec *codec, VideoFormat format,
                     Error *error) {
    *movie = (MovieFile){.packet = memory_require(ffmpeg.av_packet_alloc())};
    return output_file_open(&movie->file, path, error) &&
           open_encoder(movie, codec, format, error) && open_muxer(movie, codec, error);
}

static int allocate_frame(const AVCodecContext *encoder, AVFrame **made) {
    AVFrame *frame = *made = memory_require(ffmpeg.av_frame_alloc());
    frame->width = encoder->width;
    frame->height = encoder->height;
    frame->format = encoder->pix_fmt;
    return ffmpeg.av_frame_get_buffer(frame, 0);
}

bool movie_file_prepare_frame(const MovieFile *movie, AVFrame **frame, Error *error) {
    int status =
        *frame ? ffmpeg.av_frame_make_writable(*frame) : allocate_frame(movie->encoder, frame);
    return succeeded(movie, status, "allocate a picture", error);
}

void movie_file_free_frame(AVFrame **frame) {
    if (*frame)
        ffmpeg.av_frame_free(frame);
}

static int write_packet(MovieFile *movie) {
    AVPacket *packet = movie->packet;
    AVRational tick = movie->encoder->time_base, unit = movie->stream->time_base;
    // Only encoders whose frames all last one tick delay their output.
    int64_t end = packet->pts == movie->last_pts ? movie->ticks : packet->pts + 1;
    ffmpeg.av_packet_rescale_ts(packet, tick, unit);
    // Encoders set no duration, and the last frame needs it. Rounding the end keeps the total
    // right.
    packet->duration = ffmpeg.av_rescale_q(end, tick, unit) - packet->pts;
    // Before FFmpeg 6.1, the GIF muxer takes the last frame's from here instead.
    if (has_palette(movie))
        ffmpeg.av_opt_set_int(movie->muxer->priv_data, "final_delay", packet->duration, 0);
    return ffmpeg.av_interleaved_write_frame(movie->muxer, packet);
}

// NULL flushes the encoder.
static bool encode(MovieFile *movie, const AVFrame *frame, Error *error) {
    int status = ffmpeg.avcodec_send_frame(movie->encoder, frame);
    while (status >= 0) {
        status = ffmpeg.avcodec_receive_packet(movie->encoder, movie->packet);
        if (status >= 0 && !succeeded(movie, write_packet(movie), "write", error))
            return false;
    }
    return status == AVERROR(EAGAIN) || status == AVERROR_EOF ||
           succeeded(movie, status, "encode", error);
}

bool movie_file_send(MovieFile *movie, AVFrame *frame, int64_t ticks, Error *error) {
    frame->pts = movie->last_pts = movie->ticks;
    movie->ticks += ticks;
    return encode(movie, frame, error);
}

bool movie_file_finish(MovieFile *movie, Hash fingerprint, Error *error) {
    return encode(movie, NULL, error) &&
           succeeded(movie, ffmpeg.av_write_trailer(movie->muxer), "write", error) &&
           succeeded(movie, movie->muxer->pb->error, "write", error) &&
           succeeded(movie, ffmpeg.avio_closep(&movie->muxer->pb), "write", error) &&
           movie_fingerprint_append(&movie->file, movie->muxer->oformat->name, fingerprint,
                                    error) &&
           output_file_sync(&movie->file, error) && output_file_commit(&movie->file, error);
}

void movie_file_close(MovieFile *movie) {
    if (!movie->packet) // it was never opened, so the libraries may not be loaded
        return;
    if (movie->muxer)
        ffmpeg.avio_closep(&movie->muxer->pb);
    ffmpeg.avformat_free_context(movie->muxer);
    ffmpeg.avcodec_free_context(&movie->encoder);
    ffmpeg.av_packet_free(&movie->packet);
    output_file_discard(&movie->file);
    *movie = (MovieFile){0};
}
