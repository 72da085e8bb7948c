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
    FOR_EACH_EDGE(edge, island) {
        if (edge->is_overlapped)
            return 1;
    }
    double gain = 0, kinetic = 0, rounding = 0;
    for (size_t i = 0; i < island->members.count && island->is_grounded; i++) {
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

// The product of two motions whose square is twice the kinetic energy, roughly, per unit mass.
static double motion_product(Twist a, Twist b, double radius) {
    return vec3_dot(a.velocity, b.velocity) + radius * radius * vec3_dot(a.spin, b.spin);
}

// Forces that correct penetration give friction in the mean solve alone. That can hold a body in
// place while its end velocity goes on growing.
void island_stop_wedged(const Engine *engine, Island *island) {
    for (size_t i = 0; i < island->members.count && island->is_grounded && !island->has_soft; i++) {
        const Member *member = &island->members.items[i];
        Twist *end = &island->problem.bodies.items[i].motion;
        double radius = engine->paths[member->id].size;
        double start = motion_product(member->start, member->start, radius);
        double kept = scalar_min(motion_product(*end, member->start, radius), start);
        double moved = scalar_max(motion_product(member->mean, member->start, radius), 0);
        if (member->loaded_contacts && moved < kept / 2)
            *end = twist_add_scaled(*end, member->start, (moved - kept) / start);
    }
}
