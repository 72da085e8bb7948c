#include "media/video.h"

#include "media/gif.h"

#include <libswscale/swscale.h>

struct Video {
    MovieFile movie;
    Image flat;
    // It has one of these two.
    struct SwsContext *converter;
    Gif *gif;
};

bool video_check(const char *path, VideoFormat format, Error *error) {
    const Codec *codec;
    return codec_choose(path, format, &codec, error);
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
    return movie_file_succeeded(&video->movie, status, "convert to BT.709", error);
}

static bool open_parts(Video *video, const char *path, VideoFormat format, Error *error) {
    const Codec *codec;
    if (!codec_choose(path, format, &codec, error))
        return false;
    if (codec->pixels != AV_PIX_FMT_PAL8)
        return movie_file_open(&video->movie, path, codec, format, error) &&
               open_converter(video, format, error);
    VideoFormat timed = format;
    timed.rate = (Rate){GIF_TICKS_A_SECOND, 1};
    return movie_file_open(&video->movie, path, codec, timed, error) &&
           gif_open(format, &video->gif, error);
}

bool video_open(const char *path, VideoFormat format, Video **video, Error *error) {
    Video *opened = memory_new(1, sizeof *opened);
    bool ok = open_parts(opened, path, format, error);
    if (ok)
        *video = opened;
    else
        video_close(opened);
    return ok;
}

static bool convert(Video *video, Image *image, Error *error) {
    // swscale's vector code may read a little past the last pixel.
    ARRAY_RESERVE(image->pixels, image->pixels.count + AV_INPUT_BUFFER_PADDING_SIZE);
    AVFrame *picture = video->movie.picture;
    const uint8_t *planes[4] = {image->pixels.items};
    const int strides[4] = {(int)image_row_bytes(image)};
    int status = sws_scale(video->converter, planes, strides, 0, image->height, picture->data,
                           picture->linesize);
    return movie_file_succeeded(&video->movie, status, "convert a picture", error);
}

bool video_add(Video *video, Image *image, Error *error) {
    if (image->deep || image->channels == 4) {
        image_flatten(image, &video->flat);
        image = &video->flat;
    }
    if (video->gif)
        return gif_add(video->gif, image, error);
    return movie_file_prepare(&video->movie, error) && convert(video, image, error) &&
           movie_file_send(&video->movie, 1, error);
}

bool video_finish(Video *video, Error *error) {
    return (!video->gif || gif_send_all(video->gif, &video->movie, error)) &&
           movie_file_finish(&video->movie, error);
}

void video_close(Video *video) {
    if (!video)
        return;
    movie_file_close(&video->movie);
    sws_freeContext(video->converter);
    gif_close(video->gif);
    free(video->flat.pixels.items);
    free(video);
}
