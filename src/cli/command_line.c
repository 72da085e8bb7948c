#include "cli/command_line.h"

#include "core/base/path.h"
#include "core/base/suggestion.h"

typedef struct {
    const Option *option; // NULL if there is none
    const OptionGroup *group;
} OptionMatch;

static const OptionGroup UNIVERSAL_GROUP = {&UNIVERSAL_OPTIONS};

// The command's own groups, then the universal one, then NULL.
static const OptionGroup *next_group(const Command *command, const OptionGroup *group) {
    if (group == &UNIVERSAL_GROUP)
        return NULL;
    group = group ? group + 1 : command->groups;
    return group->table ? group : &UNIVERSAL_GROUP;
}

#define FOR_EACH_GROUP(group, command)                                                             \
    for (const OptionGroup *(group) = NULL; ((group) = next_group(command, group));)
#define FOR_EACH_OPTION(option, table)                                                             \
    for (const Option *(option) = (table)->options; (option) < (table)->options + (table)->count;  \
         (option)++)

GeneralOptions *command_line_new(const Command *command) {
    return memory_new(1, command->options_size);
}

void command_line_free(const Command *command, GeneralOptions *options) {
    FOR_EACH_GROUP(group, command) {
        if (group->table->free)
            group->table->free((char *)options + group->offset);
    }
    free(options->inputs.items);
    free(options->flags.items);
    free(options->values.items);
    free(options);
}

// The word may go on with =VALUE.
static bool is_named(const char *name, const char *word) {
    size_t length = strcspn(word, "=");
    return name && strlen(name) == length && strncmp(name, word, length) == 0;
}

static OptionMatch match(const Command *command, const char *word) {
    FOR_EACH_GROUP(group, command) {
        FOR_EACH_OPTION(option, group->table) {
            if (is_named(option->name, word) || is_named(option->short_name, word))
                return (OptionMatch){option, group};
        }
    }
    return (OptionMatch){0};
}

// What does the job of a flag that a user may well expect.
static const char *hint_for(const Command *command, const char *word) {
    static const struct {
        const char *name;
        const char *needs; // a flag that the command must have
        const char *hint;
    } hints[] = {
        {"--duration", "--set", "use --set time.duration=SECONDS"},
        {"--solver", "--set", "use --set physics.solver=NAME"},
        {"--seed", "--size", "use --set render.seed=N"},
        {"--resolution", "--size", "use --size WxH"},
        {"--width", "--size", "use --size WxH"},
        {"--height", "--size", "use --size WxH"},
        {"--time", "--shard", "use --at SECONDS"},
        {"--frames", "--codec", "give it to topple render, and then to topple encode"},
    };
    for (size_t i = 0; i < COUNT_OF(hints); i++)
        if (is_named(hints[i].name, word) && match(command, hints[i].needs).option)
            return hints[i].hint;
    return NULL;
}

static bool fail_unknown(const Command *command, const Command *const *commands, const char *word,
                         Error *error) {
    const char *hint = hint_for(command, word), *name = command->name;
    for (; *commands; commands++) {
        const Option *foreign = match(*commands, word).option;
        if (foreign)
            return FAIL(error, "%s does not apply to \"%s\"; %s%ssee topple %s --help",
                        foreign->name, name, hint ? hint : "", hint ? ", or " : "", name);
    }
    int length = (int)strcspn(word, "=");
    if (hint)
        return FAIL(error, "unknown option %.*s; %s", length, word, hint);
    Suggestion suggestion = {.word = word};
    FOR_EACH_GROUP(group, command) {
        FOR_EACH_OPTION(option, group->table) {
            if (option->help)
                suggestion_offer(&suggestion, option->name);
        }
    }
    return FAIL(error, "unknown option %.*s; the nearest is %s. See topple %s --help", length, word,
                suggestion.nearest, name);
}

static void add_to_fingerprint(GeneralOptions *options, const char *flag, const char *value) {
    options->fingerprint =
        hash_combine(options->fingerprint, hash_combine(hash_text(flag), hash_text(value)));
}

