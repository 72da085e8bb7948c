// Statistics over bodies, such as sum(mass): their syntax and their arithmetic.
#pragma once

#include <stddef.h>

typedef enum {
    STATISTIC_NONE,
    STATISTIC_MEAN,
    STATISTIC_SUM,
    STATISTIC_MIN,
    STATISTIC_MAX,
    STATISTIC_STD,
    STATISTIC_COUNT,
} Statistic;

// The first comma or closing bracket that is outside all brackets and quotes, or the text's end.
const char *argument_end(const char *text);

// The statistic of that name, if `arguments`, the text after its opening bracket, has just one:
// max(a, b) is a function.
Statistic statistic_find(const char *name, size_t length, const char *arguments);

// Begin with it zeroed.
typedef struct {
    double count, nonzero, sum, squares, min, max;
} Tally;

// A NaN is left out.
void tally_add(Tally *tally, double value);

// With no values, a sum or a count is 0 and the others are NaN.
double tally_result(const Tally *tally, Statistic statistic);
