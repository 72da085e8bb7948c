// Which body of one run stands for which in another.
#pragma once

#include "run/run.h"

#define NO_COUNTERPART UINT32_MAX

// For each body of run 0 and of run 1, its id in the other. The caller frees both lists.
//
// A name that the scene gave decides. Deleting an unnamed body renumbers all that follow, so the
// rest go by where they start, and only then by their numbers.
void counterparts_find(const Run runs[2], const Frame *const starts[2], Indices counterparts[2]);
