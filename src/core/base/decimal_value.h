// Decimal to double, correctly rounded. strtod would take most of a large file's reading time, so
// common numbers are converted in integer arithmetic.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { MAX_EXACT_DIGITS = 19 }; // that always fit in `digits`

// The double nearest to digits * 10^power. Fails if the power needs strtod.
bool decimal_value(uint64_t digits, int power, double *value);
