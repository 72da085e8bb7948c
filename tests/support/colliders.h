// Random shapes and floors for tests of the narrow phase.
#pragma once

#include "core/geom/shape_data.h"
#include "core/math/random.h"
#include "physics/collide/narrow_phase.h"

#define SLOP 1e-5
#define QUERY ((ContactQuery){0.05, 0.2, SLOP})

extern const ShapeKind CONVEX_KINDS[7];

// These last from the group's set-up to its tear-down. The cube is a mesh with sides of 0.2.
extern ShapeData *cube_mesh;
extern ManifoldSet found_manifolds;

void add_quad(Mesh *mesh, Vec3 a, Vec3 b, Vec3 c, Vec3 d);
void add_block(Mesh *mesh, Vec3 centre, Vec3 half);
Shape collider_random_shape(Random *random, ShapeKind kind);

// A third are square to the axes, and a third nearly so, where faces and edges are parallel.
Quat collider_random_orientation(Random *random, int trial);

// The greatest dot product of a point of the shape with a unit direction.
double collider_reach(const Collider *collider, Vec3 direction);

double least_gap(const Manifold *manifold);

// A plane, a box, and a mesh that is not convex, each with its top at y = 0 round the origin.
ShapeData *make_floors(Collider *floors);

void set_lowest(Collider *body, double height);
int colliders_set_up(void **unused);
int colliders_tear_down(void **unused);
const Manifold *collide_afresh(const Collider *a, const Collider *b, ContactQuery query);
