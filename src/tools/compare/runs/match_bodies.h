// Body correspondence between two runs.
#pragma once

#include "run/run.h"

#define NO_MATCH UINT32_MAX

// For each body of run 0 and of run 1, its id in the other. The caller frees both lists.
//
// Bodies match first by the names that the scene gave. Deleting an unnamed body renumbers all that
// follow, so the rest go by where they start, and only then by their indices.
void match_bodies(const Run runs[2], const Frame *const starts[2], Indices matches[2]);
