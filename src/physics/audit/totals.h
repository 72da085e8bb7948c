// Conserved quantities: energy, linear and angular momentum, for one body or summed over many.
#pragma once

#include "core/model/frame.h"

typedef struct {
    double kinetic;        // of travel and of spin, J
    double potential;      // in gravity, and zero at the origin, J
    Vec3 momentum;         // kg m/s
    Vec3 angular_momentum; // about the origin, kg m^2/s
} Totals;

static inline double totals_energy(Totals totals) { return totals.kinetic + totals.potential; }

Totals totals_add(Totals a, Totals b);

// All zero for a fixed body.
Totals totals_of_body(const Body *body, const BodyState *state, Vec3 gravity);
