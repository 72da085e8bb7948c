// String interning: a hash table that numbers names in the order that they are first met, such as
// bodies' ids or the labels in a column.
#pragma once

#include "core/base/error.h"
#include "io/trajectory/decimal.h"

typedef struct {
    const char *text; // see `holds_ids`
    uint64_t key;     // a whole number's value, or else a hash with its top bit set
} InternedName;

// A zeroed Interner is empty.
typedef struct {
    ARRAY(InternedName) names;
    Indices table;     // by hash: a name's index plus 1, or 0
    size_t hashed;     // how many are in that
    Indices by_number; // the same by value, for small whole numbers, which are not hashed
    bool holds_ids;    // numbers are many, so they get their text only from intern_text
    Arena texts;
} Interner;

// Adds the name if it is new, and then fails if it is not fit to be one. 7 and 7.0 are the same.
bool intern(Interner *interner, StringView name, uint32_t *index, Error *error);
uint32_t intern_new_number(Interner *interner, uint64_t number);

static inline uint32_t intern_number(Interner *interner, uint64_t number) {
    return number < interner->by_number.count && interner->by_number.items[number]
               ? interner->by_number.items[number] - 1
               : intern_new_number(interner, number);
}

// Digits with no leading zero; 007 is a word.
static inline bool intern_is_plain_number(StringView name, uint64_t *number) {
    return decimal_read_count(name, number) && (*name.at != '0' || name.length == 1);
}

const char *intern_text(Interner *interner, size_t index);

bool intern_is_all_numbers(const Interner *interner);

// The indices in the names' order: numbers by value, then words. The caller frees them.
Indices intern_sorted(const Interner *interner);

// The other way round: each name's place in that order.
Indices intern_ranks(const Interner *interner);

Indices indices_inverse(const Indices *order);

void intern_free(Interner *interner);
