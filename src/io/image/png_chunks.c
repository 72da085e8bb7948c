#include "io/image/png_chunks.h"

#include "io/image/png_common.h"

#include <isa-l/crc.h>

// A chunk is its data's length, its type, the data, and a CRC of the type and data.
enum { SIGNATURE_BYTES = 8, WORD = 4, HEADER_BYTES = 2 * WORD, OVERHEAD_BYTES = 3 * WORD };

// Of the whole chunk at that offset; 0 if it does not fit in the file.
static size_t chunk_bytes(const Bytes *content, size_t offset) {
    if (content->count < offset + OVERHEAD_BYTES)
        return 0;
    size_t size = (size_t)png_get_uint_32(content->items + offset) + OVERHEAD_BYTES;
    return size <= content->count - offset ? size : 0;
}

static bool passes_crc(const uint8_t *chunk, size_t size) {
    return crc32_gzip_refl(0, chunk + WORD, size - HEADER_BYTES) ==
           png_get_uint_32(chunk + size - WORD);
}

bool png_verify(const Bytes *content, uint32_t *pixels_crc, Error *error) {
    if (!content->count)
        return FAIL(error, "the file is empty");
    if (png_sig_cmp(content->items, 0, content->count))
        return FAIL(error, "it is not a PNG file");
    *pixels_crc = 0;
    for (size_t offset = SIGNATURE_BYTES, size; (size = chunk_bytes(content, offset));) {
        const uint8_t *chunk = content->items + offset;
        if (!passes_crc(chunk, size))
            return FAIL(error, "the chunk at byte %zu fails its checksum (CRC error)", offset);
        offset += size;
        if (memcmp(chunk + WORD, "IDAT", WORD) == 0)
            *pixels_crc = crc32_gzip_refl(*pixels_crc, chunk + size - WORD, WORD);
        if (memcmp(chunk + WORD, "IEND", WORD) == 0) {
            *pixels_crc = crc32_gzip_refl(*pixels_crc, chunk + size, content->count - offset);
            return true;
        }
    }
    return FAIL(error, "the file is cut short");
}

bool png_has_signature(const Bytes *content) {
    // Damage to the other four bytes gets a better message from libpng.
    return content->count >= WORD && png_sig_cmp(content->items, 0, WORD) == 0;
}

bool png_resembles(const Bytes *content) {
    return png_has_signature(content) ||
           (content->count >= SIGNATURE_BYTES + HEADER_BYTES &&
            memcmp(content->items + SIGNATURE_BYTES + WORD, "IHDR", WORD) == 0);
}

// The offset of the first text chunk at or after `offset` whose data starts with those bytes, or
// else 0. A search, unlike a walk from chunk to chunk, gets past a damaged length.
static size_t find_text(const Bytes *content, size_t offset, const char *start, size_t length) {
    for (offset += HEADER_BYTES; offset < content->count; offset++) {
        const uint8_t *data =
            memmem(content->items + offset, content->count - offset, start, length);
        if (!data)
            break;
        offset = (size_t)(data - content->items);
        if (memcmp(data - 2, "Xt", 2) == 0) // tEXt, zTXt or iTXt
            return offset - HEADER_BYTES;
    }
    return 0;
}

bool png_has_own_text(const Bytes *content) {
    return find_text(content, SIGNATURE_BYTES, PNG_KEYWORD_PREFIX, strlen(PNG_KEYWORD_PREFIX));
}

bool png_copy_text_chunk(const Bytes *content, const char *keyword, Bytes *chunks) {
    size_t offset = find_text(content, SIGNATURE_BYTES, keyword, strlen(keyword) + 1);
    size_t size = offset ? chunk_bytes(content, offset) : 0;
    if (!size || !passes_crc(content->items + offset, size))
        return false;
    bytes_append(chunks, content->items + offset, size);
    return true;
}

bool png_copy_with_stamp(const Bytes *content, const PngStamp *stamp, Bytes *copy) {
    size_t offset =
        find_text(content, SIGNATURE_BYTES, PNG_STAMP_KEYWORD, sizeof PNG_STAMP_KEYWORD);
    size_t old_size = offset ? chunk_bytes(content, offset) : 0;
    if (!old_size)
        return false;
    char text[PNG_STAMP_BYTES];
    png_stamp_to_text(stamp, text);
    size_t start = copy->count + offset, length = sizeof PNG_STAMP_KEYWORD + strlen(text);
    uint8_t word[WORD];
    bytes_append(copy, content->items, offset);
    png_save_uint_32(word, (uint32_t)length);
    bytes_append(copy, word, WORD);
    bytes_append(copy, "tEXt" PNG_STAMP_KEYWORD, WORD + sizeof PNG_STAMP_KEYWORD);
    bytes_append(copy, text, strlen(text));
    png_save_uint_32(word, crc32_gzip_refl(0, copy->items + start + WORD, WORD + length));
    bytes_append(copy, word, WORD);
    bytes_append(copy, content->items + offset + old_size, content->count - offset - old_size);
    return true;
}
