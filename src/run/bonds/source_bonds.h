// What bonds need of a Source while it is opened or imported.
#pragma once

#include "io/tpk/optional_data.h"
#include "run/source.h"

// Validates display.bonds and display.force_chains, and loads any file. That becomes one of the
// source's assets, so keyframes store it, and fingerprints cover it.
bool source_bonds_load(Source *source, const SourceRequest *request, const Progress *progress,
                       Error *error);

// Each snapshot's step; none unless all have one.
void source_bonds_import_steps(const struct Import *import, Steps *steps);

// Stores them after the last keyframe, so that a file of bonds can be matched to it later.
bool source_bonds_write_steps(const struct Import *import, TpkWriter *writer, Error *error);

// Whether it is to be ball and stick unasked: it lists bonds, or is a small molecule or cluster.
bool source_bonds_suit_import(const struct Import *import);
