// A value's location in a JSON file, for messages such as "a.json:7: bodies[2].radius: ...".
#pragma once

#include "io/json/json.h"

// These live on the stack, each pointing to that of its container.
typedef struct JsonLocation {
    const struct JsonLocation *parent; // NULL for the whole document
    const cJSON *node;                 // NULL for a key that is absent
    const char *key; // NULL for an item of a list; the file's name for the document
    size_t index;
} JsonLocation;

JsonLocation location_of_key(const JsonLocation *object, const char *key);

// Puts the location in front of the error's message.
void location_prefix_error(const JsonLocation *location, Error *error);

#define FAIL_AT(location, error, ...)                                                              \
    (error_set(error, __VA_ARGS__), location_prefix_error(location, error), false)
