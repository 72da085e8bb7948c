// Which elements bond, and up to what distance.
#pragma once

#include "core/model/elements.h"

typedef struct {
    const Element *element; // may be NULL
    double count;
} Constituent;

// What the whole composition says of its metals.
typedef struct {
    bool is_compound; // they are cations, and so do not bond to each other
    bool is_oxide;    // or a fluoride
    bool has_transition_metal;
    double cations[3]; // counts, by size class
} Chemistry;

Chemistry chemistry_of(const Constituent *constituents, size_t count);

// In angstroms; 0 if the two never bond.
double chemistry_cutoff(const Chemistry *chemistry, const Element *a, const Element *b);

// Whether it is a non-metal or a metalloid, and no noble gas.
bool chemistry_is_covalent(const Element *element);
