// Pairs each keyframe of a run with a snapshot of a dump of bonds or contacts.
#pragma once

#include "io/bonds/bond_table.h"
#include "run/source.h"

#define NO_SNAPSHOT UINT32_MAX

// Where a step has no snapshot, bonds are those of the latest before it, but forces are unknown.
// `name` is the file's.
bool match_steps(const Source *source, const BondTable *table, const char *name, bool are_forces,
                 const Progress *progress, Indices *snapshots, Error *error);
