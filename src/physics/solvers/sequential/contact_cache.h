// Contact cache: keeps a pair's Contact, its persistent manifold, from one step to the next.
#pragma once

#include "physics/solvers/sequential/sequential.h"

// Updates the points' arms and gaps, and returns the bodies' separation. `speed` is their
// closing_speed. A pair that has no points may be left with no Contact.
double contact_cache_update(const Sequential *solver, Pair *pair, double speed);

static inline void contact_destroy(Pair *pair) {
    free(pair->contact);
    pair->contact = NULL;
    pair->flags &= ~(uint32_t)(PAIR_HAS_POINTS | PAIR_LOADED);
}

static inline void contact_prefetch(const Contact *contact) {
    if (contact)
        prefetch_range(&contact->normal, contact->points + 1);
}