// `value` is NULL if there is none.
static bool apply(OptionMatch found, const char *value, GeneralOptions *options, Error *error) {
    const Option *option = found.option;
    if (option->placeholder && !value)
        return FAIL(error, "%s needs a value: %s", option->name, option->placeholder);
    size_t offset = found.group->offset + option->offset;
    if (offset >= sizeof *options && option->help)
        add_to_fingerprint(options, option->name, value ? value : "");
    ARRAY_PUSH(options->flags, option->name);
    ARRAY_PUSH(options->values, value);
    void *member = (char *)options + offset;
    if (option->placeholder)
        return option->parse(option, value, member, error) ||
               FAIL_PREFIXED(error, "%s %.200s: expected ", option->name, value);
    if (value)
        return FAIL(error, "%s takes no value", option->name);
    if (option->parse)
        return option->parse(option, "", member, error);
    *(bool *)member = true;
    return true;
}

static bool add_input(const Command *command, const char *word, GeneralOptions *options,
                      Error *error) {
    add_to_fingerprint(options, "", word);
    size_t count = ARRAY_PUSH(options->inputs, word) + 1;
    const char *first = options->inputs.items[0];
    if (count == 1 || command->inputs == INPUTS_MANY)
        return true;
    if (command->inputs == INPUTS_TWO)
        return count == 2 ||
               FAIL(error, "\"%s\" takes two inputs, but got a third, \"%s\"", command->name, word);
    // The shell may have expanded a series such as run.*.dump.
    return (command->inputs == INPUTS_SERIES && !path_has_extension(first, ".json") &&
            !path_has_extension(first, ".tpk")) ||
           FAIL(error, "\"%s\" takes one input, but got \"%s\" and \"%s\"", command->name, first,
                word);
}

// An optional value is any word that is neither a flag nor a file's name. `word` may be NULL.
static bool is_value(const Option *option, const char *word) {
    return option->placeholder && word &&
           !(option->implied && (*word == '-' || strpbrk(word, "./")));
}

bool command_line_parse(const Command *command, const Command *const *commands, char *const *words,
                        GeneralOptions *options, Error *error) {
    bool only_paths = false;
    for (const char *word; !options->help && (word = *words++);) {
        if (only_paths || word[0] != '-' || !word[1]) {
            if (!add_input(command, word, options, error))
                return false;
        } else if (strcmp(word, "--") == 0) {
            only_paths = true;
        } else {
            OptionMatch found = match(command, word);
            if (!found.option)
                return fail_unknown(command, commands, word, error);
            const char *equals = strchr(word, '=');
            const char *value = equals                           ? equals + 1
                                : is_value(found.option, *words) ? *words++
                                                                 : found.option->implied;
            if (!apply(found, value, options, error))
                return false;
        }
    }
    size_t needed = command->inputs == INPUTS_OPTIONAL ? 0 : command->inputs == INPUTS_TWO ? 2 : 1;
    return options->help || options->inputs.count >= needed ||
           FAIL(error, "\"%s\" needs %s; see topple %s --help", command->name,
                needed == 2 ? "two inputs" : "an input", command->name);
}

bool command_line_parse_flags(const Command *command, const Command *const *commands,
                              const StringList *flags, GeneralOptions *options, Error *error) {
    for (size_t i = 0; i < flags->count; i++) {
        const char *words[] = {flags->items[i], NULL};
        if (!command_line_parse(command, commands, (char *const *)(void *)words, options, error))
            return false;
    }
    return true;
}

bool command_line_lists(const Command *command, const char *word) {
    OptionMatch found = match(command, word);
    return found.option && found.group != &UNIVERSAL_GROUP;
}

static void print_table(const OptionTable *table) {
    FOR_EACH_OPTION(option, table) {
        char usage[40];
        snprintf(usage, sizeof usage, "%s%s%s %s", option->short_name ? option->short_name : "",
                 option->short_name ? ", " : "", option->name,
                 option->placeholder ? option->placeholder : "");
        if (option->help)
            printf("  %-21s %s\n", usage, option->help);
    }
}

void command_line_print_help(const Command *command) {
    printf("Usage: topple %s %s [OPTIONS]\n\n%s\n\nOptions:\n", command->name, command->usage,
           command->description);
    FOR_EACH_GROUP(group, command) {
        if (!group->table->heading)
            print_table(group->table);
    }
    FOR_EACH_GROUP(group, command) {
        if (group->table->heading) {
            printf("\n%s:\n", group->table->heading);
            print_table(group->table);
        }
    }
    printf("\nExample:\n  %s\n", command->example);
}
