#include "media/video.h"

#include "media/gif.h"

struct Video {
    MovieFile movie;
    Gif *gif; // NULL for the other formats
};

bool video_check(const char *path, VideoFormat format, Error *error) {
    const Codec *codec;
    return codec_choose(path, format, &codec, error);
}

static bool open_converter(const MovieFile *movie, VideoPicture *picture, Error *error) {
    int width = movie->encoder->width, height = movie->encoder->height;
    picture->converter = memory_require(
        ffmpeg.sws_getContext(width, height, AV_PIX_FMT_RGB24, width, height, AV_PIX_FMT_YUV420P,
                              SWS_AREA | SWS_ACCURATE_RND | SWS_BITEXACT, NULL, NULL, NULL));
    // Left alone, swscale uses BT.601 whatever the tags say.
    const int *bt709 = ffmpeg.sws_getCoefficients(SWS_CS_ITU709);
    enum { LIMITED_RANGE, FULL_RANGE, UNCHANGED = 1 << 16 };
    int status = ffmpeg.sws_setColorspaceDetails(picture->converter, bt709, FULL_RANGE, bt709,
                                                 LIMITED_RANGE, 0, UNCHANGED, UNCHANGED);
    return movie_file_succeeded(movie, status, "convert to BT.709", error);
}

static bool open_parts(Video *video, const char *path, VideoFormat format, Error *error) {
    const Codec *codec;
    if (!codec_choose(path, format, &codec, error))
        return false;
    if (codec->pixels != AV_PIX_FMT_PAL8)
        return movie_file_open(&video->movie, path, codec, format, error);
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

static bool convert(const MovieFile *movie, Image *image, VideoPicture *picture, Error *error) {
    // swscale's vector code may read a little past the last pixel.
    ARRAY_RESERVE(image->pixels, image->pixels.count + AV_INPUT_BUFFER_PADDING_SIZE);
    const uint8_t *planes[4] = {image->pixels.items};
    const int strides[4] = {(int)image_row_bytes(image)};
    int status = ffmpeg.sws_scale(picture->converter, planes, strides, 0, image->height,
                                  picture->converted->data, picture->converted->linesize);
    return movie_file_succeeded(movie, status, "convert a picture", error);
}

bool video_convert(const Video *video, Image *image, VideoPicture *picture, Error *error) {
    if (image->deep || image->channels == 4) {
        image_flatten(image, &picture->flat);
        image = &picture->flat;
    }
    picture->rgb = image;
    const MovieFile *movie = &video->movie;
    return video->gif || ((picture->converter || open_converter(movie, picture, error)) &&
                          movie_file_prepare(movie, &picture->converted, error) &&
                          convert(movie, image, picture, error));
}

bool video_add(Video *video, const VideoPicture *picture, Error *error) {
    return video->gif ? gif_add(video->gif, picture->rgb, error)
                      : movie_file_send(&video->movie, picture->converted, 1, error);
}

void video_picture_free(VideoPicture *picture) {
    if (picture->converter)
        ffmpeg.sws_freeContext(picture->converter);
    movie_picture_free(&picture->converted);
    free(picture->flat.pixels.items);
    *picture = (VideoPicture){0};
}

bool video_finish(Video *video, Error *error) {
    return (!video->gif || gif_send_all(video->gif, &video->movie, error)) &&
           movie_file_finish(&video->movie, error);
}

void video_close(Video *video) {
    if (!video)
        return;
    movie_file_close(&video->movie);
    gif_close(video->gif);
    free(video);
}
