#include "cli/console.h"

#include "core/base/clock.h"
#include "core/base/temp_file.h"
#include "core/base/text.h"
#include "io/json/json.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

// Seconds.
#define BAR_INTERVAL 0.1
#define LOG_FIRST_LINE 1.0
#define LOG_INTERVAL 10.0

// A signal handler can reach nothing but a global.
static atomic_bool stop_requested;
static atomic_uint grace_seconds = 1;

// Outputs are renamed into place, so this corrupts none.
static void stop_immediately(int signal_number) {
    static const char message[] = "\ntopple: interrupted\n";
    static atomic_flag has_begun = ATOMIC_FLAG_INIT;
    (void)signal_number;
    if (atomic_flag_test_and_set(&has_begun))
        return;
    temp_file_remove_all();
    signal(SIGALRM, SIG_DFL); // in case nothing reads the message
    alarm(1);
    (void)!write(STDERR_FILENO, message, sizeof message - 1);
    _exit(2);
}

// Work stops at its next frame, unless that is too long in coming, or the user asks again.
static void request_stop(int signal_number) {
    if (atomic_exchange(&stop_requested, true))
        stop_immediately(signal_number);
    else
        alarm(grace_seconds);
}

void console_set_grace_period(unsigned seconds) { grace_seconds = seconds; }

bool console_stop_requested(void) { return stop_requested; }

static void catch_signals(void) {
    static const int stopping[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < sizeof stopping / sizeof *stopping; i++) {
        // One that is ignored, as under nohup, stays so.
        struct sigaction old, action = {.sa_handler = request_stop, .sa_flags = SA_RESTART};
        if (sigaction(stopping[i], NULL, &old) == 0 && old.sa_handler != SIG_IGN)
            sigaction(stopping[i], &action, NULL);
    }
    struct sigaction expiry = {.sa_handler = stop_immediately, .sa_flags = SA_RESTART | SA_NODEFER};
    sigaction(SIGALRM, &expiry, NULL);
    signal(SIGXFSZ, SIG_IGN); // so that a file size limit is an error like a full disk
}

// The first call comes before any thread starts. Children, such as a batch's jobs, print text.
bool console_uses_json(void) {
    static bool is_known, uses_json;
    if (!is_known) {
        const char *format = getenv("TOPPLE_MESSAGES");
        uses_json = format && strcmp(format, "json") == 0;
        is_known = true;
        unsetenv("TOPPLE_MESSAGES");
    }
    return uses_json;
}

static cJSON *new_message(const char *kind, const char *text) {
    cJSON *message = cJSON_CreateObject();
    json_add_string(message, "kind", kind);
    json_add_string(message, "text", text);
    return message;
}

static void print_message(cJSON *message) {
    Bytes line = {0};
    json_print_and_delete(message, JSON_COMPACT, &line);
    fprintf(stderr, "%s\n", (const char *)line.items);
    free(line.items);
}

void console_print_json(const char *kind, const char *text) {
    print_message(new_message(kind, text));
}

void console_avoid_standard_output(Console *console) {
    console->is_terminal &= !isatty(STDOUT_FILENO);
}

void console_clear_bar(Console *console) {
    if (console->bar_showing)
        fputs("\r\033[K", stderr);
    console->bar_showing = false;
}

static int verb_length(const char *stage) { return (int)strcspn(stage, " "); }

static const char *unit_of(const char *stage) {
    return stage[verb_length(stage)] ? stage + verb_length(stage) + 1 : "frames";
}

static void draw_bar(Console *console, double fraction, const char *status) {
    enum { MAX_BAR_WIDTH = 40, DEFAULT_COLUMNS = 80 };
    struct winsize size;
    bool sized = ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0;
    int columns =
        (sized ? size.ws_col : DEFAULT_COLUMNS) - 1; // a line that wraps cannot be redrawn
    int width = columns - 60;
    width = width < 0 ? 0 : width > MAX_BAR_WIDTH ? MAX_BAR_WIDTH : width;
    char bar[MAX_BAR_WIDTH + 1] = "", line[256];
    for (int i = 0; i < width; i++)
        bar[i] = i + 1 <= fraction * width ? '#' : '-';
    snprintf(line, sizeof line, "%-10.*s %s%s%s%s", verb_length(console->stage), console->stage,
             width ? "[" : "", bar, width ? "] " : "", status);
    fprintf(stderr, "\r%.*s\033[K", columns, line);
    console->bar_showing = true;
}

