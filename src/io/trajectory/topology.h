// Gives a trajectory's bodies the types, sizes, values and bonds that another file has for them.
#pragma once

#include "io/trajectory/raw_trajectory.h"

// Only the topology's first snapshot counts. It is left fit only to be freed.
bool topology_join(RawTrajectory *raw, RawTrajectory *topology, Error *error);
