#include "core/base/suggestion.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>
#include <strings.h>

static size_t smaller(size_t a, size_t b) { return a < b ? a : b; }
static bool alike(char a, char b) { return tolower((unsigned char)a) == tolower((unsigned char)b); }

// Insertions, deletions, replacements and swaps of neighbours, over the start of each word.
static size_t edit_distance(const char *a, const char *b) {
    enum { LONGEST = 40 };
    size_t rows = strnlen(a, LONGEST), columns = strnlen(b, LONGEST);
    size_t cost[LONGEST + 1][LONGEST + 1] = {{0}};
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            size_t best = i + j;
            if (i && j)
                best = smaller(smaller(cost[i - 1][j], cost[i][j - 1]) + 1,
                               cost[i - 1][j - 1] + !alike(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && alike(a[i - 1], b[j - 2]) && alike(a[i - 2], b[j - 1]))
                best = smaller(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    }
    return cost[rows][columns];
}

void suggestion_offer(Suggestion *suggestion, const char *candidate) {
    const char *word = suggestion->word;
    size_t distance = edit_distance(word, candidate);
    // "pos" means "position", and "samples_per_pixel" means "samples".
    size_t shared = smaller(strlen(word), strlen(candidate));
    if (shared >= 3 && strncasecmp(word, candidate, shared) == 0)
        distance = smaller(distance, 1);
    if (!suggestion->nearest || distance < suggestion->distance) {
        suggestion->nearest = candidate;
        suggestion->distance = distance;
    }
}
