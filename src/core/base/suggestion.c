// "Did you mean" suggestions, by edit distance.
#include "core/base/suggestion.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>
#include <strings.h>

static size_t min_size(size_t a, size_t b) { return a < b ? a : b; }
static bool equal_ignoring_case(char a, char b) {
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

// Damerau-Levenshtein distance (optimal string alignment), over the start of each word.
static size_t edit_distance(const char *a, const char *b) {
    enum { MAX_LENGTH = 40 };
    size_t rows = strnlen(a, MAX_LENGTH), columns = strnlen(b, MAX_LENGTH);
    size_t cost[MAX_LENGTH + 1][MAX_LENGTH + 1] = {{0}};
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            size_t best = i + j;
            if (i && j)
                best = min_size(min_size(cost[i - 1][j], cost[i][j - 1]) + 1,
                                cost[i - 1][j - 1] + !equal_ignoring_case(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && equal_ignoring_case(a[i - 1], b[j - 2]) &&
                equal_ignoring_case(a[i - 2], b[j - 1]))
                best = min_size(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    }
    return cost[rows][columns];
}

void suggestion_offer(Suggestion *suggestion, const char *candidate) {
    const char *word = suggestion->word;
    size_t distance = edit_distance(word, candidate);
    // "pos" means "position", and "samples_per_pixel" means "samples".
    size_t prefix_length = min_size(strlen(word), strlen(candidate));
    if (prefix_length >= 3 && strncasecmp(word, candidate, prefix_length) == 0)
        distance = min_size(distance, 1);
    if (!suggestion->nearest || distance < suggestion->distance) {
        suggestion->nearest = candidate;
        suggestion->distance = distance;
    }
}
