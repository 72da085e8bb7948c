// Clinger's fast path, or else an exact 128-bit division with a sticky bit.
#include "core/base/decimal_value.h"

#include <math.h>
#include <stdlib.h>

__extension__ typedef unsigned __int128 Uint128;

enum { MAX_EXACT_POWER = 22, MAX_POWER_OF_FIVE = 27 };

static const double POWERS_OF_TEN[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                       1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                       1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

// digits / 10^places. The quotient has ten bits to spare, and its last is sticky.
static double divide_exactly(uint64_t digits, int places) {
    uint64_t fives = 1;
    for (int i = 0; i < places; i++)
        fives *= 5;
    int numerator_shift = __builtin_clzll(digits), divisor_shift = __builtin_clzll(fives);
    Uint128 dividend = (Uint128)(digits << numerator_shift) << 63;
    uint64_t divisor = fives << divisor_shift, quotient = (uint64_t)(dividend / divisor);
    quotient |= (Uint128)quotient * divisor != dividend;
    return ldexp((double)quotient, divisor_shift - numerator_shift - 63 - places);
}

bool decimal_value(uint64_t digits, int power, double *value) {
    if (digits < (uint64_t)1 << 53 && abs(power) <= MAX_EXACT_POWER)
        *value = power < 0 ? (double)digits / POWERS_OF_TEN[-power]
                           : (double)digits * POWERS_OF_TEN[power];
    else if (digits && power <= 0 && power >= -MAX_POWER_OF_FIVE)
        *value = divide_exactly(digits, -power);
    else
        return false;
    return true;
}
