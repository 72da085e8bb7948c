// Bonds between listed pairs of bodies.
#pragma once

#include "core/base/pool.h"
#include "core/model/bond.h"
#include "run/bonds/bond_file.h"

// Replaces the frame's bonds. Each takes the shortest way, and looks like `look`. A pair is left
// out while either body is absent.
void listed_bonds_fill(const BodyPair *pairs, size_t count, Bond look, Pool *pool, Frame *frame);
