// The longest bond between each two types of body.
#pragma once

#include "core/model/bond_style.h"
#include "core/model/elements.h"
#include "run/run.h"

// Types that bond alike share a kind. Kind 0 has the bodies of no type.
typedef struct {
    Bytes kind_of_type;
    size_t kinds;
    ARRAY(double) lengths; // by pair of kinds, in the run's unit; 0 if they never bond
    double longest;
} Cutoffs;

// For a style whose bonds come from the elements or a cutoff. Free them even on failure.
bool cutoffs_build(Cutoffs *cutoffs, const BondStyle *style, const RunDesc *desc, Error *error);
void cutoffs_free(Cutoffs *cutoffs);

// An angstrom in the run's unit, or 0 if its types are not elements.
double cutoffs_angstrom(const RunDesc *desc);

// Walls and other scenery take no bonds.
static inline bool body_can_bond(const Body *body) {
    return !body->fixed || body->shape.kind == SHAPE_SPHERE || body->shape.kind == SHAPE_ELLIPSOID;
}