static void print_progress_json(const char *stage, long done, long total, const char *status) {
    cJSON *message = new_message("progress", status);
    char *verb = text_format("%.*s", verb_length(stage), stage);
    json_add_string(message, "stage", verb);
    cJSON_AddNumberToObject(message, "done", (double)done);
    cJSON_AddNumberToObject(message, "total", (double)total);
    print_message(message);
    free(verb);
}

static void show_progress(Console *console, long done, long total) {
    char status[128];
    int length =
        total ? snprintf(status, sizeof status, "%ld/%ld %s", done, total, unit_of(console->stage))
              : snprintf(status, sizeof status, "%ld %s", done, unit_of(console->stage));
    double left;
    Trend trend = total ? time_left_estimate(&console->history, total, &left) : TREND_UNKNOWN;
    if (trend != TREND_UNKNOWN)
        snprintf(status + length, sizeof status - (size_t)length,
                 trend == TREND_STEADY ? ", %s left at this rate" : ", at least %s left",
                 clock_format_duration(left).text);
    if (console_uses_json())
        print_progress_json(console->stage, done, total, status);
    else if (console->is_terminal)
        draw_bar(console, total ? (double)done / (double)total : 0, status);
    else
        fprintf(stderr, "%.*s: %s\n", verb_length(console->stage), console->stage, status);
}

static bool report_progress(void *context, const char *stage, long done, long total) {
    Console *console = context;
    double now = clock_seconds();
    bool is_live = console->is_terminal || console_uses_json();
    if (console->stage != stage) {
        console->stage = stage;
        console->history = (TimeLeft){0};
        console->stage_start = now;
        console->last_shown = now - (is_live ? BAR_INTERVAL : LOG_INTERVAL - LOG_FIRST_LINE);
    }
    double interval = is_live ? BAR_INTERVAL : LOG_INTERVAL;
    if (console->quiet)
        return !stop_requested;
    time_left_add(&console->history, now, done);
    if (done == total && console_uses_json()) {
        show_progress(console, done, total);
    } else if (done == total) {
        console_clear_bar(console);
        if (total > 1)
            fprintf(stderr, "%.*s: %ld %s done in %s\n", verb_length(stage), stage, total,
                    unit_of(stage), clock_format_duration(now - console->stage_start).text);
    } else if (now >= console->last_shown + interval) {
        console->last_shown = now;
        show_progress(console, done, total);
    }
    return !stop_requested;
}

static void print_line(const char *kind, const char *label, const char *message) {
    Error line;
    error_set(&line, "%s", message);
    for (char *at = line.message; *at; at++)
        if ((unsigned char)*at < ' ' || *at == '\x7f')
            *at = '?';
    if (console_uses_json())
        console_print_json(kind, line.message);
    else
        fprintf(stderr, "topple: %s%s\n", label, line.message);
}

void console_print(const char *label, const char *message) {
    print_line(*label ? "warning" : "note", label, message);
}

void console_print_error(const char *message) { print_line("error", "", message); }

static void report_warning(void *context, WarningKind kind, const char *message) {
    Console *console = context;
    if (console->quiet && kind != WARNING_INCOMPLETE && kind != WARNING_SCRIPT_OUTPUT)
        return;
    console_clear_bar(console);
    if (kind == WARNING_SCRIPT_OUTPUT && console_uses_json())
        console_print_json("script", message);
    else if (kind == WARNING_SCRIPT_OUTPUT)
        fprintf(stderr, "%s\n", message);
    else
        console_print(kind == WARNING_NOTE ? "" : "warning: ", message);
}

Progress console_open(Console *console, bool quiet) {
    const char *terminal = getenv("TERM");
    *console = (Console){
        .quiet = quiet,
        .is_terminal = !console_uses_json() && isatty(STDERR_FILENO) &&
                       !(terminal && strcmp(terminal, "dumb") == 0),
    };
    catch_signals();
    return (Progress){console, report_progress, report_warning};
}
