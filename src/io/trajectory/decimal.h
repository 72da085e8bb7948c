// Fast, correctly rounded parsing of floating-point text, in no locale. decimal_value.h gives the
// gain over strtod.
#pragma once

#include "io/trajectory/string_view.h"

// The two halves of decimal_read.
bool decimal_read_any(StringView word, double *number, char *mark);

// Four to eight characters with a point among them, as %g mostly prints. They are handled as one
// whole number, since a loop's end would be mispredicted twice in each.
static inline bool decimal_read_short(const char *at, size_t length, double *size) {
    static const double tens[] = {1e7, 1e6, 1e5, 1e4, 1e3, 1e2, 1e1, 1};
    uint32_t head, tail;
    memcpy(&head, at, sizeof head);
    memcpy(&tail, at + length - sizeof tail, sizeof tail);
    uint64_t zeros = EACH_BYTE('0'), used = UINT64_MAX << (64 - 8 * length);
    uint64_t text = (uint64_t)tail << 32 | (uint64_t)head << (64 - 8 * length) | (zeros & ~used);
    uint64_t points = first_byte_equal(text, '.');
    if (!points)
        return false;
    int place = __builtin_ctzll(points) / 8;
    uint64_t before = ((uint64_t)1 << 8 * place) - 1;
    text = ((text & before) << 8 | (text & ~before << 8) | '0') ^ zeros;
    if ((text | (text + EACH_BYTE(0x76))) & EACH_BYTE(0x80))
        return false;
    text = (text * 10 + (text >> 8)) & 0x00ff00ff00ff00ff;
    text = (text * 100 + (text >> 16)) & 0x0000ffff0000ffff;
    *size = (double)(uint32_t)(text * 10000 + (text >> 32)) / tens[place];
    return true;
}

// Reads the whole word, which may have a decimal comma or Fortran's D. `mark` gets the decimal
// point or comma, or 0. Infinities and NaN fail.
static inline bool decimal_read(StringView word, double *number, char *mark) {
    static const double signs[] = {1, -1};
    bool negative = word.length && *word.at == '-';
    size_t length = word.length - negative;
    if (length == 1 && is_digit(word.at[negative])) { // as most image flags are
        *number = (word.at[negative] - '0') * signs[negative] + 0.0;
        *mark = 0;
        return true;
    }
    double size;
    if (length < 4 || length > 8 || !decimal_read_short(word.at + negative, length, &size))
        return decimal_read_any(word, number, mark);
    *number = size * signs[negative] + 0.0;
    *mark = '.';
    return true;
}

static inline bool decimal_is_number(StringView word) {
    return decimal_read(word, &(double){0}, &(char){0});
}

// Only digits, and at most 18.
static inline bool decimal_read_count(StringView word, uint64_t *count) {
    *count = 0;
    for (size_t i = 0; i < word.length; i++) {
        if (!is_digit(word.at[i]))
            return false;
        *count = *count * 10 + (uint64_t)(word.at[i] - '0');
    }
    return word.length && word.length <= 18;
}

// Whether it is some program's way to print an infinity or a NaN.
bool decimal_is_not_finite(StringView word);

// Whether its mark could as well be a thousands separator, as in 12,345.
bool decimal_may_be_grouped(StringView word);
