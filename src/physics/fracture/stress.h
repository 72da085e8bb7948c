// An estimate of the greatest tensile stress in a rigid body, from the loads on it.
//
// Bending is that of a beam along each principal axis, under those loads and its own weight and
// inertia. Splitting is that of the Brazilian test. A blow has no finite force, so its loads are
// scaled until the body's strain energy is the energy of the blow.
#pragma once

#include "core/base/memory.h"
#include "core/geom/shape.h"

// A shape as beam theory sees it. Vectors are along its principal axes.
typedef struct {
    Quat axes;     // rotates those into its own
    Vec3 half;     // of the box that has its inertia, m
    Vec3 extent;   // from its centre to its surface, m
    double volume; // m^3
    bool is_box;
    double max_stress_per_force; // a bound, for loads whose sizes add up to 1 N; Pa
} Beam;

// In the principal axes, from the centre of mass.
typedef struct {
    Vec3 point, force, torque;
} Load;

// Where a contact's loads lie. A rigid body's solver puts them at its corners, but a real one's
// are spread.
typedef struct {
    Aabb3d bounds;
    Vec3 normal, centre; // the former points into the body
    double force;
} Bearing;

typedef struct {
    ARRAY(Load) loads;
    ARRAY(Bearing) bearings;
} LoadCase;

typedef struct {
    double bending, splitting; // Pa
    int axis;                  // the section that bends most is normal to this,
    double station;            // so far along it, m
} Stress;

Beam beam_of_shape(Shape shape);

// A fixed body is taken as supported at the ends of its longest axis, which adds two loads.
Stress stress_under_loads(const Beam *beam, LoadCase *load_case, bool is_fixed);

// The energy of the blow, distributed like those loads, that gives this stress, J.
double stress_energy(const Beam *beam, Stress loads, double stress, double young);

// The least of that, over all blows.
double stress_min_energy(const Beam *beam, double stress, double young);
