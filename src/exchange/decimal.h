// Numbers as other programs print them, read to the nearest double and in no locale.
#pragma once

#include "exchange/words.h"

// Reads the whole word, which may have a decimal comma or Fortran's D. `mark` gets the decimal
// point or comma, or 0. Infinities and NaN fail.
bool decimal_read(Word word, double *number, char *mark);

static inline bool decimal_is_number(Word word) {
    return decimal_read(word, &(double){0}, &(char){0});
}

// Only digits, and at most 18.
static inline bool decimal_read_count(Word word, uint64_t *count) {
    *count = 0;
    for (size_t i = 0; i < word.length; i++) {
        if (!is_digit(word.at[i]))
            return false;
        *count = *count * 10 + (uint64_t)(word.at[i] - '0');
    }
    return word.length && word.length <= 18;
}

// Whether it is some program's way to print an infinity or a NaN.
bool decimal_is_not_finite(Word word);

// Whether its mark could as well be a thousands separator, as in 12,345.
bool decimal_may_be_grouped(Word word);
