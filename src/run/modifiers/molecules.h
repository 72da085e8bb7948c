// Makes molecules whole: moves atoms by lattice translations until no molecule is split by a side.
#pragma once

#include "run/modifiers/lattice.h"

// Buffers for one thread. A zeroed one is ready.
typedef struct {
    ARRAY(struct MoleculeNode) nodes;
    ARRAY(struct MoleculeMember) members;
} MoleculeScratch;

// The value column of molecule ids, or -1.
int molecules_find_column(const Model *model);

// By the ids in that column, or by the frame's bonds if it is -1. A molecule's first atom stays.
// `anchors` gets each state's molecule's centre of mass. A network that joins its own image, such
// as a crystal, cannot be whole: its atoms stay, and each is its own anchor.
void molecules_make_whole(Frame *frame, const Model *model, int column, MoleculeScratch *scratch,
                          Positions *anchors);

void molecule_scratch_free(MoleculeScratch *scratch);
