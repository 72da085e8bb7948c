// Numbers names in the order that they are first met: bodies' ids, or the words in a column.
#pragma once

#include "base/error.h"
#include "exchange/words.h"

typedef struct {
    const char *text;
    uint64_t key; // a whole number's value, or else a hash with its top bit set
} RosterName;

// A zeroed Roster is empty.
typedef struct {
    ARRAY(RosterName) names;
    Indices table; // by hash: a name's index plus 1, or 0
    Arena texts;
} Roster;

// Adds the name if it is new, and then fails if it is not fit to be one. 7 and 7.0 are the same.
bool roster_enter(Roster *roster, Word name, uint32_t *index, Error *error);
uint32_t roster_enter_number(Roster *roster, uint64_t number);

bool roster_is_all_numbers(const Roster *roster);

// The indices in the names' order: numbers by value, then words. The caller frees them.
Indices roster_sorted(const Roster *roster);

// The other way round: each name's place in that order.
Indices roster_ranks(const Roster *roster);

Indices indices_inverse(const Indices *order);

void roster_free(Roster *roster);
