// Keeps a passive island from gaining energy through the errors of its steps.
#include "physics/engine/island.h"

// An island's effort is multiplied by the first while it gains energy, and otherwise by the second.
#define EFFORT_GROWTH 1.2
#define EFFORT_DECAY 0.98
#define MAX_EFFORT 4

// Energy that would lift an island by fewer slops is rounding. Of more, a step takes back at most
// this fraction of the kinetic energy.
#define ENERGY_SLOPS 1e-3
#define MAX_ENERGY_CORRECTION 0.01

// Contacts can only take energy away. What a step has added is an error of its
// linearisation, so its velocities are scaled back, as in a projection method.
static double energy_correction(const Engine *engine, const Island *island) {
    if (!island_is_passive(island) || (island->joints.count && !island->is_busy))
        return 1;
    bool is_grounded = false;
    FOR_EACH_EDGE(edge, island) {
        if (edge->is_overlapped)
            return 1;
        is_grounded |= edge->force > 0 && (edge->a == FIXED_SLOT || edge->b == FIXED_SLOT);
    }
    double gain = 0, kinetic = 0, rounding = 0;
    for (size_t i = 0; i < island->members.count && is_grounded; i++) {
        const RigidBody *body = body_at(engine, island->members.items[i].id);
        double energy = rigid_body_kinetic_energy(body, island->problem.bodies.items[i].motion,
                                                  body->collider.pose.orientation);
        kinetic += energy;
        gain += energy + island->members.items[i].energy_gain;
        rounding += ENERGY_SLOPS * island->slop * engine->world->gravity / body->inverse_mass +
                    1e-12 * energy;
    }
    return gain > rounding ? sqrt(1 - scalar_min(gain / kinetic, MAX_ENERGY_CORRECTION)) : 1;
}

// What the end solve and the bodies' rise have added to the energy, beyond a tolerance, J. Contacts
// cannot add any, so it is 0 where anything else could.
static double energy_gain(const Engine *engine, const Island *island, SolveResult result) {
    if (!island_is_passive(island))
        return 0;
    double gain = result.slope + result.curvature / 2, mass = 0;
    for (size_t i = 0; i < island->members.count; i++) {
        gain += island->members.items[i].lift;
        mass += 1 / island->problem.bodies.items[i].inverse_mass;
    }
    return gain - 10 * ENERGY_SLOPS * mass * engine->world->gravity * island->slop;
}

bool island_check_energy(const Engine *engine, Island *island, SolveResult result) {
    bool has_gained = energy_gain(engine, island, result) > 0;
    // Sweeps that run out leave a deep pile springy, which shows as such a gain.
    double factor = has_gained && !result.converged ? EFFORT_GROWTH : EFFORT_DECAY;
    island->effort = scalar_clamp(island->effort * factor, 1, MAX_EFFORT);
    return has_gained;
}

void island_project_energy(const Engine *engine, Island *island) {
    double scale = energy_correction(engine, island);
    for (size_t i = 0; i < island->members.count && scale < 1; i++) {
        Twist *motion = &island->problem.bodies.items[i].motion;
        *motion = twist_add_scaled((Twist){0}, *motion, scale);
    }
}
