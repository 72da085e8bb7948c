// The normal force between two bodies that touch, from which force chains are drawn.
#pragma once

#include "core/model/bond.h"

typedef struct ContactForce {
    uint32_t a, b; // `b` is BOND_NO_BODY for a wall, or a body too large to draw a link into
    double force;  // N, above 0
    Float3 arm;    // only with BOND_NO_BODY: from a's centre to the contact, in world axes
} ContactForce;

typedef ARRAY(ContactForce) ContactForces;
