// The locale is never set, so numbers are read and written with a decimal point everywhere.
#include "cli/command.h"
#include "cli/command_line.h"
#include "cli/console.h"
#include "core/base/cores.h"
#include "core/base/suggestion.h"
#include "core/base/text.h"
#include "core/base/timings.h"
#include "run/version.h"

#include <errno.h>
#include <string.h>

enum { EXIT_DONE = 0, EXIT_DIFFERENT = 1, EXIT_ERROR = 2 };

static const Command *const COMMANDS[] = {
    &MOVIE_COMMAND,  &VIEW_COMMAND,   &SIMULATE_COMMAND, &RENDER_COMMAND,  &ENCODE_COMMAND,
    &IMPORT_COMMAND, &EXPORT_COMMAND, &FIGURE_COMMAND,   &COMPARE_COMMAND, &CHECK_COMMAND,
    &INFO_COMMAND,   &BATCH_COMMAND,  &NEW_COMMAND,      &SCHEMA_COMMAND,  NULL,
};

static void print_overview(FILE *stream) {
    fputs("topple turns a physics run into pictures and movies.\n\n"
          "Usage: topple COMMAND INPUT [OPTIONS]\n\nCommands:\n",
          stream);
    for (const Command *const *command = COMMANDS; *command; command++)
        fprintf(stream, "  %-10s%s\n", (*command)->name, (*command)->summary);
    fputs("\nExample:\n  topple new cradle\n"
          "  topple movie cradle.json --size 960x540 --fps 30 --quality draft\n\n"
          "topple COMMAND --help lists a command's options; topple --version prints the version.\n",
          stream);
}

static bool find_command(const char *name, const Command **found, Error *error) {
    Suggestion suggestion = {.word = name};
    for (const Command *const *command = COMMANDS; *command; command++) {
        *found = *command;
        if (strcmp(name, (*command)->name) == 0)
            return true;
        suggestion_offer(&suggestion, (*command)->name);
    }
    if (strpbrk(name, "./"))
        return FAIL(error, "unknown command \"%s\"; a command comes first, as in: topple movie %s",
                    name, name);
    return FAIL(error, "unknown command \"%s\"; the nearest is \"%s\". See topple --help", name,
                suggestion.nearest);
}

static void print_timings(void) {
    Timings timings = timings_read();
    fprintf(stderr, "%-12s%10s%10s\n", "stage", "CPU s", "serial");
    for (Phase i = 1; i <= PHASE_COUNT; i++) {
        Phase phase = i % PHASE_COUNT; // "other" comes last
        fprintf(stderr, "%-12s%10.4f%10.4f\n", PHASE_NAMES[phase], timings.seconds[phase],
                timings.serial_seconds[phase]);
    }
}

static bool run_command(const Command *command, GeneralOptions *options, bool *found_difference,
                        Error *error) {
    Isa isa;
    if (!cpu_choose_isa(getenv("TOPPLE_ISA"), &isa, error))
        return FAIL_PREFIXED(error, "TOPPLE_ISA: ");
    file_guard_enable(options->force);
    Console console;
    Progress progress = console_open(&console, options->quiet);
    if (options->output && strcmp(options->output, "-") == 0)
        console_avoid_standard_output(&console);
    if (options->timings)
        timings_start();
    Pool *pool = pool_create(options->threads ? options->threads : cores_available());
    Call call = {options, COMMANDS, {{pool, isa}, &progress, options->force, options->runs}};
    bool ok = command->execute(&call, options, error);
    *found_difference = call.found_difference;
    source_close(&call.source);
    pool_destroy(pool);
    console_clear_bar(&console);
    if (ok && options->timings)
        print_timings();
    return ok;
}

static bool dispatch(char *const *words, bool *found_difference, Error *error) {
    bool wants_help = strcmp(words[0], "--help") == 0 || strcmp(words[0], "-h") == 0 ||
                      strcmp(words[0], "help") == 0;
    if (strcmp(words[0], "--version") == 0) {
        puts("topple " VERSION);
        return true;
    }
    if (wants_help && !words[1]) {
        print_overview(stdout);
        return true;
    }
    const Command *command;
    if (!find_command(words[wants_help], &command, error))
        return false;
    GeneralOptions *options = command_line_new(command);
    bool ok = wants_help || command_line_parse(command, COMMANDS, words + 1, options, error);
    if (ok && (wants_help || options->help))
        command_line_print_help(command);
    else if (ok)
        ok = run_command(command, options, found_difference, error);
    command_line_free(command, options);
    return ok;
}

int main(int count, char **words) {
    if (count < 2) {
        print_overview(stderr);
        return EXIT_ERROR;
    }
    Error error;
    bool found_difference = false;
    if (dispatch(words + 1, &found_difference, &error) &&
        ((fflush(stdout) == 0 && !ferror(stdout)) ||
         FAIL(&error, "standard output: cannot write: %s", strerror(errno))))
        return found_difference ? EXIT_DIFFERENT : EXIT_DONE;
    console_print_error(error.message);
    return EXIT_ERROR;
}
