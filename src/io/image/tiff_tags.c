#include "io/image/tiff_tags.h"

#include <stdbool.h>

// Zero past the end.
static size_t read_number(const Bytes *data, size_t at, size_t bytes, bool is_big_endian) {
    size_t value = 0;
    for (size_t i = 0; i < bytes && at + bytes <= data->count; i++)
        value = value << 8 | data->items[at + (is_big_endian ? i : bytes - 1 - i)];
    return value;
}

size_t tiff_tag(const Bytes *tiff, unsigned tag) {
    enum { ENTRY_BYTES = 12, TYPE_OFFSET = 2, VALUE_OFFSET = 8, TYPE_SHORT = 3 };
    bool is_big_endian = read_number(tiff, 0, 1, true) == 'M';
    size_t directory = read_number(tiff, 4, 4, is_big_endian),
           entries = read_number(tiff, directory, 2, is_big_endian);
    for (size_t i = 0, at = directory + 2; i < entries; i++, at += ENTRY_BYTES) {
        bool is_short = read_number(tiff, at + TYPE_OFFSET, 2, is_big_endian) == TYPE_SHORT;
        if (read_number(tiff, at, 2, is_big_endian) == tag)
            return read_number(tiff, at + VALUE_OFFSET, is_short ? 2 : 4, is_big_endian);
    }
    return 0;
}
