#include "io/image/png_stamp.h"

#include "core/base/text.h"

#include <limits.h>
#include <stdio.h>

void png_stamp_to_text(const PngStamp *stamp, char text[PNG_STAMP_BYTES]) {
    char shot[128] = "";
    const ShotStamp *own = &stamp->shot;
    bool dissolves = hash_is_set(own->outgoing);
    if (hash_is_set(own->hash))
        snprintf(shot, sizeof shot, " shot=%s:%ld/%ld%s%s", hash_to_text(own->hash).text,
                 own->frame, own->frames, dissolves ? " over=" : "",
                 dissolves ? hash_to_text(own->outgoing).text : "");
    snprintf(text, PNG_STAMP_BYTES,
             "%s frame=%ld/%ld pixels=%010u channels=%ld bits=%ld decoded=%s%s %s",
             hash_to_text(stamp->fingerprint).text, stamp->frame, stamp->frames, stamp->pixels_crc,
             stamp->channels, stamp->bits, hash_to_text(stamp->decoded).text, shot, stamp->parts);
}

static bool skip_label(const char **text, const char *label) {
    bool found = strncmp(*text, label, strlen(label)) == 0;
    *text += found ? strlen(label) : 0;
    return found;
}

static bool parse_count(const char **text, const char *label, long max, long *number) {
    return skip_label(text, label) && text_parse_count(text, max, number);
}

static bool parse_shot(const char **text, ShotStamp *shot) {
    return !skip_label(text, " shot=") ||
           (hash_parse(text, &shot->hash) && parse_count(text, ":", INT_MAX, &shot->frame) &&
            parse_count(text, "/", INT_MAX, &shot->frames) &&
            (!skip_label(text, " over=") || hash_parse(text, &shot->outgoing)));
}

PngStamp png_stamp_from_text(const char *text) {
    PngStamp stamp = {0};
    long pixels_crc;
    if (!hash_parse(&text, &stamp.fingerprint) ||
        !parse_count(&text, " frame=", INT_MAX, &stamp.frame) ||
        !parse_count(&text, "/", INT_MAX, &stamp.frames) ||
        !parse_count(&text, " pixels=", UINT32_MAX, &pixels_crc))
        return (PngStamp){0};
    if (parse_count(&text, " channels=", 4, &stamp.channels) &&
        !(parse_count(&text, " bits=", 16, &stamp.bits) && skip_label(&text, " decoded=") &&
          hash_parse(&text, &stamp.decoded) && parse_shot(&text, &stamp.shot)))
        return (PngStamp){0};
    stamp.pixels_crc = (uint32_t)pixels_crc;
    snprintf(stamp.parts, sizeof stamp.parts, "%s", text + (*text == ' '));
    return stamp;
}

Hash png_stamp_hash_rows(const Image *image, RowSpan rows) {
    Hash sum = {0};
    for (int y = rows.top; y < rows.bottom; y++) {
        Hash row = hash_bytes(image_row(image, y), image_row_bytes(image));
        sum = png_stamp_add_hashes(sum,
                                   hash_combine(row, (Hash){(uint64_t)image->width, (uint64_t)y}));
    }
    return sum;
}
