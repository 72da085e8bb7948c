#include "io/video/codec.h"

#include "core/base/path.h"

#define DEFAULT_PRESET "veryfast"

const char *const VIDEO_CODECS[] = {"h264", "h265", "vp9", NULL};
const char *const VIDEO_PRESETS[] = {"ultrafast", "superfast", "veryfast", "faster",   "fast",
                                     "medium",    "slow",      "slower",   "veryslow", NULL};

static void configure_x264(VideoQuality quality, AVDictionary **options) {
    ffmpeg.av_dict_set_int(options, "crf", quality.crf, 0);
    ffmpeg.av_dict_set(options, "preset", quality.preset, 0);
    // Otherwise the pixels depend on the processor's instruction set.
    ffmpeg.av_dict_set(options, "x264-params", "cpu-independent=1", 0);
}

// It has no presets and no constant rate factor, so the quantiser is held at that number.
static void configure_openh264(VideoQuality quality, AVDictionary **options) {
    ffmpeg.av_dict_set_int(options, "qmin", quality.crf, 0);
    ffmpeg.av_dict_set_int(options, "qmax", quality.crf, 0);
    ffmpeg.av_dict_set(options, "profile", "high", 0);
    // Its threads divide a frame by their timing, which would change the bytes from run to run.
    ffmpeg.av_dict_set_int(options, "threads", 1, 0);
}

static void configure_x265(VideoQuality quality, AVDictionary **options) {
    ffmpeg.av_dict_set_int(options, "crf", quality.crf, 0);
    ffmpeg.av_dict_set(options, "preset", quality.preset, 0);
    // It has a log and a pool of threads of its own, and its `info` names the processor.
    ffmpeg.av_dict_set(options, "x265-params", "log-level=none:pools=4:frame-threads=1:info=0", 0);
}

static void configure_vp9(VideoQuality quality, AVDictionary **options) {
    ffmpeg.av_dict_set_int(options, "crf", quality.crf, 0);
    static const struct {
        const char *deadline;
        int speed;
    } speeds[] = {{"realtime", 8}, {"realtime", 7}, {"realtime", 6}, {"good", 5}, {"good", 4},
                  {"good", 3},     {"good", 2},     {"good", 1},     {"good", 0}};
    _Static_assert(COUNT_OF(speeds) == COUNT_OF(VIDEO_PRESETS) - 1, "one for each preset");
    size_t index = 0;
    while (index + 1 < COUNT_OF(speeds) && strcmp(VIDEO_PRESETS[index], quality.preset) != 0)
        index++;
    ffmpeg.av_dict_set(options, "deadline", speeds[index].deadline, 0);
    ffmpeg.av_dict_set_int(options, "cpu-used", speeds[index].speed, 0);
    ffmpeg.av_dict_set_int(options, "row-mt", 1, 0);
    ffmpeg.av_dict_set_int(options, "b", 0, 0); // no bit rate to keep to, only a quality
}

// The first row with an extension is its default codec. A codec's rows are adjacent, best first.
// H.264's limits are from its table A-1, and H.265's from its general tier and level limits. VP9's
// levels only describe decoders: no stream declares one.
// clang-format off
static const Codec CODECS[] = {
    {"h264", "H.264", ".mp4", "mp4", "libx264", AV_PIX_FMT_YUV420P, configure_x264,
     .default_crf = 18, .max_crf = 51, .needs_even_sides = true,
     .level = {16, 35651584, 4278190080, "8192x4320"}}, // 6.2
    {"h264", "H.264 from OpenH264", ".mp4", "mp4", "libopenh264", AV_PIX_FMT_YUV420P,
     configure_openh264, .default_crf = 18, .max_crf = 51, .needs_even_sides = true,
     .min_side = 16, .level = {16, 9437184, 530841600, "4096x2304"}}, // 5.2
    // Apple's players refuse the muxer's own tag, hev1.
    {"h265", "H.265", ".mp4", "mp4", "libx265", AV_PIX_FMT_YUV420P, configure_x265,
     .default_crf = 20, .max_crf = 51, .needs_even_sides = true, .min_side = 16,
     .tag = MKTAG('h', 'v', 'c', '1'), .level = {8, 35651584, 4278190080, "8192x4320"}}, // 6.2
    // WebM counts time in milliseconds.
    {"vp9", "VP9", ".webm", "webm", "libvpx-vp9", AV_PIX_FMT_YUV420P, configure_vp9,
     .default_crf = 24, .max_crf = 63, .max_fps = 1000},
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
    if (!codec->configure && (quality.crf || quality.preset))
        return FAIL(error, "%s does not apply to a %s; for a smaller file, lower the size or rate",
                    quality.crf ? "--crf" : "--preset", codec->title);
    return quality.crf <= codec->max_crf ||
           FAIL(error, "--crf %d: expected a whole number from %d to %d for %s", quality.crf,
                VIDEO_MIN_CRF, codec->max_crf, codec->title);
}

