#include "cli/options.h"

#include "cli/common_options.h"
#include "cli/figure_options.h"
#include "cli/option_table.h"
#include "cli/overlay_options.h"
#include "core/base/path.h"
#include "core/base/suggestion.h"
#include "core/base/text.h"

#include <string.h>

static bool is_named(const char *name, const char *word, size_t length) {
    return name && strlen(name) == length && strncmp(name, word, length) == 0;
}

// What does the job of a flag that a user may well expect.
static const char *hint_for(const char *word, size_t length, unsigned takes) {
    static const struct {
        const char *name;
        unsigned needs;
        const char *hint;
    } hints[] = {
        {"--duration", TAKES_SET, "use --set time.duration=SECONDS"},
        {"--solver", TAKES_SET, "use --set physics.solver=NAME"},
        {"--seed", TAKES_LOOK, "use --set render.seed=N"},
        {"--resolution", TAKES_LOOK, "use --size WxH"},
        {"--width", TAKES_LOOK, "use --size WxH"},
        {"--height", TAKES_LOOK, "use --size WxH"},
        {"--time", TAKES_RANGE, "use --at SECONDS"},
        {"--frames", TAKES_VIDEO, "give it to topple render, and then to topple encode"},
    };
    for (size_t i = 0; i < COUNT_OF(hints); i++)
        if (is_named(hints[i].name, word, length) && (takes & hints[i].needs))
            return hints[i].hint;
    return NULL;
}

static bool find_option(const char *word, const char *command, unsigned takes, const Option **found,
                        Error *error) {
    size_t length = strcspn(word, "=");
    Suggestion suggestion = {.word = word};
    const char *hint = hint_for(word, length, takes);
    for (const Option *option = OPTIONS; option < OPTIONS + OPTION_COUNT; option++) {
        if (is_named(option->name, word, length) || is_named(option->short_name, word, length)) {
            *found = option;
            return (option->group & takes) ||
                   FAIL(error, "%s does not apply to \"%s\"; %s%ssee topple %s --help",
                        option->name, command, hint ? hint : "", hint ? ", or " : "", command);
        }
        if (option->group & takes)
            suggestion_offer(&suggestion, option->name);
    }
    if (hint)
        return FAIL(error, "unknown option %.*s; %s", (int)length, word, hint);
    return FAIL(error, "unknown option %.*s; the nearest is %s. See topple %s --help", (int)length,
                word, suggestion.nearest, command);
}

static void add_wording(Options *options, const char *flag, const char *value) {
    Hash *wording = &options->figure.wording;
    *wording = hash_join(*wording, hash_join(hash_text(flag), hash_text(value)));
}

// `value` is NULL if there is none.
static bool apply(const Option *option, const char *value, Options *options, Error *error) {
    if (option->parse && !value)
        return FAIL(error, "%s needs a value: %s", option->name, option->value);
    if (!(option->group & (TAKES_OUTPUT | TAKES_RUNS | TAKES_ALWAYS)))
        add_wording(options, option->name, value ? value : "");
    if (option->group == TAKES_LOOK && option->parse != common_parse_size &&
        option->parse != figure_parse_title)
        options->picture_flag = option->name;
    if (option->parse)
        return option->parse(value, options, error) ||
               FAIL_WITHIN(error, "%s %.200s: expected ", option->name, value);
    *(bool *)((char *)options + option->member) = true;
    return !value || FAIL(error, "%s takes no value", option->name);
}

static bool add_input(const char *word, const char *command, unsigned takes, Options *options,
                      Error *error) {
    add_wording(options, "", word);
    if (options->input && (takes & TAKES_FIGURE)) {
        ARRAY_PUSH(options->figure.inputs, word);
        return true;
    }
    if (options->second_input)
        return FAIL(error, "\"%s\" takes two inputs, but got a third, \"%s\"", command, word);
    // The shell has expanded a series such as run.*.dump.
    if (options->input && (takes & TAKES_SET) && !(takes & TAKES_COMPARE) &&
        !path_has_extension(options->input, ".json") &&
        !path_has_extension(options->input, ".tpk")) {
        ARRAY_PUSH(options->more_inputs, word);
        return true;
    }
    if (options->input && !(takes & TAKES_COMPARE))
        return FAIL(error, "\"%s\" takes one input, but got \"%s\" and \"%s\"", command,
                    options->input, word);
    *(options->input ? &options->second_input : &options->input) = word;
    return true;
}

bool options_parse(char *const *words, const char *command, unsigned takes, Options *options,
                   Error *error) {
    *options = (Options){.step = 1, .shards = 1};
    bool only_paths = false;
    for (const char *word; !options->help && (word = *words++);) {
        const Option *option;
        if (only_paths || word[0] != '-' || !word[1]) {
            if (!add_input(word, command, takes, options, error))
                return false;
        } else if (strcmp(word, "--") == 0) {
            only_paths = true;
        } else if (find_option(word, command, takes | TAKES_ALWAYS, &option, error)) {
            const char *equals = strchr(word, '=');
            const char *value = equals ? equals + 1 : option->parse && *words ? *words++ : NULL;
            if (!apply(option, value, options, error))
                return false;
        } else {
            return false;
        }
    }
    overlay_options_finish(options, takes & TAKES_FIGURE);
    for (size_t i = 0; i < options->import_keys.count; i++)
        ARRAY_PUSH(options->overrides, options->import_keys.items[i]);
    bool takes_two = takes & TAKES_COMPARE;
    return options->help || (takes & TAKES_NO_INPUT) ||
           (takes_two ? options->second_input : options->input) ||
           FAIL(error, "\"%s\" needs %s; see topple %s --help", command,
                takes_two ? "two inputs" : "an input", command);
}

void options_free(Options *options) {
    free(options->overrides.items);
    free(options->more_inputs.items);
    texts_free(&options->import_keys);
    texts_free(&options->shorthands);
    figure_request_free(&options->figure);
    free(options->compare.ignored.items);
    free(options->compare.runs.items);
    free(options->compare.new_overrides.items);
}
