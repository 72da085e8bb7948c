// From an array's elements to doubles and text.
#include "io/arrays/npy_array.h"

#include "core/base/number_text.h"
#include "core/base/text.h"

#include <inttypes.h>
#include <math.h>

static inline void load(void *to, const uint8_t *from, size_t size, bool is_swapped) {
    uint8_t bytes[sizeof(long double)];
    for (size_t i = 0; is_swapped && i < size; i++)
        bytes[i] = from[size - 1 - i];
    memcpy(to, is_swapped ? bytes : from, size);
}

// IEEE 754's binary16, for which C has no portable type.
static double from_half(uint16_t bits) {
    int exponent = bits >> 10 & 31, fraction = bits & 1023;
    double size = exponent == 31 ? (fraction ? NAN : INFINITY)
                  : exponent     ? (1024 + fraction) * (double)(1U << exponent) * 0x1p-25
                                 : fraction * 0x1p-24;
    return bits >> 15 ? -size : size;
}

static double from_bool(uint8_t byte) { return byte != 0; }

#define CONVERT(Type, to_double)                                                                   \
    for (size_t i = 0; i < count; i++) {                                                           \
        Type value;                                                                                \
        load(&value, at + i * stride, sizeof value, is_swapped);                                   \
        to[i * step] = to_double(value);                                                           \
    }                                                                                              \
    return

#define CODE(kind, size) ((size) << 8 | (kind))

__attribute__((always_inline)) static inline void convert(NpyType type, bool is_swapped,
                                                          const uint8_t *at, uint64_t stride,
                                                          size_t count, double *to, size_t step) {
    switch (CODE((uint8_t)type.kind, type.size)) {
    case CODE(NPY_FLOAT, 2):
        CONVERT(uint16_t, from_half);
    case CODE(NPY_FLOAT, 4):
        CONVERT(float, (double));
    case CODE(NPY_FLOAT, 8):
        CONVERT(double, (double));
    case CODE(NPY_SIGNED, 1):
        CONVERT(int8_t, (double));
    case CODE(NPY_SIGNED, 2):
        CONVERT(int16_t, (double));
    case CODE(NPY_SIGNED, 4):
        CONVERT(int32_t, (double));
    case CODE(NPY_SIGNED, 8):
        CONVERT(int64_t, (double));
    case CODE(NPY_BOOL, 1):
        CONVERT(uint8_t, from_bool);
    case CODE(NPY_UNSIGNED, 1):
        CONVERT(uint8_t, (double));
    case CODE(NPY_UNSIGNED, 2):
        CONVERT(uint16_t, (double));
    case CODE(NPY_UNSIGNED, 4):
        CONVERT(uint32_t, (double));
    case CODE(NPY_UNSIGNED, 8):
        CONVERT(uint64_t, (double));
    default:
        CONVERT(long double, (double));
    }
}

void npy_read_numbers(NpyType type, const uint8_t *at, uint64_t stride, size_t count, double *to,
                      size_t step) {
    if (type.is_swapped)
        convert(type, true, at, stride, count, to, step);
    else
        convert(type, false, at, stride, count, to, step);
}

// What is no character becomes U+FFFD.
static void append_utf8(Bytes *text, uint32_t code) {
    static const uint8_t leads[] = {0, 0xc0, 0xe0, 0xf0};
    code = code > 0x10ffff || (code >= 0xd800 && code < 0xe000) ? 0xfffd : code;
    int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    ARRAY_PUSH(*text, (uint8_t)(leads[more] | code >> 6 * more));
    while (more--)
        ARRAY_PUSH(*text, (uint8_t)(0x80 | (code >> 6 * more & 0x3f)));
}

static void append_number(NpyType type, const uint8_t *at, Bytes *text) {
    if (type.kind == NPY_FLOAT || type.size < sizeof(uint64_t)) {
        char digits[NUMBER_TEXT_BYTES] = "nan";
        double number = npy_number(type, at);
        if (isfinite(number))
            number_to_text(number, digits);
        text_append(text, "%s", isinf(number) ? "inf" : digits);
        return;
    }
    uint64_t bits;
    load(&bits, at, sizeof bits, type.is_swapped);
    bool is_negative = type.kind == NPY_SIGNED && bits >> 63;
    text_append(text, "%s%" PRIu64, is_negative ? "-" : "", is_negative ? -bits : bits);
}

void npy_read_text(NpyType type, const uint8_t *at, Bytes *text) {
    text->count = 0;
    if (type.kind == NPY_BYTES)
        bytes_append(text, at, strnlen((const char *)at, type.size));
    else if (type.kind != NPY_UNICODE)
        append_number(type, at, text);
    for (uint32_t i = 0, code; type.kind == NPY_UNICODE && i < type.size; i += sizeof code) {
        load(&code, at + i, sizeof code, type.is_swapped);
        if (!code)
            break;
        append_utf8(text, code);
    }
    ARRAY_PUSH(*text, '\0');
    text->count--;
}
