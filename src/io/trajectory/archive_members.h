// Chooses the members of an archive that hold a run.
#pragma once

#include "io/archive/archive_file.h"

// Leaves only those: one file, or a numbered series in its order, or the arrays of a .npz, which
// are then named without their folder. Otherwise it fails, and lists them.
bool archive_members_choose(ArchiveFile *archive, const char *name, bool *is_npz, Error *error);
