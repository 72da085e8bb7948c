#include "io/video/video.h"

#include "io/video/gif.h"
#include "io/video/movie_fingerprint.h"
#include "io/video/yuv.h"

struct Video {
    MovieFile movie;
    Gif *gif; // NULL for the other formats
    const Codec *codec;
    VideoFormat format;
    Hash fingerprint;
};

bool video_check(const char *path, VideoFormat format, Error *error) {
    const Codec *codec;
    return codec_choose(path, format, &codec, error);
}

static bool open_encoder(Video *video, const char *path, VideoFormat format, Error *error) {
    const Codec *codec;
    if (!codec_choose(path, format, &codec, error))
        return false;
    video->codec = codec;
    video->format = format;
    output_file_remove_stale(path);
    if (codec->pixel_format != AV_PIX_FMT_PAL8)
        return movie_file_open(&video->movie, path, codec, format, error);
    VideoFormat timed = format;
    timed.rate = (Rate){GIF_TICKS_PER_SECOND, 1};
    return movie_file_open(&video->movie, path, codec, timed, error) &&
           gif_open(format, &video->gif, error);
}

bool video_open(const char *path, VideoFormat format, Video **video, Error *error) {
    Video *opened = memory_new(1, sizeof *opened);
    bool ok = open_encoder(opened, path, format, error);
    if (ok)
        *video = opened;
    else
        video_close(opened);
    return ok;
}

VideoFormat video_format(const Video *video) { return video->format; }

void video_set_content_hash(Video *video, Hash frames) {
    VideoFormat format = video->format;
    VideoQuality quality = codec_quality(video->codec, format.quality);
    int numbers[] = {format.width, format.height, format.rate.frames, format.rate.seconds,
                     quality.crf};
    Hasher hasher = {frames};
    HASHER_ADD(&hasher, numbers);
    hasher_add_text(&hasher, video->codec->encoder);
    hasher_add_text(&hasher, quality.preset);
    video->fingerprint = hasher_finish(&hasher);
}

bool video_is_current(const Video *video, Error *verdict) {
    return movie_fingerprint_check(video->movie.file.name, video->codec->muxer, video->fingerprint,
                                   verdict);
}

bool video_convert(const Video *video, const Image *image, RowSpan changed, VideoFrame *frame,
                   Error *error) {
    if (image->is_16bit || image->channels == 4) {
        image_flatten(image, &frame->flattened);
        image = &frame->flattened;
    }
    frame->rgb = image;
    if (video->gif)
        return true;
    if (!frame->converted)
        changed = (RowSpan){0, image->height};
    if (!movie_file_prepare_frame(&video->movie, &frame->converted, error))
        return false;
    yuv_from_rgb(cpu_fastest_isa(), image, changed, frame->converted->data,
                 frame->converted->linesize);
    return true;
}

bool video_add(Video *video, const VideoFrame *frame, Error *error) {
    return video->gif ? gif_add(video->gif, frame->rgb, error)
                      : movie_file_send(&video->movie, frame->converted, 1, error);
}

void video_frame_free(VideoFrame *frame) {
    movie_file_free_frame(&frame->converted);
    free(frame->flattened.pixels.items);
    *frame = (VideoFrame){0};
}

bool video_finish(Video *video, Error *error) {
    return (!video->gif || gif_encode_all(video->gif, &video->movie, error)) &&
           movie_file_finish(&video->movie, video->fingerprint, error);
}

void video_close(Video *video) {
    if (!video)
        return;
    movie_file_close(&video->movie);
    gif_close(video->gif);
    free(video);
}
