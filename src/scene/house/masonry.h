// Lays one brick or stone, with its mortar, in a wall's frame.
//
// A block fills its course's whole height, so that it bears on the one below, and the bed joint is
// drawn over its top. A head joint is a real gap, with mortar drawn in it. So mortar costs no
// bodies and no contacts.
#pragma once

#include "scene/house/builder.h"

typedef struct {
    double left, right, bottom, top; // with its joints
    double cut_left, cut_right;      // how far its top steps in, under a roof
    double outward, inward;          // how far it projects from the wall's faces
    bool joint_left, joint_right;
    bool is_bare; // it has no mortar on top
} Block;

void house_lay_block(HouseBuilder *builder, const char *kind, Block block, MaterialChoice choice);

// In one of the walls' colours, and set back a little at random.
void house_lay_brick(HouseBuilder *builder, Block block);

// Between a cut block and the roof, vertically. Mortar fills it.
static inline double house_roof_clearance(const HousePlan *plan) {
    return scalar_min(plan->desc->mortar, 0.004);
}
