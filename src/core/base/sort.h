// qsort for doubles.
#pragma once

#include <stdlib.h>

static inline int sort_compare_doubles(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

// Ascending. None may be NaN.
static inline void sort_doubles(double *numbers, size_t count) {
    qsort(numbers, count, sizeof *numbers, sort_compare_doubles);
}
