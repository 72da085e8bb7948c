// The flags for reading a trajectory. Each is shorthand for a --set.
#include "cli/options/source.h"

#include "core/base/number_text.h"
#include "core/model/trajectory.h"
#include "io/trajectory/decimal.h"

static bool parse_positive(const Option *option, const char *text, void *member, Error *error) {
    char *copy = text_format("%s", text), mark = 0, digits[NUMBER_TEXT_BYTES];
    double number = 0;
    bool ok = decimal_read(sv_from(copy), &number, &mark) && mark != ',' && number > 0;
    free(copy);
    number_to_text(number, digits);
    if (ok)
        ARRAY_PUSH(*(TextList *)member, text_format("%s=%s", option->key, digits));
    return ok || FAIL(error, "a number above 0, such as 0.5 or 1e-3");
}

// In any letter case.
static bool add_choice(const Option *option, const char *text, TextList *sets) {
    const char *const *choice = option->choices;
    while (*choice && strcasecmp(text, *choice) != 0)
        choice++;
    if (*choice)
        source_options_add_string(sets, option->key, *choice);
    return *choice;
}

static bool parse_format(const Option *option, const char *text, void *member, Error *error) {
    return add_choice(option, strcasecmp(text, "tsv") == 0 ? "csv" : text, member) ||
           FAIL(error, "lammps, xyz, csv or numpy");
}

static bool parse_up(const Option *option, const char *text, void *member, Error *error) {
    return add_choice(option, text, member) || FAIL(error, "x, y or z");
}

static bool parse_quaternion(const Option *option, const char *text, void *member, Error *error) {
    return add_choice(option, text, member) || FAIL(error, "wxyz or xyzw");
}

static bool parse_columns(const Option *option, const char *text, void *member, Error *error) {
    source_options_add_string(member, option->key, text);
    return *text || FAIL(error, "a list such as x=px,y=py or time,id,x,y,z");
}

static bool parse_file(const Option *option, const char *text, void *member, Error *error) {
    source_options_add_string(member, option->key, text);
    return *text || FAIL(error, "a file's name");
}

static bool parse_radius(const Option *option, const char *text, void *member, Error *error) {
    if (!strchr(text, '='))
        return parse_positive(option, text, member, error);
    source_options_add_string(member, option->key, text);
    return true;
}

#define SETS(name) offsetof(SourceOptions, trajectory_sets), .key = "trajectory." name

static const Option TRAJECTORY[] = {
    {"--topology", "FILE", "names, elements and bonds for a trajectory that has none", parse_file,
     SETS("topology")},
    {"--columns", "LIST", "a trajectory's columns, such as x=px,y=py; or all of their names",
     parse_columns, SETS("columns")},
    {"--radius", "R", "its spheres' radius; or each type's, such as 1=0.5,2=0.8", parse_radius,
     SETS("radius")},
    {"--timestep", "SECONDS", "the length of its steps, or else of its snapshots", parse_positive,
     SETS("timestep")},
    {"--up", "AXIS", "its axis that is up: x, y or z", parse_up, SETS("up"), .choices = AXIS_NAMES},
    {"--quaternion", "ORDER", "the order of its numbered columns: wxyz or xyzw", parse_quaternion,
     SETS("quaternion"), .choices = ORDER_NAMES},
    {"--scale", "FACTOR", "multiplies its lengths", parse_positive, SETS("scale")},
    {"--format", "NAME", "its format, if that is not clear: lammps, xyz, csv or numpy",
     parse_format, SETS("format"), .choices = FORMAT_NAMES},
};
const OptionTable TRAJECTORY_OPTIONS =
    OPTION_TABLE(TRAJECTORY, "Options for an imported trajectory");
