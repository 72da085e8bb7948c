#include "io/video/codec.h"

#include "core/base/path.h"

#define USUAL_PRESET "veryfast"

const char *const VIDEO_CODECS[] = {"h264", "h265", "vp9", NULL};
const char *const VIDEO_PRESETS[] = {"ultrafast", "superfast", "veryfast", "faster",   "fast",
                                     "medium",    "slow",      "slower",   "veryslow", NULL};

static void tune_x264(const char *preset, AVDictionary **options) {
    ffmpeg.av_dict_set(options, "preset", preset, 0);
    // Otherwise the pixels depend on the processor's instruction set.
    ffmpeg.av_dict_set(options, "x264-params", "cpu-independent=1", 0);
}

static void tune_x265(const char *preset, AVDictionary **options) {
    ffmpeg.av_dict_set(options, "preset", preset, 0);
    // It has a log and a pool of threads of its own, and its `info` names the processor.
    ffmpeg.av_dict_set(options, "x265-params", "log-level=none:pools=4:frame-threads=1:info=0", 0);
}

static void tune_vp9(const char *preset, AVDictionary **options) {
    static const struct {
        const char *deadline;
        int speed;
    } efforts[] = {{"realtime", 8}, {"realtime", 7}, {"realtime", 6}, {"good", 5}, {"good", 4},
                   {"good", 3},     {"good", 2},     {"good", 1},     {"good", 0}};
    _Static_assert(COUNT_OF(efforts) == COUNT_OF(VIDEO_PRESETS) - 1, "one for each preset");
    size_t index = 0;
    while (index + 1 < COUNT_OF(efforts) && strcmp(VIDEO_PRESETS[index], preset) != 0)
        index++;
    ffmpeg.av_dict_set(options, "deadline", efforts[index].deadline, 0);
    ffmpeg.av_dict_set_int(options, "cpu-used", efforts[index].speed, 0);
    ffmpeg.av_dict_set_int(options, "row-mt", 1, 0);
    ffmpeg.av_dict_set_int(options, "b", 0, 0); // no bit rate to keep to, only a quality
}

// The first with an extension is the usual one for it.
// clang-format off
static const Codec CODECS[] = {
    {"h264", "H.264", ".mp4", "mp4", "libx264", AV_PIX_FMT_YUV420P, tune_x264,
     .usual_crf = 18, .worst_crf = 51, .needs_even_sides = true},
    // Apple's players refuse the muxer's own tag, hev1.
    {"h265", "H.265", ".mp4", "mp4", "libx265", AV_PIX_FMT_YUV420P, tune_x265,
     .usual_crf = 20, .worst_crf = 51, .needs_even_sides = true, .least_side = 16,
     .tag = MKTAG('h', 'v', 'c', '1')},
    // WebM counts time in milliseconds.
    {"vp9", "VP9", ".webm", "webm", "libvpx-vp9", AV_PIX_FMT_YUV420P, tune_vp9,
     .usual_crf = 24, .worst_crf = 63, .most_fps = 1000},
    {"gif", "GIF", ".gif", "gif", "gif", AV_PIX_FMT_PAL8},
};
// clang-format on

// Either may be NULL, for any.
static const Codec *find(const char *name, const char *path) {
    for (const Codec *codec = CODECS; codec < CODECS + COUNT_OF(CODECS); codec++)
        if ((!name || strcmp(name, codec->name) == 0) &&
            (!path || path_has_extension(path, codec->extension)))
            return codec;
    return NULL;
}

const char *video_extension(const char *codec) {
    const Codec *found = find(codec, NULL);
    return (found ? found : CODECS)->extension;
}

static bool check_quality(const Codec *codec, VideoQuality quality, Error *error) {
    if (!codec->tune && (quality.crf || quality.preset))
        return FAIL(error, "%s does not apply to a %s; for a smaller file, lower the size or rate",
                    quality.crf ? "--crf" : "--preset", codec->title);
    return quality.crf <= codec->worst_crf ||
           FAIL(error, "--crf %d: expected a whole number from %d to %d for %s", quality.crf,
                VIDEO_BEST_CRF, codec->worst_crf, codec->title);
}

static bool check_size_and_rate(const Codec *codec, VideoFormat format, Error *error) {
    int width = format.width, height = format.height;
    if (width < codec->least_side || height < codec->least_side)
        return FAIL(error, "%s needs a width and height of at least %d, but the size is %dx%d",
                    codec->title, codec->least_side, width, height);
    if (codec->needs_even_sides && (width % 2 || height % 2))
        return FAIL(error, "%s needs an even width and height, but the size is %dx%d; try %dx%d",
                    codec->title, width, height, width + width % 2, height + height % 2);
    return !codec->most_fps || rate_value(format.rate) <= codec->most_fps ||
           FAIL(error, "a %s file holds at most %d frames a second; lower --fps, or use .mp4",
                codec->extension, codec->most_fps);
}

bool codec_choose(const char *path, VideoFormat format, const Codec **codec, Error *error) {
    const char *name = format.quality.codec;
    if (!find(NULL, path))
        return FAIL(error, "%s: a movie's name must end in .mp4, .webm or .gif", path);
    const Codec *found = *codec = find(name, path);
    if (!found)
        return FAIL(error,
                    "%s: --codec %s does not apply to a %s file; it needs a name ending in %s",
                    path, name, path_extension(path), video_extension(name));
    if (path_is_stream(path))
        return FAIL(error, "%s: cannot write a movie to a device or a pipe", path);
    if (!check_quality(found, format.quality, error) ||
        !check_size_and_rate(found, format, error) || !ffmpeg_load(error))
        return FAIL_WITHIN(error, "%s: ", path);
    return ffmpeg.avcodec_find_encoder_by_name(found->encoder) ||
           FAIL(error, "%s: this libavcodec has no %s encoder, for %s; install one that does", path,
                found->encoder, found->title);
}

VideoQuality codec_quality(const Codec *codec, VideoQuality quality) {
    return (VideoQuality){codec->name, quality.preset ? quality.preset : USUAL_PRESET,
                          quality.crf ? quality.crf : codec->usual_crf, quality.progress};
}

AVDictionary *codec_options(const Codec *codec, VideoQuality quality) {
    AVDictionary *options = NULL;
    if (codec->tune) {
        quality = codec_quality(codec, quality);
        ffmpeg.av_dict_set_int(&options, "crf", quality.crf, 0);
        codec->tune(quality.preset, &options);
    }
    return options;
}
