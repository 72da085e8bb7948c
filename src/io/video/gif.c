#include "io/video/gif.h"

#include "io/video/dither.h"
#include "io/video/spool.h"

// In ticks. Browsers stretch a shorter delay to a tenth of a second.
enum { MIN_DELAY = 2, MAX_DELAY = UINT16_MAX };

struct Gif {
    VideoFormat format;
    long frames;
    ColorHistogram histogram;
    FrameSpool spool;
    AVFrame *frame_buffer;
};

static int64_t nearest_tick(Rate rate, long frame) {
    return ffmpeg.av_rescale_rnd(frame, (int64_t)GIF_TICKS_PER_SECOND * rate.seconds, rate.frames,
                                 AV_ROUND_NEAR_INF);
}

// A film that is too fast is resampled at the minimum delay. A frame that falls between two samples
// starts when the next frame does, and is dropped.
static int64_t start_tick(Rate rate, long frame) {
    enum { MAX_FPS = GIF_TICKS_PER_SECOND / MIN_DELAY };
    if (rate_value(rate) <= MAX_FPS)
        return nearest_tick(rate, frame);
    return MIN_DELAY *
           ffmpeg.av_rescale_rnd(frame, (int64_t)MAX_FPS * rate.seconds, rate.frames, AV_ROUND_UP);
}

static bool is_shown(Rate rate, long frame) {
    return start_tick(rate, frame + 1) > start_tick(rate, frame);
}

bool gif_open(VideoFormat format, Gif **gif, Error *error) {
    *gif = memory_new(1, sizeof **gif);
    (*gif)->format = format;
    return spool_open(&(*gif)->spool, 3 * (size_t)format.width * (size_t)format.height, error);
}

bool gif_add(Gif *gif, const Image *image, Error *error) {
    if (!is_shown(gif->format.rate, gif->frames++))
        return true;
    palette_histogram_add(&gif->histogram, image);
    return spool_write(&gif->spool, image->pixels.items, error);
}

static bool send_frame(Gif *gif, Dither *dither, MovieFile *movie, int64_t end, Error *error) {
    const uint8_t *pixels;
    if (!spool_read(&gif->spool, &pixels, error) ||
        !movie_file_prepare_frame(movie, &gif->frame_buffer, error))
        return false;
    AVFrame *frame_buffer = gif->frame_buffer;
    // The unused entries are transparent. The encoder puts one where a pixel does not change.
    uint32_t entries[AVPALETTE_COUNT] = {0};
    for (int i = 0; i < dither->palette.count; i++)
        entries[i] = 0xff000000 | dither->palette.colors[i];
    memcpy(frame_buffer->data[1], entries, sizeof entries);
    for (int y = 0; y < frame_buffer->height; y++)
        dither_row(dither, pixels + 3 * (size_t)frame_buffer->width * (size_t)y,
                   frame_buffer->width, y,
                   frame_buffer->data[0] + (ptrdiff_t)frame_buffer->linesize[0] * y);
    bool ok = true;
    while (ok && movie->ticks < end) {
        int64_t left = end - movie->ticks;
        ok = movie_file_send(movie, frame_buffer, left > MAX_DELAY ? MAX_DELAY / 2 : left, error);
    }
    return ok;
}

static bool report(const Gif *gif, long done, Error *error) {
    const Progress *progress = gif->format.quality.progress;
    return !progress || progress_update(progress, "dithering", done, gif->frames, error);
}

static bool send_frames(Gif *gif, Dither *dither, MovieFile *movie, Error *error) {
    Rate rate = gif->format.rate;
    int64_t total = FFMAX(nearest_tick(rate, gif->frames), MIN_DELAY);
    for (long frame = 0; movie->ticks < total; frame++) {
        // The last frame absorbs any remainder that is too short for another.
        int64_t next = start_tick(rate, frame + 1);
        int64_t end = next > total - MIN_DELAY ? total : next;
        if (!report(gif, frame, error) ||
            (is_shown(rate, frame) && !send_frame(gif, dither, movie, end, error)))
            return false;
    }
    return report(gif, gif->frames, error);
}

bool gif_encode_all(Gif *gif, MovieFile *movie, Error *error) {
    Palette palette;
    if (!palette_choose(&gif->histogram, &palette, error))
        return FAIL_PREFIXED(error, "%s: ", movie->file.name);
    palette_histogram_free(&gif->histogram);
    Dither dither;
    dither_init(&dither, &palette);
    bool ok = spool_rewind(&gif->spool, error) && send_frames(gif, &dither, movie, error);
    dither_free(&dither);
    return ok;
}

void gif_close(Gif *gif) {
    if (!gif)
        return;
    palette_histogram_free(&gif->histogram);
    spool_close(&gif->spool);
    movie_file_free_frame(&gif->frame_buffer);
    free(gif);
}
