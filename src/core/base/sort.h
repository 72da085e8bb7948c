// qsort for doubles and floats.
#pragma once

#include <stdlib.h>

static inline int sort_compare_doubles(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

// Ascending. None may be NaN.
static inline void sort_doubles(double *numbers, size_t count) {
    qsort(numbers, count, sizeof *numbers, sort_compare_doubles);
}

static inline int sort_compare_floats(const void *a, const void *b) {
    float x = *(const float *)a, y = *(const float *)b;
    return (x > y) - (x < y);
}
