// Text as editors save it, turned into plain UTF-8.
#pragma once

#include "base/error.h"
#include "base/memory.h"

// Drops a byte-order mark, converts UTF-16, and makes every line end "\n". The result is checked
// to be UTF-8 with no NUL, and has one after its last byte. `name` is for messages.
bool text_decode(Bytes *text, const char *name, Error *error);

// How many of the first bytes are valid UTF-8 with no NUL.
size_t text_valid_bytes(const uint8_t *text, size_t size);
