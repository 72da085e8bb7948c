#include "media/movie_file.h"

#include "base/text.h"

#include <libavutil/opt.h>

// An encoder's output depends on its thread count, so that is fixed.
enum { ENCODER_THREADS = 4 };

bool movie_file_succeeded(const MovieFile *movie, int status, const char *task, Error *error) {
    return status >= 0 ||
           FAIL(error, "%s: cannot %s: %s", movie->file.name, task, av_err2str(status));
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
    encoder->chroma_sample_location = AVCHROMA_LOC_CENTER; // where the converter puts it
}

static bool open_encoder(MovieFile *movie, const Codec *codec, VideoFormat format, Error *error) {
    const AVCodec *found = avcodec_find_encoder_by_name(codec->encoder);
    AVCodecContext *encoder = movie->encoder = memory_require(avcodec_alloc_context3(found));
    encoder->width = movie->picture->width = format.width;
    encoder->height = movie->picture->height = format.height;
    movie->picture->format = encoder->pix_fmt = codec->pixels;
    encoder->framerate = (AVRational){format.rate.frames, format.rate.seconds};
    encoder->time_base = av_inv_q(encoder->framerate);
    if (!has_palette(movie))
        tag_colors(encoder);
    encoder->thread_count = ENCODER_THREADS;
    encoder->thread_type = FF_THREAD_FRAME;
    encoder->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
    AVDictionary *options = codec_options(codec, format.quality);
    int status = avcodec_open2(encoder, found, &options);
    av_dict_free(&options);
    return movie_file_succeeded(movie, status, "start the encoder at this size and rate", error) &&
           movie_file_succeeded(movie, av_frame_get_buffer(movie->picture, 0), "allocate a picture",
                                error);
}

// Each muxer ignores the others' options.
static int write_header(MovieFile *movie, const Codec *codec) {
    AVDictionary *options = NULL;
    av_dict_set(&options, "movflags", "+faststart", 0);
    // The default, milliseconds, would round an MP4's duration.
    av_dict_set_int(&options, "movie_timescale", movie->encoder->framerate.num, 0);
    if (strcmp(codec->muxer, "webm") == 0)
        movie->muxer->flags |= AVFMT_FLAG_BITEXACT; // or its track gets a random number
    int status = avformat_write_header(movie->muxer, &options);
    av_dict_free(&options);
    return status;
}

static bool open_muxer(MovieFile *movie, const Codec *codec, Error *error) {
    // The name is a URL to libavformat, so without the prefix a colon would start a protocol.
    char *url = text_format("file:%s", movie->file.temporary);
    int status = avformat_alloc_output_context2(&movie->muxer, NULL, codec->muxer, url);
    if (status >= 0)
        status = avio_open(&movie->muxer->pb, url, AVIO_FLAG_WRITE);
    free(url);
    if (!movie_file_succeeded(movie, status, "write", error))
        return false;
    movie->stream = memory_require(avformat_new_stream(movie->muxer, NULL));
    movie->stream->time_base = movie->encoder->time_base;
    movie->stream->avg_frame_rate = movie->encoder->framerate;
    status = avcodec_parameters_from_context(movie->stream->codecpar, movie->encoder);
    movie->stream->codecpar->codec_tag = codec->tag;
    if (status >= 0)
        status = write_header(movie, codec);
    return movie_file_succeeded(movie, status, "write", error);
}

bool movie_file_open(MovieFile *movie, const char *path, const Codec *codec, VideoFormat format,
                     Error *error) {
    av_log_set_level(AV_LOG_QUIET);
    *movie = (MovieFile){.picture = memory_require(av_frame_alloc()),
                         .packet = memory_require(av_packet_alloc())};
    return output_file_open(&movie->file, path, error) &&
           open_encoder(movie, codec, format, error) && open_muxer(movie, codec, error);
}

bool movie_file_prepare(MovieFile *movie, Error *error) {
    return movie_file_succeeded(movie, av_frame_make_writable(movie->picture), "allocate a picture",
                                error);
}

static int write_packet(MovieFile *movie) {
    AVPacket *packet = movie->packet;
    AVRational tick = movie->encoder->time_base, unit = movie->stream->time_base;
    // Only encoders whose pictures all last one tick hold any back.
    int64_t end = packet->pts == movie->last_start ? movie->ticks : packet->pts + 1;
    av_packet_rescale_ts(packet, tick, unit);
    // Encoders give none, and the last frame needs it. Rounding the end keeps the total right.
    packet->duration = av_rescale_q(end, tick, unit) - packet->pts;
    // Before FFmpeg 6.1, the GIF muxer takes the last frame's from here instead.
    if (has_palette(movie))
        av_opt_set_int(movie->muxer->priv_data, "final_delay", packet->duration, 0);
    return av_interleaved_write_frame(movie->muxer, packet);
}

// NULL flushes the encoder.
static bool encode(MovieFile *movie, const AVFrame *picture, Error *error) {
    int status = avcodec_send_frame(movie->encoder, picture);
    while (status >= 0) {
        status = avcodec_receive_packet(movie->encoder, movie->packet);
        if (status >= 0 && !movie_file_succeeded(movie, write_packet(movie), "write", error))
            return false;
    }
    return status == AVERROR(EAGAIN) || status == AVERROR_EOF ||
           movie_file_succeeded(movie, status, "encode", error);
}

bool movie_file_send(MovieFile *movie, int64_t ticks, Error *error) {
    movie->picture->pts = movie->last_start = movie->ticks;
    movie->ticks += ticks;
    return encode(movie, movie->picture, error);
}

bool movie_file_finish(MovieFile *movie, Error *error) {
    return encode(movie, NULL, error) &&
           movie_file_succeeded(movie, av_write_trailer(movie->muxer), "write", error) &&
           movie_file_succeeded(movie, movie->muxer->pb->error, "write", error) &&
           movie_file_succeeded(movie, avio_closep(&movie->muxer->pb), "write", error) &&
           output_file_sync(&movie->file, error) && output_file_commit(&movie->file, error);
}

void movie_file_close(MovieFile *movie) {
    if (movie->muxer)
        avio_closep(&movie->muxer->pb);
    avformat_free_context(movie->muxer);
    avcodec_free_context(&movie->encoder);
    av_frame_free(&movie->picture);
    av_packet_free(&movie->packet);
    output_file_discard(&movie->file);
    *movie = (MovieFile){0};
}
