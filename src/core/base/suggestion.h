// Finds which of several candidates a misspelt word is most like.
#pragma once

#include <stddef.h>

// Set `word`, then offer the candidates.
typedef struct {
    const char *word;
    const char *nearest; // NULL until one is offered
    size_t distance;
} Suggestion;

void suggestion_offer(Suggestion *suggestion, const char *candidate);
