// Bystanders: bodies 200 m above a scene, which must make no difference to it.
#pragma once

#include "tests/support/sim.h"

typedef enum {
    BYSTANDERS_SHAPES = 1, // one of each shape, dropped on a fixed table
    BYSTANDERS_ROPE = 2,   // a ball that swings for ever
    BYSTANDERS_CROWD = 4,  // 200 bodies that collide in a bin, and settle if there is gravity
} Bystanders;

// Frees a simulation that has not begun, and returns it with these Bystanders after its own
// bodies. The scene must have no bounds, and the shapes need enter_solids_folder.
TestSim *sim_with_bystanders(TestSim *sim, unsigned bystanders);
