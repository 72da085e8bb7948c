#include "io/image/codec_image.h"

#include "io/image/tiff_tags.h"

// A decoder asks for a buffer as soon as it has read the header.
static int note_size_and_stop(AVCodecContext *context, AVFrame *frame, int flags) {
    (void)frame;
    (void)flags;
    *(Image *)context->opaque = (Image){context->width, context->height};
    return AVERROR_EXIT;
}

// Until the header is read, strictness would refuse any TIFF tag that FFmpeg does not know.
static int turn_strict_and_allocate(AVCodecContext *context, AVFrame *frame, int flags) {
    context->err_recognition |= AV_EF_EXPLODE;
    return ffmpeg.avcodec_default_get_buffer2(context, frame, flags);
}

// With `size`, it stops after the header.
static int run_decoder(enum AVCodecID id, const Bytes *content, Image *size, AVFrame *frame) {
    const AVCodec *codec = ffmpeg.avcodec_find_decoder(id);
    if (!codec)
        return AVERROR_DECODER_NOT_FOUND;
    AVCodecContext *context = memory_require(ffmpeg.avcodec_alloc_context3(codec));
    AVPacket *packet = memory_require(ffmpeg.av_packet_alloc());
    context->flags |= AV_CODEC_FLAG_BITEXACT;
    if (id != AV_CODEC_ID_TIFF)
        context->err_recognition |= AV_EF_EXPLODE;
    context->opaque = size;
    context->get_buffer2 = size ? note_size_and_stop : turn_strict_and_allocate;
    int status = content->count < INT_MAX ? ffmpeg.av_new_packet(packet, (int)content->count)
                                          : AVERROR(EFBIG);
    if (status >= 0) {
        memcpy(packet->data, content->items, content->count);
        status = ffmpeg.avcodec_open2(context, codec, NULL);
    }
    if (status >= 0)
        status = ffmpeg.avcodec_send_packet(context, packet);
    if (status >= 0)
        status = ffmpeg.avcodec_receive_frame(context, frame);
    ffmpeg.av_packet_free(&packet);
    ffmpeg.avcodec_free_context(&context);
    return status;
}

static bool fail_with(int status, Error *error) {
    if (status == AVERROR_INVALIDDATA || status == AVERROR(EAGAIN))
        return FAIL(error,
                    "its data is cut short, not valid, or of a kind that FFmpeg cannot read");
    if (status == AVERROR_PATCHWELCOME)
        return FAIL(error, "FFmpeg cannot read this kind; save it as a PNG");
    char cause[AV_ERROR_MAX_STRING_SIZE];
    ffmpeg.av_strerror(status, cause, sizeof cause);
    return FAIL(error, "%s", cause);
}

// FFmpeg leaves these kinds black, with no error.
static bool check_tiff(const Bytes *content, Error *error) {
    enum { OLD_JPEG = 6, NEW_JPEG = 7 };
    size_t compression = tiff_tag(content, TIFF_COMPRESSION);
    if (compression == OLD_JPEG || compression == NEW_JPEG)
        return FAIL(error, "it holds a JPEG; save it as one, or as a PNG");
    return !tiff_tag(content, TIFF_TILE_WIDTH) || FAIL(error, "it is tiled; save it as a PNG");
}

bool codec_image_read_size(enum AVCodecID codec, const Bytes *content, Image *image, Error *error) {
    if (codec == AV_CODEC_ID_TIFF && !check_tiff(content, error))
        return false;
    AVFrame *frame = memory_require(ffmpeg.av_frame_alloc());
    Image size = {0};
    int status = run_decoder(codec, content, &size, frame);
    ffmpeg.av_frame_free(&frame);
    image->width = size.width;
    image->height = size.height;
    return size.width > 0 || fail_with(status, error);
}

