#include "physics/dynamics/contact_forces.h"

// A body is large beside another if rotation sweeps it through so many times the other's size.
#define LARGE_RATIO 3

static bool ends_link(const RigidBody *body, const RigidBody *other) {
    return rigid_body_is_fixed(body) ||
           (!rigid_body_is_fixed(other) &&
            body->sweep_radius > LARGE_RATIO * scalar_max(other->sweep_radius, other->size));
}

bool contact_force_joins_centres(const World *world, const Pair *pair) {
    const RigidBody *a = &world->bodies.items[pair->a], *b = &world->bodies.items[pair->b];
    return !ends_link(a, b) && !ends_link(b, a);
}

bool contact_sum_to_force(const World *world, const Pair *pair, const ContactSum *sum,
                          ContactForce *link) {
    const RigidBody *a = &world->bodies.items[pair->a], *b = &world->bodies.items[pair->b];
    if (!(sum->force > 0 && sum->force < 1e100))
        return false;
    *link = (ContactForce){pair->a, pair->b, sum->force};
    bool ends_at_a = ends_link(a, b);
    if (!ends_at_a && !ends_link(b, a))
        return true;
    Vec3 arm = vec3_scale(ends_at_a ? sum->moment_b : sum->moment_a, 1 / sum->force);
    *link =
        (ContactForce){ends_at_a ? pair->b : pair->a, BOND_NO_BODY, sum->force, float3_from(arm)};
    return vec3_length(arm) < 1e29;
}
