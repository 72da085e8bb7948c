// For a TriMesh that is only drawn, and so needs nothing else of trimesh_finish.
#pragma once

#include "core/geom/trimesh.h"

// Gives a normal to each corner that has none: smooth, but not across a crease. The pool may be
// NULL.
void trimesh_smooth_normals(TriMesh *surface, Pool *pool);
