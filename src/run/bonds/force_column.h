// Which of a dump's columns hold the force. LAMMPS names them only by their compute, as in c_p[2],
// and may list distances, types and tangential forces beside it.
#pragma once

#include "run/bonds/bond_file.h"
#include "run/run.h"

// One of the file's values, or the components of a vector.
typedef struct {
    size_t first, count;
} ForceColumn;

// Such as "force", "c_f", "fn" or "c_force[2]".
bool force_column_is_named_so(const char *name);

// It compares the values with the bodies' positions, in a frame that has these rows.
bool force_column_find(const BondFile *file, RowRange rows, const Frame *frame, ForceColumn *column,
                       Error *error);

// The force's size.
double force_column_at(const BondFile *file, ForceColumn column, size_t row);
