// Numbers names in the order that they are first met: bodies' ids, or the words in a column.
#pragma once

#include "core/base/error.h"
#include "io/trajectory/decimal.h"

typedef struct {
    const char *text;
    uint64_t key; // a whole number's value, or else a hash with its top bit set
} RosterName;

// A zeroed Roster is empty.
typedef struct {
    ARRAY(RosterName) names;
    Indices table;     // by hash: a name's index plus 1, or 0
    Indices by_number; // the same by value, for small whole numbers that have been met
    Arena texts;
} Roster;

// Adds the name if it is new, and then fails if it is not fit to be one. 7 and 7.0 are the same.
bool roster_enter(Roster *roster, StringView name, uint32_t *index, Error *error);
uint32_t roster_add_number(Roster *roster, uint64_t number);

static inline uint32_t roster_enter_number(Roster *roster, uint64_t number) {
    return number < roster->by_number.count && roster->by_number.items[number]
               ? roster->by_number.items[number] - 1
               : roster_add_number(roster, number);
}

// Digits with no leading zero; 007 is a word.
static inline bool roster_is_plain_number(StringView name, uint64_t *number) {
    return decimal_read_count(name, number) && (*name.at != '0' || name.length == 1);
}

bool roster_is_all_numbers(const Roster *roster);

// The indices in the names' order: numbers by value, then words. The caller frees them.
Indices roster_sorted(const Roster *roster);

// The other way round: each name's place in that order.
Indices roster_ranks(const Roster *roster);

Indices indices_inverse(const Indices *order);

void roster_free(Roster *roster);
