// Command-line flags as tables. Each table fills one struct, and a command lists its tables with
// where each struct lies in the command's own options.
#pragma once

#include "core/base/error.h"
#include "core/base/memory.h"

typedef struct Option Option;

// Parses a flag's value into `member`. On failure `error` says what was expected.
typedef bool ValueParser(const Option *option, const char *text, void *member, Error *error);

struct Option {
    const char *name;
    const char *placeholder; // for its value; NULL if it takes none; with no parser, it sets a bool
    const char *help;        // NULL leaves it out of the help
    ValueParser *parse;
    size_t offset; // of its member in the table's struct; 0 for a parser that needs all of that
    const char *short_name;
    double min, max;            // for a number
    const char *const *choices; // for a name; ended by NULL
    const char *implied;        // the value if none is given; NULL if it needs one
    const char *key;            // the scene key that it stands for
};

typedef struct {
    const Option *options;
    size_t count;
    const char *heading;        // of its own section of the help, or NULL
    void (*free)(void *values); // may be NULL
} OptionTable;

#define OPTION_TABLE(options, ...)                                                                 \
    { options, COUNT_OF(options), __VA_ARGS__ }

// A list of these ends with a zeroed one.
typedef struct {
    const OptionTable *table;
    size_t offset;
} OptionGroup;

ValueParser option_parse_int;         // int, from min to max
ValueParser option_parse_double;      // double, likewise
ValueParser option_parse_enum;        // the index of one of the choices
ValueParser option_parse_name;        // const char *, one of the choices
ValueParser option_parse_path;        // const char *, not empty
ValueParser option_parse_text;        // const char *, UTF-8 of a length that suits a label
ValueParser option_append_text;       // the same, added to StringList
ValueParser option_append_assignment; // PATH=VALUE, added to StringList
ValueParser option_append_variation;  // PATH=VALUE,VALUE..., likewise

// These read from the start of the text, and move past what they read.
bool option_take_number(const char **text, double *number); // finite
bool option_take_char(const char **text, char wanted);

// Reads "A:B", with A below B.
bool option_read_interval(const char *text, double *low, double *high);

bool option_find_choice(const char *text, const char *const *choices, int *index, Error *error);
