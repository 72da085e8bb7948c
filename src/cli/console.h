// Progress and warnings on standard error: a bar on a terminal, and occasional lines in a log.
// With TOPPLE_MESSAGES=json, each is a line of JSON instead, for the program that runs this one.
// It also turns Ctrl-C and SIGTERM into a request to stop, so that temporary files are removed.
#pragma once

#include "core/base/progress.h"
#include "core/base/time_left.h"

typedef struct {
    bool quiet, is_terminal;
    bool bar_showing;
    const char *stage;
    TimeLeft history;               // of the stage
    double stage_start, last_shown; // s
} Console;

// The result points to the console.
Progress console_open(Console *console, bool quiet);

// For when results go to standard output: if that is a terminal too, no bar is drawn over them.
void console_avoid_standard_output(Console *console);

// Prints "topple: LABELMESSAGE" as one line. Control characters in users' text become "?".
void console_print(const char *label, const char *message);

bool console_uses_json(void);

// Prints {"kind": KIND, "text": TEXT} as one line.
void console_print_json(const char *kind, const char *text);

// Prints the error that ends the program.
void console_print_error(const char *message);

// Call it before printing anything else.
void console_clear_bar(Console *console);

// Whether a signal has asked for it.
bool console_stop_requested(void);

// How long work may take to stop by itself before the process is ended. The default is 1 s.
void console_set_grace_period(unsigned seconds);
