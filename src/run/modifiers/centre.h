// The centre of mass of a selection in a periodic cell.
#pragma once

#include "run/modifiers/lattice.h"
#include "run/modifiers/selection.h"

typedef struct {
    Selection selection;
    uint64_t edges; // the periodic ones along which it has a centre; a slab has one only across it
} Centring;

typedef struct {
    uint32_t id;
    double weight;
    Vec3 position;
    Vec3 anchor; // its molecule's centre, or else its position
} CentreMember;

typedef ARRAY(CentreMember) CentreMembers;

typedef struct {
    Vec3 shift;    // that takes the centre to the middle of the cell, or else to the origin
    Vec3 contrast; // by edge: above 1 if they are more bunched than chance would leave them
} Centre;

// Only `edges` count, unless the cell has no periodic ones.
Centre centre_find(const CentreMembers *members, const Cell *cell, uint64_t edges);