// One component of one row, at the image's resolution and bit depth.
static void read_component(const AVFrame *frame, const AVPixFmtDescriptor *layout, int component,
                           int y, unsigned max, uint16_t *values) {
    bool is_chroma = component == 1 || component == 2,
         has_palette = layout->flags & AV_PIX_FMT_FLAG_PAL;
    int shift_x = is_chroma ? layout->log2_chroma_w : 0,
        shift_y = is_chroma ? layout->log2_chroma_h : 0;
    const uint8_t *planes[4] = {frame->data[0], frame->data[1], frame->data[2], frame->data[3]};
    ffmpeg.av_read_image_line2(values, planes, frame->linesize, layout, 0, y >> shift_y,
                               has_palette ? 0 : component, AV_CEIL_RSHIFT(frame->width, shift_x),
                               0, sizeof *values);
    unsigned stored_max = (1U << layout->comp[has_palette ? 0 : component].depth) - 1;
    for (int x = frame->width - 1; x >= 0 && (shift_x || has_palette || stored_max != max); x--) {
        unsigned value = values[x >> shift_x];
        if (has_palette) // its entries are blue, green, red and alpha
            value = frame->data[1][4 * value + (unsigned)(component < 3 ? 2 - component : 3)];
        if (frame->format == AV_PIX_FMT_MONOWHITE)
            value = 1 - value;
        values[x] = (uint16_t)((value * max + stored_max / 2) / stored_max);
    }
}

// In place, by BT.601. WebP uses the limited range, and TIFF the full one.
static void rgb_from_ycbcr(Image *image, bool is_limited) {
    double luma_gain = is_limited ? 255.0 / 219 : 1, chroma_gain = is_limited ? 255.0 / 224 : 1;
    for (size_t at = 0; at < image->pixels.count; at += (size_t)image->channels) {
        uint8_t *pixel = image->pixels.items + at;
        double luma = (pixel[0] - (is_limited ? 16 : 0)) * luma_gain,
               blue = (pixel[1] - 128) * chroma_gain, red = (pixel[2] - 128) * chroma_gain;
        double rgb[3] = {luma + 1.402 * red, luma - 0.344136 * blue - 0.714136 * red,
                         luma + 1.772 * blue};
        for (int channel = 0; channel < 3; channel++)
            pixel[channel] = (uint8_t)(rgb[channel] < 0     ? 0
                                       : rgb[channel] > 255 ? 255
                                                            : rgb[channel] + 0.5);
    }
}

static bool image_from_frame(const AVFrame *frame, bool is_limited, Image *image, Error *error) {
    const AVPixFmtDescriptor *layout = ffmpeg.av_pix_fmt_desc_get(frame->format);
    if (layout->flags & (AV_PIX_FMT_FLAG_FLOAT | AV_PIX_FMT_FLAG_BAYER))
        return fail_with(AVERROR_PATCHWELCOME, error);
    bool has_palette = layout->flags & AV_PIX_FMT_FLAG_PAL,
         is_grey = layout->nb_components < 3 && !has_palette;
    image->is_16bit = layout->comp[0].depth > 8;
    image_reshape(image, frame->width, frame->height,
                  layout->flags & AV_PIX_FMT_FLAG_ALPHA ? 4 : 3);
    size_t width = (size_t)image->width, channels = (size_t)image->channels;
    uint16_t *values = memory_new(width, sizeof *values);
    for (int y = 0; y < image->height; y++) {
        for (int channel = 0; channel < image->channels; channel++) {
            read_component(frame, layout, is_grey ? channel / 3 : channel, y,
                           image->is_16bit ? UINT16_MAX : UINT8_MAX, values);
            for (size_t x = 0; x < width; x++)
                image_set_value(image, ((size_t)y * width + x) * channels + (size_t)channel,
                                values[x]);
        }
    }
    free(values);
    if (!is_grey && !has_palette && !(layout->flags & AV_PIX_FMT_FLAG_RGB))
        rgb_from_ycbcr(image, is_limited);
    return true;
}

bool codec_image_decode(enum AVCodecID codec, const Bytes *content, Image *image, Error *error) {
    AVFrame *frame = memory_require(ffmpeg.av_frame_alloc());
    int status = run_decoder(codec, content, NULL, frame);
    bool ok = status >= 0 ? image_from_frame(frame, codec == AV_CODEC_ID_WEBP, image, error)
                          : fail_with(status, error);
    ffmpeg.av_frame_free(&frame);
    return ok;
}
