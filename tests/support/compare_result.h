// Running `topple compare`, and reading what it prints.
#pragma once

#include <cJSON.h>

// Fails the test unless it exits with this status. Returns its standard output.
const char *compare_gives(int status, const char *arguments);

// The same with --json, whose result is kept for the calls below.
void compare_json(int status, const char *arguments);

// `path` is such as "frames.0.name". These fail the test if it is absent or of another type.
const cJSON *result_at(const char *path);
double result_number(const char *path);
const char *result_text(const char *path);
