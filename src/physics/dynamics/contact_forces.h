// Reports a solver's contacts as the links of force chains.
#pragma once

#include "core/model/contact_force.h"
#include "physics/dynamics/world.h"

// Whether a pair's link joins their centres. It does unless one is fixed, or is a large body whose
// centre says little of where it is touched; then the link ends at the contact.
bool contact_force_joins_centres(const World *world, const Pair *pair);

// A force-weighted sum over contact points. A zeroed one is empty.
typedef struct {
    double force;
    Vec3 moment_a, moment_b;
} ContactSum;

// The arms are from each body's centre to the point.
static inline void contact_sum_add(ContactSum *sum, double force, Vec3 arm_a, Vec3 arm_b) {
    sum->force += force;
    sum->moment_a = vec3_add_scaled(sum->moment_a, arm_a, force);
    sum->moment_b = vec3_add_scaled(sum->moment_b, arm_b, force);
}

// Returns false if it bears no load. The link's `a` is always a body that moves.
bool contact_sum_to_force(const World *world, const Pair *pair, const ContactSum *sum,
                          ContactForce *link);
