#include "run/expression/statistic.h"

#include "core/math/scalar.h"

#include <math.h>
#include <string.h>

const char *argument_end(const char *text) {
    int quote = 0;
    for (int depth = 0; *text && (quote || depth || !strchr(",)]}", *text)); text++) {
        if (quote && *text == '\\' && text[1])
            text++;
        else if (quote ? *text == quote : *text == '"' || *text == '\'')
            quote = quote ? 0 : (unsigned char)*text;
        else if (!quote)
            depth += (strchr("([{", *text) != NULL) - (strchr(")]}", *text) != NULL);
    }
    return text;
}

Statistic statistic_find(const char *name, size_t length, const char *arguments) {
    static const char *const names[] = {NULL, "mean", "sum", "min", "max", "std", "count"};
    for (Statistic statistic = STATISTIC_MEAN; statistic <= STATISTIC_COUNT; statistic++)
        if (strlen(names[statistic]) == length && strncmp(name, names[statistic], length) == 0 &&
            *argument_end(arguments) == ')' && arguments[strspn(arguments, " ")] != ')')
            return statistic;
    return STATISTIC_NONE;
}

// The variance is by Welford's method.
void tally_add(Tally *tally, double value) {
    if (isnan(value))
        return;
    if (tally->count > 0)
        tally->squares += (value - tally->sum / tally->count) *
                          (value - (tally->sum + value) / (tally->count + 1));
    tally->min = tally->count > 0 ? scalar_min(tally->min, value) : value;
    tally->max = tally->count > 0 ? scalar_max(tally->max, value) : value;
    tally->count++;
    tally->nonzero += value != 0;
    tally->sum += value;
}

double tally_result(const Tally *tally, Statistic statistic) {
    switch (statistic) {
    case STATISTIC_SUM:
        return tally->sum;
    case STATISTIC_COUNT:
        return tally->nonzero;
    case STATISTIC_MIN:
        return tally->count > 0 ? tally->min : NAN;
    case STATISTIC_MAX:
        return tally->count > 0 ? tally->max : NAN;
    case STATISTIC_STD:
        return sqrt(tally->squares / tally->count);
    default:
        return tally->sum / tally->count;
    }
}
