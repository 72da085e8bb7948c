// The centre of mass of a selection in a periodic cell.
#pragma once

#include "run/modifiers/lattice.h"
#include "run/modifiers/selection.h"

typedef struct {
    Selection selection;
    uint64_t edges; // the periodic ones along which it has a centre; a slab has one only across it
} Centring;

typedef struct {
    size_t count;  // of the moving bodies that are selected
    Vec3 shift;    // that takes the centre to the middle of the cell, or else to the origin
    Vec3 contrast; // by edge: above 1 if they are more bunched than chance would leave them
} Centre;

// `holds` and `anchors` are by state: whether it is selected, and its molecule's centre. Only
// `edges` count, unless the cell has no periodic ones.
Centre centre_find(const Frame *frame, const Model *model, const uint8_t *holds,
                   const Vec3 *anchors, uint64_t edges);
