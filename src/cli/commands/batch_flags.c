#include "cli/commands/batch_flags.h"

#include "cli/command_line.h"
#include "cli/commands/film_options.h"
#include "cli/options/frames.h"

typedef struct {
    GeneralOptions general;
    SourceOptions source;
    CaseRequest panels;
    VideoQuality video;
    FrameOptions frames;
    StringList times;
    StillFraming framing;
} JobFlags;

#define AT(member) offsetof(JobFlags, member)
#define FLAGS_COMMAND(name_, ...)                                                                  \
    {                                                                                              \
        .name = (name_), .inputs = INPUTS_OPTIONAL, .options_size = sizeof(JobFlags),              \
        .groups = (const OptionGroup[]) {                                                          \
            __VA_ARGS__, { 0 }                                                                     \
        }                                                                                          \
    }

static const Command READING = FLAGS_COMMAND("batch", SOURCE_GROUPS(JobFlags));
static const Command DRAWING =
    FLAGS_COMMAND("batch", SOURCE_GROUPS(JobFlags), LOOK_GROUP(JobFlags), FPS_GROUP(JobFlags));

bool batch_flags_parse_scene(StringList *words, bool takes_look, SceneFlags *parsed, Error *error) {
    const Command *command = takes_look ? &DRAWING : &READING;
    StringList taken = {0};
    size_t left = 0;
    for (size_t i = 0; i < words->count; i++)
        if (command_line_lists(command, words->items[i]))
            ARRAY_PUSH(taken, words->items[i]);
        else
            words->items[left++] = words->items[i];
    words->count = left;
    JobFlags *flags = (JobFlags *)command_line_new(command);
    bool ok = command_line_parse_flags(command, (const Command *[]){NULL}, &taken, &flags->general,
                                       error);
    Overrides overrides = source_options_finish(&flags->source);
    for (size_t i = 0; ok && i < overrides.count; i++)
        ARRAY_PUSH(parsed->sets, text_format("%s", overrides.items[i]));
    parsed->flags = flags->source.flags;
    command_line_free(command, &flags->general);
    free(taken.items);
    return ok;
}

// The batch names the outputs, keeps the runs, and divides the frames.
static bool check_not_reserved(const Job *job, Error *error) {
    static const char *const reserved[] = {"--output", "--runs", "--shard", "--frames", "--help"};
    for (size_t i = 0; i < job->options.count; i++) {
        const char *word = job->options.items[i];
        size_t length = strcspn(word, "=");
        for (size_t k = 0; k < COUNT_OF(reserved); k++)
            if (strlen(reserved[k]) == length && strncmp(word, reserved[k], length) == 0)
                return FAIL(error, "%s does not apply in a batch's movie or still", reserved[k]);
    }
    return true;
}

// With the look too, so that a misspelt flag finds its nearest.
static const Command MOVIE = FLAGS_COMMAND(
    "movie", SOURCE_GROUPS(JobFlags), LOOK_GROUP(JobFlags), {&PANEL_OPTIONS, AT(panels)},
    {&VIDEO_OPTIONS, AT(video)}, {&TIMINGS_OPTIONS}, {&FORCE_OPTIONS});
static const Command STILL = FLAGS_COMMAND(
    "render", SOURCE_GROUPS(JobFlags), LOOK_GROUP(JobFlags), {&PANEL_OPTIONS, AT(panels)},
    {&FRAME_OPTIONS, AT(frames)}, {&TIME_OPTIONS, AT(times)}, {&FRAMING_OPTIONS, AT(framing)},
    {&TIMINGS_OPTIONS}, {&FORCE_OPTIONS});

bool batch_flags_read_job(const Command *const *commands, Job *job, Error *error) {
    const Command *command = job->entry->type == JOB_MOVIE ? &MOVIE : &STILL;
    JobFlags *flags = (JobFlags *)command_line_new(command);
    bool ok = check_not_reserved(job, error) &&
              command_line_parse_flags(command, commands, &job->options, &flags->general, error) &&
              (!flags->times.count || !flags->frames.has_frame ||
               FAIL(error, "give \"frame\" or \"at\", not both"));
    job->video = flags->video;
    job->framing = flags->framing;
    job->frame = flags->times.count ? FRAME_UNKNOWN : flags->frames.first;
    ARRAY_COPY(job->panels.inputs, flags->panels.inputs);
    ARRAY_COPY(job->panels.variations, flags->panels.variations);
    ARRAY_COPY(job->panels.labels, flags->panels.labels);
    command_line_free(command, &flags->general);
    return ok;
}
