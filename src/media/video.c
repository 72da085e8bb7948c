#include "media/video.h"

#include "base/output_file.h"
#include "base/path.h"
#include "base/text.h"

#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libswscale/swscale.h>

// x264's output depends on its thread count, so that is fixed.
enum { ENCODER_THREADS = 4 };

// By name: asking for "an H.264 encoder" may give a hardware one.
#define ENCODER_NAME "libx264"

const char *const VIDEO_PRESETS[] = {"ultrafast", "superfast", "veryfast", "faster",   "fast",
                                     "medium",    "slow",      "slower",   "veryslow", NULL};

struct Video {
    OutputFile file;
    AVFormatContext *muxer;
    AVStream *stream;
    AVCodecContext *encoder;
    struct SwsContext *converter;
    AVFrame *picture;
    AVPacket *packet;
    int64_t frames;
    Image flat;
};

static bool succeeded(const Video *video, int status, const char *task, Error *error) {
    return status >= 0 ||
           FAIL(error, "%s: cannot %s: %s", video->file.name, task, av_err2str(status));
}

bool video_check(const char *path, VideoFormat format, Error *error) {
    if (!path_has_extension(path, ".mp4"))
        return FAIL(error, "%s: a movie's name must end in .mp4, the one format written", path);
    if (path_is_stream(path))
        return FAIL(error, "%s: cannot write an MP4 to a device or a pipe", path);
    if (format.width % 2 || format.height % 2)
        return FAIL(error,
                    "%s: H.264 needs an even width and height, but the size is %dx%d; try %dx%d",
                    path, format.width, format.height, format.width + format.width % 2,
                    format.height + format.height % 2);
    return avcodec_find_encoder_by_name(ENCODER_NAME) ||
           FAIL(error, "%s: this libavcodec has no " ENCODER_NAME " encoder; install one that does",
                path);
}

static bool open_encoder(Video *video, VideoFormat format, Error *error) {
    const AVCodec *codec = avcodec_find_encoder_by_name(ENCODER_NAME);
    AVCodecContext *encoder = video->encoder = memory_require(avcodec_alloc_context3(codec));
    encoder->width = format.width;
    encoder->height = format.height;
    encoder->sample_aspect_ratio = (AVRational){1, 1};
    encoder->framerate = (AVRational){format.rate.frames, format.rate.seconds};
    encoder->time_base = av_inv_q(encoder->framerate);
    encoder->pix_fmt = AV_PIX_FMT_YUV420P;
    encoder->colorspace = AVCOL_SPC_BT709;
    encoder->color_primaries = AVCOL_PRI_BT709;
    encoder->color_trc = AVCOL_TRC_IEC61966_2_1; // the pixels keep the sRGB curve
    encoder->color_range = AVCOL_RANGE_MPEG;
    encoder->chroma_sample_location = AVCHROMA_LOC_CENTER; // where the converter puts it
    encoder->thread_count = ENCODER_THREADS;
    encoder->thread_type = FF_THREAD_FRAME;
    encoder->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
    AVDictionary *options = NULL;
    av_dict_set(&options, "preset", format.quality.preset, 0);
    av_dict_set_int(&options, "crf", format.quality.crf, 0);
    // Otherwise the pixels depend on the processor's instruction set.
    av_dict_set(&options, "x264-params", "cpu-independent=1", 0);
    int status = avcodec_open2(encoder, codec, &options);
    av_dict_free(&options);
    return succeeded(video, status, "start the encoder at this size and rate", error);
}

static bool open_converter(Video *video, VideoFormat format, Error *error) {
    video->converter = memory_require(sws_getContext(
        format.width, format.height, AV_PIX_FMT_RGB24, format.width, format.height,
        AV_PIX_FMT_YUV420P, SWS_AREA | SWS_ACCURATE_RND | SWS_BITEXACT, NULL, NULL, NULL));
    // Left alone, swscale uses BT.601 whatever the tags say.
    const int *bt709 = sws_getCoefficients(SWS_CS_ITU709);
    enum { LIMITED_RANGE, FULL_RANGE, UNCHANGED = 1 << 16 };
    int status = sws_setColorspaceDetails(video->converter, bt709, FULL_RANGE, bt709, LIMITED_RANGE,
                                          0, UNCHANGED, UNCHANGED);
    video->picture->format = AV_PIX_FMT_YUV420P;
    video->picture->width = format.width;
    video->picture->height = format.height;
    return succeeded(video, status, "convert to BT.709", error) &&
           succeeded(video, av_frame_get_buffer(video->picture, 0), "allocate a picture", error);
}

