#include "cli/options/source.h"

#include "io/json/json.h"

void source_options_add_string(TextList *sets, const char *key, const char *text) {
    ARRAY_PUSH(*sets, json_assignment(key, cJSON_CreateString(text)));
}

static void append_all(StringList *overrides, const TextList *sets) {
    for (size_t i = 0; i < sets->count; i++)
        ARRAY_PUSH(*overrides, sets->items[i]);
}

Overrides source_options_finish(SourceOptions *options) {
    StringList *overrides = &options->overrides;
    overrides->count = 0;
    if (options->forgets_display)
        ARRAY_PUSH(*overrides, "display={}");
    if (options->studio)
        ARRAY_PUSH(*overrides, options->studio);
    ARRAY_APPEND(*overrides, options->sets);
    bool sets_ground = false;
    for (size_t i = 0; i < options->sets.count; i++)
        sets_ground |= strstr(options->sets.items[i], "render.ground=") != NULL;
    if (options->ground && !sets_ground)
        ARRAY_PUSH(*overrides, options->ground);
    if (options->title && *options->title)
        source_options_add_string(&options->look_sets, "overlay.title", options->title);
    else if (options->title)
        ARRAY_PUSH(options->look_sets, text_format("overlay.title=null"));
    chart_flags_add_sets(&options->chart, &options->look_sets);
    append_all(overrides, &options->look_sets);
    if (options->outlines)
        ARRAY_PUSH(*overrides, "render.outlines=true");
    append_all(overrides, &options->trajectory_sets);
    return (Overrides){overrides->items, overrides->count};
}

static void free_source_options(void *values) {
    SourceOptions *options = values;
    free(options->studio);
    free(options->sets.items);
    free(options->overrides.items);
    text_list_free(&options->look_sets);
    text_list_free(&options->trajectory_sets);
}

static const Option SET[] = {
    {"--set", "PATH=VALUE", "change a scene key, such as bodies.ball.mass=20; may be repeated",
     option_append_assignment, offsetof(SourceOptions, sets)},
    {"--batch-job", .offset = offsetof(SourceOptions, is_batch_job)},
};
const OptionTable SET_OPTIONS = OPTION_TABLE(SET, NULL, free_source_options);

static bool parse_rate(const Option *option, const char *text, void *member, Error *error) {
    (void)option;
    return rate_parse(text, member) || FAIL(error, RATE_EXPECTED);
}

static const Option FPS[] = {
    {"--fps", "RATE", "the film's frame rate, such as 30 or 30000/1001", parse_rate},
};
const OptionTable FPS_OPTIONS = OPTION_TABLE(FPS, NULL);
