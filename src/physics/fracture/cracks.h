// Cuts a convex body into convex pieces by binary space partitioning: again and again, a plane
// splits the piece that is largest for its distance from where the break starts. The pieces
// therefore fill the body, and a cut that would leave a sliver can be refused.
#pragma once

#include "core/geom/shape_data.h"
#include "core/math/random.h"
#include "core/model/material.h"

// Vectors are in the body's axes.
typedef struct {
    Vec3 point, direction; // of the blow or the load; the latter is a unit vector, into the body
    Vec3 section, hinge;   // if it fails in bending, that section's normal and centre; else zero
} CrackOrigin;

typedef ARRAY(ShapeData *) Fragments;

// Appends up to `count` hulls, which the caller destroys. Their centres are in the body's axes.
void cracks_cut(Shape shape, Cleavage cleavage, CrackOrigin origin, int count, Random *random,
                Fragments *fragments);
