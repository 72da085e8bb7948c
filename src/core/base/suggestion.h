// "Did you mean" suggestions: the candidate nearest to a misspelt word, by edit distance.
#pragma once

#include <stddef.h>

// Set `word`, then offer the candidates.
typedef struct {
    const char *word;
    const char *nearest; // NULL until one is offered
    size_t distance;
} Suggestion;

void suggestion_offer(Suggestion *suggestion, const char *candidate);
