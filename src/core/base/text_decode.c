#include "core/base/text_decode.h"

#include "core/base/path.h"
#include "core/base/text.h"

#include <iconv.h>
#include <string.h>

// Every format here starts with an ASCII character, so with no mark a zero byte gives UTF-16 away.
const char *text_wide_encoding(const uint8_t *start, size_t size) {
    if (size < 2)
        return NULL;
    uint8_t first = start[0], second = start[1];
    if ((first == 0xff && second == 0xfe) || (first && !second))
        return "UTF-16LE";
    return (first == 0xfe && second == 0xff) || (!first && second) ? "UTF-16BE" : NULL;
}

static bool convert_to_utf8(Bytes *text, const char *encoding) {
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return false;
    Bytes converted = {0};
    ARRAY_RESERVE(converted, 2 * text->count);
    char *from = (char *)text->items, *to = (char *)converted.items;
    size_t unread = text->count, room = converted.capacity;
    bool ok = iconv(converter, &from, &unread, &to, &room) != (size_t)-1;
    iconv_close(converter);
    converted.count = converted.capacity - room;
    free(text->items);
    *text = converted;
    return ok;
}

size_t text_valid_bytes(const uint8_t *text, size_t size) {
    size_t valid = 0;
    // Most files are all ASCII. Taking 1 from each byte sets the high bit of a zero.
    for (uint64_t word; valid + sizeof word <= size; valid += sizeof word) {
        memcpy(&word, text + valid, sizeof word);
        if ((word | (word - 0x0101010101010101)) & 0x8080808080808080)
            break;
    }
    for (size_t length = 1; valid < size && length; valid += length)
        length = text_character_bytes(text + valid, size - valid);
    return valid;
}

bool text_decode(Bytes *text, const char *name, Error *error) {
    const char *encoding = text_wide_encoding(text->items, text->count);
    if (encoding && !convert_to_utf8(text, encoding))
        return FAIL(error, "%s: not a text file in UTF-8 or UTF-16", name);
    ARRAY_RESERVE(*text, text->count + 1);
    uint8_t *bytes = text->items;
    size_t valid = text_valid_bytes(bytes, text->count), kept = 0, line = 1;
    size_t start = 0;
    // A tool that does not know the mark may keep it, and add another.
    while (start + 3 <= valid && memcmp(bytes + start, "\xef\xbb\xbf", 3) == 0)
        start += 3;
    if (!start && valid == text->count && !memchr(bytes, '\r', valid))
        start = kept = valid;
    for (size_t i = start; i < valid; i++) {
        if (bytes[i] == '\r' && i + 1 < valid && bytes[i + 1] == '\n')
            continue;
        bytes[kept] = bytes[i] == '\r' ? '\n' : bytes[i];
        line += bytes[kept++] == '\n';
    }
    if (valid < text->count)
        return FAIL(error, "%s:%zu: byte 0x%02x is not UTF-8 text; save the file as UTF-8", name,
                    line, bytes[valid]);
    text->count = kept;
    bytes[kept] = '\0';
    return true;
}

bool text_read_file(const char *path, size_t most_bytes, Bytes *text, Error *error) {
    return path_read_file(path, most_bytes, text, error) && text_decode(text, path, error);
}
