// Text as editors save it, turned into plain UTF-8.
#pragma once

#include "core/base/error.h"
#include "core/base/memory.h"

// Drops a byte-order mark, converts UTF-16, and makes every line end "\n". The result is checked
// to be UTF-8 with no NUL, and has one after its last byte. `name` is for messages.
bool text_decode(Bytes *text, const char *name, Error *error);

// Reads a whole file of at most so many bytes, and decodes it. The caller frees `text`, which
// starts empty, even on failure.
bool text_read_file(const char *path, size_t most_bytes, Bytes *text, Error *error);

// "UTF-16LE" or "UTF-16BE" if a text that starts so is in one of them; otherwise NULL.
const char *text_wide_encoding(const uint8_t *start, size_t size);

// How many of the first bytes are valid UTF-8 with no NUL.
size_t text_valid_bytes(const uint8_t *text, size_t size);
