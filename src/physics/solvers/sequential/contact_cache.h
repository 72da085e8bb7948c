// Keeps a pair's Contact from one step to the next: its points, and the forces that they bore.
#pragma once

#include "physics/solvers/sequential/sequential.h"

// Brings the points' places and gaps up to date, and returns the bodies' separation. `speed` is
// their closing_speed. A pair that has no points may be left with no Contact.
double contact_points_update(const Sequential *solver, Pair *pair, double speed);

static inline void contact_end(Pair *pair) {
    free(pair->contact);
    pair->contact = NULL;
    pair->flags &= ~(uint32_t)(PAIR_HAS_POINTS | PAIR_LOADED);
}

static inline void contact_prefetch(const Contact *contact) {
    if (contact)
        prefetch_range(&contact->normal, contact->points + 1);
}
