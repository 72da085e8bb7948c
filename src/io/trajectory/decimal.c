// The general path of the floating-point parser.
#include "io/trajectory/decimal.h"

#include "core/base/decimal_value.h"

#include <math.h>
#include <stdio.h>

enum { MAX_NUMBER_BYTES = 400 };

static double read_slowly(const char *at, const char *end, int power) {
    char text[MAX_NUMBER_BYTES + 16], *to = text;
    for (; at < end; at++)
        if (is_digit(*at))
            *to++ = *at;
    snprintf(to, 16, "e%d", power);
    return strtod(text, NULL);
}

static inline const char *take_digits(const char *at, const char *end, uint64_t *digits) {
    for (; at < end && is_digit(*at); at++)
        *digits = *digits * 10 + (uint64_t)(*at - '0');
    return at;
}

static bool read_exponent(const char *at, const char *end, int *power) {
    if ((*at | 0x20) != 'e' && (*at | 0x20) != 'd')
        return false;
    at++;
    bool negative = at < end && *at == '-';
    at += at < end && (*at == '-' || *at == '+');
    uint64_t size = 0;
    if (at == end || end - at > 6 || take_digits(at, end, &size) != end)
        return false;
    *power += negative ? -(int)size : (int)size;
    return true;
}

static long significant_digits(const char *at, const char *end) {
    long count = 0;
    for (; at < end; at++)
        count += is_digit(*at) && (count || *at != '0');
    return count;
}

bool decimal_read_any(StringView word, double *number, char *mark) {
    const char *at = word.at, *end = at + word.length;
    if (!word.length || word.length > MAX_NUMBER_BYTES)
        return false;
    bool is_typeset = *at == '\xe2' && sv_starts_with(word, "\u2212"),
         negative = *at == '-' || is_typeset;
    at += is_typeset ? 3 : *at == '-' || *at == '+';
    uint64_t digits = 0;
    const char *start = at;
    int power = 0;
    at = take_digits(at, end, &digits);
    *mark = 0;
    if (at < end && (*at == '.' || *at == ',')) {
        *mark = *at++;
        const char *fraction = at;
        at = take_digits(at, end, &digits);
        power = (int)(fraction - at);
    }
    long count = at - start - (*mark != 0);
    if (!count || (at < end && !read_exponent(at, end, &power)))
        return false;
    bool is_whole = count <= MAX_EXACT_DIGITS || significant_digits(start, at) <= MAX_EXACT_DIGITS;
    double size;
    if (!is_whole || !decimal_value(digits, power, &size))
        size = read_slowly(start, at, power);
    *number = negative ? 0 - size : size; // never -0
    return size < INFINITY;
}

bool decimal_is_not_finite(StringView word) {
    word = sv_skip(word, word.length && (*word.at == '-' || *word.at == '+'));
    double number = 0;
    decimal_read(word, &number, &(char){0});
    return isinf(number) || sv_index_in(word, "nan|inf|infinity") >= 0 ||
           sv_starts_with(word, "nan(") || sv_starts_with(word, "1.#");
}

bool decimal_may_be_grouped(StringView word) {
    word = sv_skip(word, word.length && (*word.at == '-' || *word.at == '+'));
    uint64_t unused;
    return word.length >= 5 && word.length <= 7 && *word.at != '0' &&
           decimal_read_count((StringView){word.at, word.length - 4}, &unused) &&
           decimal_read_count(sv_skip(word, word.length - 3), &unused);
}
