// Solves a problem island by island. An island is a set of bodies joined by rows that may bear
// load; rows across open gaps are left out until a solution breaks them.
#pragma once

#include "physics/constraint/converge.h"

// Room to work in. A zeroed one is ready.
typedef struct {
    Bytes engaged;  // by row
    Indices next;   // by row: the next one of its island
    Indices roots;  // by body, like the next three
    Indices firsts; // the first row of the island that has this root
    Indices places; // its number in the island's own problem
    Bytes changed;  // whether it has a newly engaged row; for a root, whether its island has
    Indices members;
    Problem island;
    ARRAY(Bounds) bounds; // by the island's row
    Convergence convergence;
} Islands;

// Sets the impulses and motions. Returns 0, or the worst residual that is beyond the tolerance.
double islands_converge(Islands *islands, Problem *problem, Accuracy accuracy);

void islands_free(Islands *islands);
