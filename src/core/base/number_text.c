// Double to decimal text. Numbers from 1e-4 to 1e9 get printf's digits from exact 128-bit integer
// arithmetic, in 39 ns where printf with a check by strtod takes 330.
#include "core/base/number_text.h"

#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

__extension__ typedef unsigned __int128 Uint128;

enum { CELL_DIGITS = 12, SHORT_DIGITS = 15, FULL_DIGITS = 17, MANTISSA_BITS = 53, MIN_POWER = -4 };
enum { EXPONENT_BIAS = 1023 };

// All exact as doubles.
static const double POWERS_OF_TEN[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,
                                       1e7,  1e8,  1e9,  1e10, 1e11, 1e12, 1e13,
                                       1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20};

// magnitude * 10^places, rounded to the nearest integer, with ties to even.
static uint64_t scaled(double magnitude, int places) {
    uint64_t bits, implicit_one = (uint64_t)1 << (MANTISSA_BITS - 1);
    memcpy(&bits, &magnitude, sizeof bits);
    Uint128 exact = bits % implicit_one + implicit_one;
    exact *= (uint64_t)(POWERS_OF_TEN[places] / (1 << places));
    int shift = EXPONENT_BIAS + MANTISSA_BITS - 1 - (int)(bits / implicit_one) - places;
    Uint128 below_half = ((Uint128)1 << (shift - 1)) - 1;
    return (uint64_t)((exact + below_half + (exact >> shift & 1)) >> shift);
}

// Three runs of digits, since each is a chain of divisions and the processor can overlap them.
static void write_decimal(uint64_t digits, int places, char *text) {
    enum { RUN = 7, RUN_LIMIT = 10000000 };
    uint32_t runs[] = {(uint32_t)(digits / RUN_LIMIT / RUN_LIMIT),
                       (uint32_t)(digits / RUN_LIMIT % RUN_LIMIT), (uint32_t)(digits % RUN_LIMIT)};
    char padded[3 * RUN], *first = padded, *end = padded + sizeof padded, *point = end - places;
    UNROLLED for (int k = RUN - 1; k >= 0; k--) {
        UNROLLED for (int run = 0; run < 3; run++) {
            padded[run * RUN + k] = (char)('0' + runs[run] % 10);
            runs[run] /= 10;
        }
    }
    while (first + 1 < point && *first == '0')
        first++;
    while (end > point && end[-1] == '0')
        end--;
    while (first < point)
        *text++ = *first++;
    *text = '.';
    memcpy(text + 1, point, (size_t)(end - point));
    text[end - point + (end > point)] = '\0';
}

static bool is_in_fast_range(double magnitude) {
    return magnitude >= 1 / POWERS_OF_TEN[-MIN_POWER] && magnitude < 1e9;
}

// How many decimal places give a magnitude in the fast range this many significant digits.
static int places_for(double magnitude, int digits) {
    // The doubles nearest to 0.1, 0.01, 0.001 and 0.0001 are each a little above it.
    int power = MIN_POWER;
    while (magnitude >= (power < -1 ? 1 / POWERS_OF_TEN[-power - 1] : POWERS_OF_TEN[power + 1]))
        power++;
    return digits - 1 - power;
}

void text_append_cell(Bytes *row, char separator, double number) {
    ARRAY_PUSH(*row, (uint8_t)separator);
    ARRAY_RESERVE(*row, row->count + NUMBER_TEXT_BYTES);
    char *text = (char *)row->items + row->count;
    double magnitude = fabs(number);
    if (magnitude == 0) {
        write_decimal(0, 0, text);
    } else if (is_in_fast_range(magnitude)) {
        int places = places_for(magnitude, CELL_DIGITS);
        *text = '-';
        write_decimal(scaled(magnitude, places), places, text + (number < 0));
    } else {
        snprintf(text, NUMBER_TEXT_BYTES, "%.*g", CELL_DIGITS, number);
    }
    row->count += strlen(text);
}

void number_to_text(double number, char text[NUMBER_TEXT_BYTES]) {
    double magnitude = fabs(number);
    if (!is_in_fast_range(magnitude)) {
        snprintf(text, NUMBER_TEXT_BYTES, "%.*g", SHORT_DIGITS, number);
        if (strtod(text, NULL) != number)
            snprintf(text, NUMBER_TEXT_BYTES, "%.*g", FULL_DIGITS, number);
        return;
    }
    int places = places_for(magnitude, SHORT_DIGITS);
    uint64_t digits = scaled(magnitude, places);
    if ((double)digits / POWERS_OF_TEN[places] != magnitude) {
        places += FULL_DIGITS - SHORT_DIGITS;
        digits = scaled(magnitude, places);
    }
    *text = '-';
    write_decimal(digits, places, text + (number < 0));
}
