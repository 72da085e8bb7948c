// Text decoding and UTF-8 validation, on iconv.
#include "core/base/text_decode.h"

#include "core/base/path.h"
#include "core/base/text.h"

#include <errno.h>

// Every format here starts with an ASCII character, so without a BOM a zero byte shows the order.
const char *text_utf16_encoding(const uint8_t *start, size_t size) {
    if (size < 2)
        return NULL;
    uint8_t first = start[0], second = start[1];
    if ((first == 0xff && second == 0xfe) || (first && !second))
        return "UTF-16LE";
    return (first == 0xfe && second == 0xff) || (!first && second) ? "UTF-16BE" : NULL;
}

// On failure, `text` ends before the bad character.
static bool convert_utf16(TextDecoder *decoder, Bytes *text, size_t start) {
    Bytes *pending = &decoder->pending;
    bytes_append(pending, text->items + start, text->count - start);
    ARRAY_RESERVE(*text, start + pending->count / 2 * 3);
    char *in = (char *)pending->items, *out = (char *)text->items + start;
    size_t available = text->capacity - start;
    bool ok = iconv(decoder->converter, &in, &pending->count, &out, &available) != (size_t)-1 ||
              errno == EINVAL;
    text->count = text->capacity - available;
    memmove(pending->items, in, pending->count);
    return ok;
}

// Moves the text from `in` on down to `out`, turning CR LF and CR into LF.
static void normalize_line_ends(TextDecoder *decoder, Bytes *text, uint8_t *in, uint8_t *out) {
    for (uint8_t *end = text->items + text->count; in < end;) {
        in += decoder->after_cr && *in == '\n';
        uint8_t *cr = memchr(in, '\r', (size_t)(end - in));
        size_t length = (size_t)((cr ? cr + 1 : end) - in);
        if (cr)
            *cr = '\n';
        if (out != in)
            memmove(out, in, length);
        in += length;
        out += length;
        decoder->after_cr = cr != NULL;
    }
    text->count = (size_t)(out - text->items);
}

static long count_newlines(const uint8_t *text, size_t size) {
    long count = 0;
    for (size_t i = 0; i < size; i++)
        count += text[i] == '\n';
    return count;
}

bool text_decoder_feed(TextDecoder *decoder, Bytes *text, size_t start, const char *name, long line,
                       Error *error) {
    ARRAY_RESERVE(*text, text->count);
    bool is_first = !decoder->has_started;
    decoder->has_started = true;
    const char *encoding =
        is_first ? text_utf16_encoding(text->items + start, text->count - start) : NULL;
    if (encoding) {
        decoder->converter = iconv_open("UTF-8", encoding);
        if ((intptr_t)decoder->converter == -1)
            return FAIL(error, "%s: cannot read %s: %s", name, encoding, strerror(errno));
        decoder->is_utf16 = true;
    }
    bool ok = !decoder->is_utf16 || convert_utf16(decoder, text, start);

    // A tool that does not know the BOM may keep it, and add another.
    size_t first = start;
    while (is_first && first + 3 <= text->count && !memcmp(text->items + first, "\xef\xbb\xbf", 3))
        first += 3;
    normalize_line_ends(decoder, text, text->items + first, text->items + start);

    const uint8_t *nul = memchr(text->items + start, 0, text->count - start);
    if (ok && !nul)
        return true;
    line += count_newlines(text->items, nul ? (size_t)(nul - text->items) : text->count);
    return FAIL(error, "%s:%ld: %s", name, line,
                nul ? "a zero byte: this is binary or damaged, and not a text file"
                    : "not a text file in UTF-8 or UTF-16");
}

void text_decoder_free(TextDecoder *decoder) {
    if (decoder->is_utf16)
        iconv_close(decoder->converter);
    free(decoder->pending.items);
    *decoder = (TextDecoder){0};
}

bool text_decode_unvalidated(Bytes *text, const char *name, Error *error) {
    TextDecoder decoder = {0};
    bool ok = text_decoder_feed(&decoder, text, 0, name, 1, error) &&
              (!decoder.pending.count ||
               FAIL(error, "%s:%ld: the file ends in the middle of a UTF-16 character", name,
                    1 + count_newlines(text->items, text->count)));
    text_decoder_free(&decoder);
    ARRAY_PUSH(*text, '\0');
    text->count--;
    return ok;
}

bool text_decode(Bytes *text, const char *name, Error *error) {
    if (!text_decode_unvalidated(text, name, error))
        return false;
    size_t valid = text_utf8_valid_length(text->items, text->count);
    return valid == text->count ||
           FAIL(error, "%s:%ld: byte 0x%02x is not UTF-8 text; save the file as UTF-8", name,
                1 + count_newlines(text->items, valid), text->items[valid]);
}

bool text_read_file(const char *path, size_t max_bytes, Bytes *text, Error *error) {
    return path_read_file(path, max_bytes, text, error) && text_decode(text, path, error);
}

// Skips ASCII eight bytes at a time. An 11 MB scene takes 0.6 ms so, and 18 ms through iconv.
static size_t ascii_length(const uint8_t *text, size_t size) {
    size_t length = 0;
    for (uint64_t word; length + sizeof word <= size; length += sizeof word) {
        memcpy(&word, text + length, sizeof word);
        if ((word | (word - 0x0101010101010101)) & 0x8080808080808080) // a high bit, or a zero
            break;
    }
    while (length < size && text[length] && text[length] < 0x80)
        length++;
    return length;
}

// Validates by converting to UTF-16, which has no place for surrogates or what is above U+10FFFF.
size_t text_utf8_valid_length(const uint8_t *text, size_t size) {
    size_t valid = ascii_length(text, size);
    if (valid == size)
        return valid;
    iconv_t converter = iconv_open("UTF-16LE", "UTF-8");
    if ((intptr_t)converter == -1)
        return valid;
    for (size_t step = 1; step && valid < size; valid += step) {
        char block[64], unused[2 * sizeof block], *in = block, *out = unused;
        size_t limit = size - valid < sizeof block ? size - valid : sizeof block;
        size_t in_size = strnlen((const char *)text + valid, limit), out_size = sizeof unused;
        memcpy(block, text + valid, in_size); // iconv's input is not const
        iconv(converter, &in, &in_size, &out, &out_size);
        step = (size_t)(in - block);
        step += ascii_length(text + valid + step, size - valid - step);
    }
    iconv_close(converter);
    return valid;
}

size_t text_utf8_char_length(const uint8_t *at, size_t available) {
    size_t length = *at < 0xc0 ? 1 : *at < 0xe0 ? 2 : *at < 0xf0 ? 3 : 4;
    return length <= available && text_utf8_valid_length(at, length) == length ? length : 0;
}
