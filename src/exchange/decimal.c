// strtod would take most of an import's time, so usual numbers are read in whole-number arithmetic.
#include "exchange/decimal.h"

#include <math.h>
#include <stdio.h>

__extension__ typedef unsigned __int128 Wide;

enum { MOST_EXACT_DIGITS = 19, MOST_EXACT_TENS = 22, MOST_FIVES = 27, MOST_NUMBER_BYTES = 400 };

static const double TENS[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                              1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                              1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

// digits / 10^places. The quotient has ten bits to spare, and its last says if any are lost.
static double divide_exactly(uint64_t digits, int places) {
    uint64_t fives = 1;
    for (int i = 0; i < places; i++)
        fives *= 5;
    int above = __builtin_clzll(digits), below = __builtin_clzll(fives);
    Wide dividend = (Wide)(digits << above) << 63;
    uint64_t divisor = fives << below, quotient = (uint64_t)(dividend / divisor);
    quotient |= (Wide)quotient * divisor != dividend;
    return ldexp((double)quotient, below - above - 63 - places);
}

static double read_slowly(const char *at, const char *end, int power) {
    char text[MOST_NUMBER_BYTES + 16], *to = text;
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

bool decimal_read(Word word, double *number, char *mark) {
    const char *at = word.at, *end = at + word.length;
    if (!word.length || word.length > MOST_NUMBER_BYTES)
        return false;
    bool is_typeset = *at == '\xe2' && word_starts(word, "\u2212"),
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
    bool is_whole =
        count <= MOST_EXACT_DIGITS || significant_digits(start, at) <= MOST_EXACT_DIGITS;
    double size;
    if (is_whole && digits < (uint64_t)1 << 53 && abs(power) <= MOST_EXACT_TENS)
        size = power < 0 ? (double)digits / TENS[-power] : (double)digits * TENS[power];
    else if (is_whole && digits && power <= 0 && power >= -MOST_FIVES)
        size = divide_exactly(digits, -power);
    else
        size = read_slowly(start, at, power);
    *number = negative ? 0 - size : size; // never -0
    return size < INFINITY;
}

bool decimal_read_count(Word word, uint64_t *count) {
    *count = 0;
    return word.length && word.length <= 18 &&
           take_digits(word.at, word.at + word.length, count) == word.at + word.length;
}

bool decimal_is_not_finite(Word word) {
    word = word_after(word, word.length && (*word.at == '-' || *word.at == '+'));
    double number = 0;
    decimal_read(word, &number, &(char){0});
    return isinf(number) || word_rank(word, "nan|inf|infinity") >= 0 || word_starts(word, "nan(") ||
           word_starts(word, "1.#");
}

bool decimal_may_be_grouped(Word word) {
    word = word_after(word, word.length && (*word.at == '-' || *word.at == '+'));
    uint64_t unused;
    return word.length >= 5 && word.length <= 7 && *word.at != '0' &&
           decimal_read_count((Word){word.at, word.length - 4}, &unused) &&
           decimal_read_count(word_after(word, word.length - 3), &unused);
}
