// Gives a frame the faces that its keyframes store.
#pragma once

#include "core/model/surface_face.h"
#include "io/tpk/connectivity.h"
#include "run/modifiers/lattice.h"
#include "run/run.h"

// For a frame of the stored run, whose model that is. `list` is a buffer. A face is left out while
// any of its vertices is absent.
bool faces_fill(const Run *run, const Model *model, ConnectivityList *list, Frame *frame,
                Error *error);

// How many of each edge to add to `to`, a vertex that is joined to `from`. It is not zero only if
// the edge is far shorter through a periodic side, as a coarse mesh may span its whole cell.
Vec3 faces_edge_images(const Lattice *lattice, Vec3 from, Vec3 to);

// Leaves out the faces that pass through a periodic side, which would stretch across the cell.
void faces_drop_wrapped(Frame *frame, Bytes *scratch);
