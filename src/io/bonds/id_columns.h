// Which two columns of a dump of bonds hold the atoms' ids. LAMMPS names them only by their
// compute, as in c_b[2], and may put an index, types or values on either side.
#pragma once

#include "io/bonds/bond_table.h"

// `given` is the user's list of the two, or NULL.
bool id_columns_find(const BondTable *table, const char *given, size_t columns[2], Error *error);

// Whether the column only counts each snapshot's rows.
bool id_columns_is_index(const BondTable *table, size_t column);
