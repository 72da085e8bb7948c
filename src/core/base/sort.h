// The sorting that several folders need.
#pragma once

#include <stdlib.h>

static inline int sort_compare_numbers(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

// Rising. None may be NaN.
static inline void sort_numbers(double *numbers, size_t count) {
    qsort(numbers, count, sizeof *numbers, sort_compare_numbers);
}
