// Decimal to double, correctly rounded, in integer arithmetic. With strtod alone, a 15 MB mesh
// takes 93 ms to read, against 38.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { MAX_EXACT_DIGITS = 19 }; // that always fit in `digits`

// The double nearest to digits * 10^power. Fails if the power needs strtod.
bool decimal_value(uint64_t digits, int power, double *value);
