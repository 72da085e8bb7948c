#include "cli/import_options.h"

#include "core/base/number_text.h"
#include "core/model/trajectory.h"
#include "io/trajectory/decimal.h"

static bool set_text(Options *options, const char *key, const char *text) {
    Bytes assignment = {0};
    text_append(&assignment, "trajectory.%s=", key);
    text_append_quoted(&assignment, text);
    ARRAY_PUSH(options->import_keys, (char *)assignment.items);
    return true;
}

static bool set_number(Options *options, const char *key, const char *text, Error *error) {
    char *copy = text_format("%s", text), mark = 0, digits[NUMBER_TEXT_BYTES];
    double number = 0;
    bool ok = decimal_read(sv_from(copy), &number, &mark) && mark != ',' && number > 0;
    free(copy);
    text_from_number(number, digits);
    if (ok)
        ARRAY_PUSH(options->import_keys, text_format("trajectory.%s=%s", key, digits));
    return ok || FAIL(error, "a number above 0, such as 0.5 or 1e-3");
}

static bool set_choice(Options *options, const char *key, const char *text,
                       const char *const *choices) {
    while (*choices && strcasecmp(text, *choices) != 0)
        choices++;
    return *choices && set_text(options, key, *choices);
}

bool import_parse_format(const char *text, Options *options, Error *error) {
    return set_choice(options, "format", strcasecmp(text, "tsv") == 0 ? "csv" : text,
                      FORMAT_NAMES) ||
           FAIL(error, "lammps, xyz or csv");
}

bool import_parse_columns(const char *text, Options *options, Error *error) {
    return *text ? set_text(options, "columns", text)
                 : FAIL(error, "a list such as x=px,y=py or time,id,x,y,z");
}

bool import_parse_radius(const char *text, Options *options, Error *error) {
    return strchr(text, '=') ? set_text(options, "radius", text)
                             : set_number(options, "radius", text, error);
}

bool import_parse_timestep(const char *text, Options *options, Error *error) {
    return set_number(options, "timestep", text, error);
}

bool import_parse_scale(const char *text, Options *options, Error *error) {
    return set_number(options, "scale", text, error);
}

bool import_parse_up(const char *text, Options *options, Error *error) {
    return set_choice(options, "up", text, AXIS_NAMES) || FAIL(error, "x, y or z");
}

bool import_parse_quaternion(const char *text, Options *options, Error *error) {
    return set_choice(options, "quaternion", text, ORDER_NAMES) || FAIL(error, "wxyz or xyzw");
}
