// Where in a scene something stands, for messages such as "a.json:7: bodies[2].radius: ...".
#pragma once

#include "io/json/json.h"

// Places live on the stack, each pointing to the one that holds it.
typedef struct Place {
    const struct Place *parent; // NULL for the whole document
    const cJSON *node;          // NULL for a key that was left out
    const char *key;            // NULL for an item of a list; the file's name for the document
    size_t index;
} Place;

Place place_of_key(const Place *object, const char *key);

// Puts the place in front of the error's message.
void place_blame(const Place *place, Error *error);

#define FAIL_AT(place, error, ...) (error_set(error, __VA_ARGS__), place_blame(place, error), false)
