#include "cli/options/frames.h"

#include "core/model/input_limits.h"
#include "io/video/video.h"

static bool parse_frame(const Option *option, const char *text, void *member, Error *error) {
    FrameOptions *options = member;
    int frame = 0;
    options->has_frame = option_parse_int(option, text, &frame, error);
    options->first = options->last = frame;
    return options->has_frame;
}

static const Option FRAME[] = {{"--frame", "K", "only frame K", parse_frame, .max = MAX_FRAMES}};
const OptionTable FRAME_OPTIONS = OPTION_TABLE(FRAME, NULL);

static bool parse_frames(const Option *option, const char *text, void *member, Error *error) {
    (void)option;
    FrameOptions *options = member;
    options->step = 1;
    options->has_frames =
        text_parse_count(&text, MAX_FRAMES, &options->first) && option_take_char(&text, ':') &&
        text_parse_count(&text, MAX_FRAMES, &options->last) &&
        (!option_take_char(&text, ':') || text_parse_count(&text, MAX_FRAMES, &options->step)) &&
        !*text && options->first <= options->last && options->step > 0;
    return options->has_frames ||
           FAIL(error, "A:B or A:B:STEP, such as 0:120:10, with A no more than B and STEP above 0");
}

static const Option FRAMES[] = {
    {"--frames", "A:B[:STEP]", "only frames A to B, both included", parse_frames},
};
const OptionTable FRAMES_OPTIONS = OPTION_TABLE(FRAMES, NULL);

static void free_arguments(void *values) { free(((StringList *)values)->items); }

static const Option TIME[] = {
    {"--at", "MOMENTS", "such as 0.5,frame:30,75%,before,first-impact+0.1,peak,rest",
     option_append_text},
};
const OptionTable TIME_OPTIONS = OPTION_TABLE(TIME, NULL, free_arguments);

static const Option FRAMING[] = {
    {"--framing", "NAME", "own fits one picture to its moment; film keeps the film's camera (auto)",
     option_parse_enum, .choices = (const char *const[]){"auto", "own", "film", NULL}},
};
const OptionTable FRAMING_OPTIONS = OPTION_TABLE(FRAMING, NULL);

static const Option VIDEO[] = {
    {"--codec", "NAME", "h264 or h265 for .mp4 (h264); vp9 for .webm", option_parse_name,
     offsetof(VideoQuality, codec), .choices = VIDEO_CODECS},
    {"--preset", "NAME", "the encoder's effort, ultrafast to veryslow (veryfast)",
     option_parse_name, offsetof(VideoQuality, preset), .choices = VIDEO_PRESETS},
    {"--crf", "N", "the encoder's quality; 1 is the best (h264 18, h265 20, vp9 24)",
     option_parse_int, offsetof(VideoQuality, crf), .min = VIDEO_MIN_CRF, .max = VIDEO_MAX_CRF},
};
const OptionTable VIDEO_OPTIONS = OPTION_TABLE(VIDEO, NULL);
