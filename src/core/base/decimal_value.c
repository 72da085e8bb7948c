#include "core/base/decimal_value.h"

#include <math.h>
#include <stdlib.h>

__extension__ typedef unsigned __int128 Wide;

enum { MAX_EXACT_TENS = 22, MAX_FIVES = 27 };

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

bool decimal_value(uint64_t digits, int power, double *value) {
    if (digits < (uint64_t)1 << 53 && abs(power) <= MAX_EXACT_TENS)
        *value = power < 0 ? (double)digits / TENS[-power] : (double)digits * TENS[power];
    else if (digits && power <= 0 && power >= -MAX_FIVES)
        *value = divide_exactly(digits, -power);
    else
        return false;
    return true;
}