static bool open_muxer(Video *video, Error *error) {
    // The name is a URL to libavformat, so without the prefix a colon would start a protocol.
    char *url = text_format("file:%s", video->file.temporary);
    int status = avformat_alloc_output_context2(&video->muxer, NULL, "mp4", url);
    if (status >= 0)
        status = avio_open(&video->muxer->pb, url, AVIO_FLAG_WRITE);
    free(url);
    if (!succeeded(video, status, "write", error))
        return false;
    video->stream = memory_require(avformat_new_stream(video->muxer, NULL));
    video->stream->time_base = video->encoder->time_base;
    video->stream->avg_frame_rate = video->encoder->framerate;
    AVDictionary *options = NULL;
    av_dict_set(&options, "movflags", "+faststart", 0);
    // The default, milliseconds, would round the duration.
    av_dict_set_int(&options, "movie_timescale", video->encoder->framerate.num, 0);
    status = avcodec_parameters_from_context(video->stream->codecpar, video->encoder);
    if (status >= 0)
        status = avformat_write_header(video->muxer, &options);
    av_dict_free(&options);
    return succeeded(video, status, "write", error);
}

bool video_open(const char *path, VideoFormat format, Video **video, Error *error) {
    av_log_set_level(AV_LOG_QUIET);
    Video *opened = memory_new(1, sizeof *opened);
    opened->picture = memory_require(av_frame_alloc());
    opened->packet = memory_require(av_packet_alloc());
    bool ok = video_check(path, format, error) && output_file_open(&opened->file, path, error) &&
              open_encoder(opened, format, error) && open_converter(opened, format, error) &&
              open_muxer(opened, error);
    if (ok)
        *video = opened;
    else
        video_close(opened);
    return ok;
}

// NULL flushes the encoder.
static bool encode(Video *video, const AVFrame *picture, Error *error) {
    int status = avcodec_send_frame(video->encoder, picture);
    while (status >= 0) {
        status = avcodec_receive_packet(video->encoder, video->packet);
        if (status < 0)
            break;
        video->packet->duration = 1; // or the last frame would have none
        av_packet_rescale_ts(video->packet, video->encoder->time_base, video->stream->time_base);
        if (!succeeded(video, av_interleaved_write_frame(video->muxer, video->packet), "write",
                       error))
            return false;
    }
    return status == AVERROR(EAGAIN) || status == AVERROR_EOF ||
           succeeded(video, status, "encode", error);
}

bool video_add(Video *video, Image *image, Error *error) {
    if (image->deep || image->channels == 4) {
        image_flatten(image, &video->flat);
        image = &video->flat;
    }
    // swscale's vector code may read a little past the last pixel.
    ARRAY_RESERVE(image->pixels, image->pixels.count + AV_INPUT_BUFFER_PADDING_SIZE);
    AVFrame *picture = video->picture;
    if (!succeeded(video, av_frame_make_writable(picture), "allocate a picture", error))
        return false;
    const uint8_t *planes[4] = {image->pixels.items};
    const int strides[4] = {(int)image_row_bytes(image)};
    int status = sws_scale(video->converter, planes, strides, 0, image->height, picture->data,
                           picture->linesize);
    picture->pts = video->frames++;
    return succeeded(video, status, "convert a picture", error) && encode(video, picture, error);
}

bool video_finish(Video *video, Error *error) {
    return encode(video, NULL, error) &&
           succeeded(video, av_write_trailer(video->muxer), "write", error) &&
           succeeded(video, video->muxer->pb->error, "write", error) &&
           succeeded(video, avio_closep(&video->muxer->pb), "write", error) &&
           output_file_sync(&video->file, error) && output_file_commit(&video->file, error);
}

void video_close(Video *video) {
    if (!video)
        return;
    if (video->muxer)
        avio_closep(&video->muxer->pb);
    avformat_free_context(video->muxer);
    avcodec_free_context(&video->encoder);
    sws_freeContext(video->converter);
    av_frame_free(&video->picture);
    av_packet_free(&video->packet);
    output_file_discard(&video->file);
    free(video->flat.pixels.items);
    free(video);
}
