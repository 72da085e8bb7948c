// Carries cached forces from one step to the next.
#include "physics/solvers/sequential/warm_start.h"

void warm_start_transfer(const Contact *old, ConstraintPoint *points, int count,
                         double max_distance) {
    for (const ConstraintPoint *from = old->points; from < old->points + old->count; from++) {
        ConstraintPoint *nearest = NULL;
        double min_squared = max_distance * max_distance;
        for (ConstraintPoint *to = points; to < points + count; to++) {
            Vec3 between = {to->anchor.x - from->anchor.x, to->anchor.y - from->anchor.y,
                            to->anchor.z - from->anchor.z};
            if (vec3_dot(between, between) < min_squared) {
                min_squared = vec3_dot(between, between);
                nearest = to;
            }
        }
        if (nearest) {
            nearest->mean_force = vec3_add(nearest->mean_force, from->mean_force);
            nearest->end_force = vec3_add(nearest->end_force, from->end_force);
        }
    }
}

void warm_start_reset(void *unused, Pair *pair) {
    (void)unused;
    Contact *contact = pair->contact;
    if (!contact)
        return;
    contact->mean_torque = contact->end_torque = vec3_splat(0);
    for (int i = 0; i < contact->count; i++)
        contact->points[i].mean_force = contact->points[i].end_force = vec3_splat(0);
}
