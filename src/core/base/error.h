// Error reporting: a function that can fail returns false and fills the caller's Error.
#pragma once

#include <stdbool.h>

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

typedef struct {
    char message[2048];
} Error;

PRINTF_LIKE(2) void error_set(Error *error, const char *format, ...);

// Puts context, such as a file name, in front of the message already there.
PRINTF_LIKE(2) void error_prefix(Error *error, const char *format, ...);

// These evaluate to false, for `return FAIL(...)`.
#define FAIL(error, ...) (error_set(error, __VA_ARGS__), false)
#define FAIL_PREFIXED(error, ...) (error_prefix(error, __VA_ARGS__), false)
