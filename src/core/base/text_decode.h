// The text decoder that every reader uses: UTF-8 or UTF-16, with or without a byte-order mark (BOM)
// and with any line ends, to UTF-8 with "\n".
#pragma once

#include "core/base/error.h"
#include "core/base/memory.h"

#include <iconv.h>

// Streaming state. A zeroed TextDecoder is ready.
typedef struct {
    bool has_started, is_utf16, after_cr;
    iconv_t converter;
    Bytes pending; // the start of a UTF-16 character; any left at the end means a truncated file
} TextDecoder;

// Decodes in place the bytes of `text` from `start` on. The first feed must hold at least the BOMs
// and the first character. A NUL is refused, but UTF-8 is not validated, since the comments in
// meshes and trajectories may be in any code page. `name` and `line`, the number of the first line
// in `text`, are for messages.
bool text_decoder_feed(TextDecoder *decoder, Bytes *text, size_t start, const char *name, long line,
                       Error *error);
void text_decoder_free(TextDecoder *decoder);

// Decodes a whole file in one feed, and appends a NUL that is not counted.
bool text_decode_unvalidated(Bytes *text, const char *name, Error *error);

// The same, and requires valid UTF-8.
bool text_decode(Bytes *text, const char *name, Error *error);

// Reads and decodes a whole file. `text` starts empty, and the caller frees it even on failure.
bool text_read_file(const char *path, size_t max_bytes, Bytes *text, Error *error);

// "UTF-16LE" or "UTF-16BE" if a file that starts with these bytes is in UTF-16; otherwise NULL.
const char *text_utf16_encoding(const uint8_t *start, size_t size);

// The length of the longest prefix that is valid UTF-8 (RFC 3629) with no NUL.
size_t text_utf8_valid_length(const uint8_t *text, size_t size);

// The length of the UTF-8 character that starts here, or 0 if it is NUL or not valid.
size_t text_utf8_char_length(const uint8_t *at, size_t available);