static bool check_size_and_rate(const Codec *codec, VideoFormat format, Error *error) {
    int width = format.width, height = format.height;
    if (width < codec->min_side || height < codec->min_side)
        return FAIL(error, "%s needs a width and height of at least %d, but the size is %dx%d",
                    codec->title, codec->min_side, width, height);
    if (codec->needs_even_sides && (width % 2 || height % 2))
        return FAIL(error, "%s needs an even width and height, but the size is %dx%d; try %dx%d",
                    codec->title, width, height, width + width % 2, height + height % 2);
    return !codec->max_fps || rate_value(format.rate) <= codec->max_fps ||
           FAIL(error, "a %s file holds at most %d frames a second; lower --fps, or use .mp4",
                codec->extension, codec->max_fps);
}

static bool check_level(const Codec *codec, VideoFormat format, Error *error) {
    int width = format.width, height = format.height;
    if (ffmpeg.av_image_check_size((unsigned)width, (unsigned)height, 0, NULL) < 0)
        return FAIL(error, "FFmpeg cannot hold a frame of %dx%d in any format; lower the size",
                    width, height);
    const CodecLevel *level = &codec->level;
    if (level->max_pixels == 0)
        return true;
    int padded_width = FFALIGN(width, level->block_side),
        padded_height = FFALIGN(height, level->block_side);
    double pixels = (double)padded_width * padded_height;
    // The standards also limit the longer side, to that of a frame eight times as long as wide.
    double side = FFMAX(padded_width, padded_height);
    if (pixels > level->max_pixels || side * side > 8 * level->max_pixels)
        return FAIL(error,
                    "%dx%d is too large for %s, which holds up to about %s; lower the size, or use "
                    ".webm",
                    width, height, codec->title, level->example);
    return pixels * rate_value(format.rate) <= level->max_per_second ||
           FAIL(error, "at %dx%d, %s holds at most %d frames a second; lower --fps or the size",
                width, height, codec->title, (int)(level->max_per_second / pixels));
}

// The first row for that codec whose encoder this FFmpeg has, or NULL.
static const Codec *find_available(const char *name) {
    for (const Codec *codec = CODECS; codec < CODECS + COUNT_OF(CODECS); codec++)
        if (strcmp(name, codec->name) == 0 && ffmpeg.avcodec_find_encoder_by_name(codec->encoder))
            return codec;
    return NULL;
}

static bool fail_no_encoder(const Codec *wanted, Error *error) {
    const Codec *other = NULL;
    for (size_t i = 0; !other && i < COUNT_OF(CODECS); i++)
        other =
            strcmp(CODECS[i].extension, wanted->extension) ? find_available(CODECS[i].name) : NULL;
    return FAIL(error, "this FFmpeg has no software encoder for %s; %s%s%sinstall one with %s",
                wanted->title, other ? "use a name ending in " : "", other ? other->extension : "",
                other ? ", or " : "", wanted->encoder);
}

bool codec_choose(const char *path, VideoFormat format, const Codec **codec, Error *error) {
    const char *name = format.quality.codec;
    if (!find(NULL, path))
        return FAIL(error, "%s: a movie's name must end in .mp4, .webm or .gif", path);
    const Codec *found = find(name, path);
    if (!found)
        return FAIL(error,
                    "%s: --codec %s does not apply to a %s file; it needs a name ending in %s",
                    path, name, path_extension(path), video_extension(name));
    if (path_is_stream(path))
        return FAIL(error, "%s: cannot write a movie to a device or a pipe", path);
    if (!check_quality(found, format.quality, error) || !ffmpeg_load(error))
        return FAIL_PREFIXED(error, "%s: ", path);
    *codec = find_available(found->name);
    bool ok = *codec
                  ? check_size_and_rate(*codec, format, error) && check_level(*codec, format, error)
                  : fail_no_encoder(found, error);
    return ok || FAIL_PREFIXED(error, "%s: ", path);
}

VideoQuality codec_quality(const Codec *codec, VideoQuality quality) {
    return (VideoQuality){codec->name, quality.preset ? quality.preset : DEFAULT_PRESET,
                          quality.crf ? quality.crf : codec->default_crf, quality.progress};
}

AVDictionary *codec_options(const Codec *codec, VideoQuality quality) {
    AVDictionary *options = NULL;
    if (codec->configure)
        codec->configure(codec_quality(codec, quality), &options);
    return options;
}
