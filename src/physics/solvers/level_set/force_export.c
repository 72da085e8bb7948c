// Keeps each tick's last contact forces for the keyframes. A sleeping body has no contacts, so it
// keeps those that it fell asleep with.
#include "physics/solvers/level_set/level_set.h"

void level_set_store_forces(LevelSet *solver) {
    const World *world = solver->world;
    ContactForces *forces = &solver->forces;
    size_t kept = 0;
    for (size_t i = 0; i < forces->count; i++) {
        ContactForce link = forces->items[i];
        if (solver->sleep_states[link.a].asleep)
            forces->items[kept++] = link;
    }
    forces->count = kept;
    for (size_t i = 0; i < solver->contacts.count; i++) {
        const LevelSetContact *contact = &solver->contacts.items[i];
        ContactSum sum = {0};
        for (size_t k = 0; k < contact->count; k++) {
            const LevelSetPoint *point = &solver->points.items[contact->first + k];
            contact_sum_add(&sum, (point->normal_impulse + point->repulsion) / solver->step,
                            point->sample.arm_a, point->sample.arm_b);
        }
        ContactForce link;
        if (contact_sum_to_force(world, &world->broad_phase.pairs.items[contact->pair], &sum,
                                 &link))
            ARRAY_PUSH(*forces, link);
    }
}

void level_set_export_forces(void *state, Frame *frame) {
    const LevelSet *solver = state;
    ARRAY_COPY(frame->contact_forces, solver->forces);
}
