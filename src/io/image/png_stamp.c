#include "io/image/png_stamp.h"

#include "core/base/text.h"

#include <libdeflate.h>
#include <limits.h>
#include <png.h>

void png_stamp_to_text(const PngStamp *stamp, char text[PNG_STAMP_BYTES]) {
    snprintf(text, PNG_STAMP_BYTES, "%s frame=%ld/%ld pixels=%010u %s",
             hash_to_text(stamp->fingerprint).text, stamp->frame, stamp->frames, stamp->pixels_crc,
             stamp->parts);
}

static bool take_after(const char **text, const char *label, long most, long *number) {
    if (strncmp(*text, label, strlen(label)) != 0)
        return false;
    *text += strlen(label);
    return text_take_count(text, most, number);
}

PngStamp png_stamp_from_text(const char *text) {
    PngStamp stamp = {0};
    long pixels_crc;
    if (!hash_take(&text, &stamp.fingerprint) ||
        !take_after(&text, " frame=", INT_MAX, &stamp.frame) ||
        !take_after(&text, "/", INT_MAX, &stamp.frames) ||
        !take_after(&text, " pixels=", UINT32_MAX, &pixels_crc))
        return (PngStamp){0};
    stamp.pixels_crc = (uint32_t)pixels_crc;
    snprintf(stamp.parts, sizeof stamp.parts, "%s", text + (*text == ' '));
    return stamp;
}

bool png_verify(const Bytes *content, uint32_t *pixels_crc, Error *error) {
    enum { SIGNATURE = 8, WORD = 4, WRAPPING = 3 * WORD }; // a length, a name and a checksum
    if (!content->count)
        return FAIL(error, "the file is empty");
    if (png_sig_cmp(content->items, 0, content->count < SIGNATURE ? content->count : SIGNATURE))
        return FAIL(error, "it is not a PNG file");
    *pixels_crc = 0;
    for (size_t at = SIGNATURE; at + WRAPPING <= content->count;) {
        const uint8_t *name = content->items + at + WORD;
        size_t size = png_get_uint_32(content->items + at);
        if (size > content->count - at - WRAPPING)
            break;
        const uint8_t *crc = name + WORD + size;
        if (libdeflate_crc32(0, name, WORD + size) != png_get_uint_32(crc))
            return FAIL(error, "the chunk at byte %zu fails its checksum (CRC error)", at);
        at += WRAPPING + size;
        if (memcmp(name, "IDAT", WORD) == 0)
            *pixels_crc = libdeflate_crc32(*pixels_crc, crc, WORD);
        if (memcmp(name, "IEND", WORD) == 0) {
            *pixels_crc = libdeflate_crc32(*pixels_crc, crc + WORD, content->count - at);
            return true;
        }
    }
    return FAIL(error, "the file is cut short");
}
