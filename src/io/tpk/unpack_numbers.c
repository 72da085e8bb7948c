// Decodes and validates a packed list of doubles.
#include "io/tpk/packed_layout.h"

static uint64_t code_at(const uint8_t *codes, size_t index, unsigned width) {
    uint64_t word;
    memcpy(&word, codes + index * width / 8, sizeof word);
    return word >> index * width % 8 & (((uint64_t)1 << width) - 1);
}

static const uint8_t *take_codes(ByteCursor *cursor, size_t count, unsigned width) {
    static const uint8_t zeros[sizeof(uint64_t)];
    return width ? cursor_take(cursor, code_bytes(count, width)) : zeros;
}

static bool read_dictionary(ByteCursor *cursor, PackHeader header, size_t count, double *numbers,
                            size_t stride) {
    const uint8_t *entries = cursor_take(cursor, header.entries * sizeof(double));
    const uint8_t *codes = take_codes(cursor, count, header.width);
    if (!entries || !codes || !header.entries)
        return false;
    double first;
    memcpy(&first, entries, sizeof first);
    for (size_t i = 0; !header.width && i < count; i++)
        numbers[i * stride] = first;
    for (size_t i = 0; header.width && i < count; i++) {
        uint64_t code = code_at(codes, i, header.width);
        if (code >= header.entries)
            return false;
        memcpy(numbers + i * stride, entries + code * sizeof(double), sizeof(double));
    }
    return true;
}

static inline double whole_at(PackHeader header, int64_t base, const uint8_t *codes, size_t i) {
    return (double)(int64_t)((uint64_t)base + header.step * i + code_at(codes, i, header.width));
}

static bool read_decimals(ByteCursor *cursor, PackHeader header, size_t count, double *numbers,
                          size_t stride) {
    DecimalHeader decimal;
    if (header.decimals > MAX_DECIMALS || !cursor_copy(cursor, &decimal, sizeof decimal))
        return false;
    const uint8_t *exception = cursor_take(cursor, (uint64_t)header.entries * EXCEPTION_BYTES);
    const uint8_t *codes = take_codes(cursor, count, header.width);
    if (!exception || !codes)
        return false;
    double ten = TENS[header.decimals];
    for (size_t i = 0; i < count; i += 2) {
        size_t next = i + (i + 1 < count);
        Pair pair = decimal_numbers(decimal, ten,
                                    (Pair){whole_at(header, decimal.base, codes, i),
                                           whole_at(header, decimal.base, codes, next)});
        numbers[i * stride] = pair[0];
        numbers[next * stride] = pair[1];
    }
    for (size_t i = 0; i < header.entries; i++, exception += EXCEPTION_BYTES) {
        uint16_t place;
        memcpy(&place, exception, sizeof place);
        if (place >= count)
            return false;
        memcpy(numbers + place * stride, exception + sizeof place, sizeof(double));
    }
    return true;
}

static bool read_floats(ByteCursor *cursor, size_t count, double *numbers, size_t stride) {
    const uint8_t *floats = cursor_take(cursor, count * sizeof(float));
    for (size_t i = 0; floats && i < count; i++) {
        float number;
        memcpy(&number, floats + i * sizeof number, sizeof number);
        numbers[i * stride] = number;
    }
    return floats;
}

bool tpk_unpack_numbers(ByteCursor *cursor, size_t count, double *numbers, size_t stride) {
    PackHeader header;
    if (!cursor_copy(cursor, &header, sizeof header) || header.width > MAX_WIDTH)
        return false;
    if (header.coding == CODING_DICTIONARY)
        return read_dictionary(cursor, header, count, numbers, stride);
    if (header.coding == CODING_DECIMAL)
        return read_decimals(cursor, header, count, numbers, stride);
    if (header.coding == CODING_FLOAT)
        return read_floats(cursor, count, numbers, stride);
    const uint8_t *plain =
        header.coding == CODING_PLAIN ? cursor_take(cursor, count * sizeof(double)) : NULL;
    for (size_t i = 0; plain && i < count; i++)
        memcpy(numbers + i * stride, plain + i * sizeof(double), sizeof(double));
    return plain;
}
