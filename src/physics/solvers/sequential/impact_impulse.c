// The impulse of one impact between two bodies.
#include "physics/solvers/sequential/time_of_impact.h"

static Twist pushed(const Flight *flight, Vec3 arm, Vec3 impulse) {
    const RigidBody *body = flight->body;
    return (Twist){
        vec3_add_scaled(flight->motion.velocity, impulse, body->inverse_mass),
        vec3_add_scaled(flight->motion.spin, vec3_cross(arm, impulse), body->inverse_inertia.x)};
}

// Where only spheres move, the normal impulse turns nothing and friction changes no approach, so
// each has a formula.
static void between_balls(Blow *blow) {
    const Encounter *encounter = &blow->encounter;
    const Flight *a = &encounter->a, *b = &encounter->b;
    const ManifoldPoint *point = encounter->manifold.points;
    Vec3 normal = encounter->manifold.normal, velocity = encounter_velocity(encounter, point);
    double inverse_mass = a->body->inverse_mass + b->body->inverse_mass;
    blow->position = point->position;
    blow->speed = scalar_max(-vec3_dot(velocity, normal), 0);
    blow->impulse = (1 + blow->grip.restitution) * blow->speed / inverse_mass;
    Vec3 impulse = vec3_scale(normal, blow->impulse);
    blow->a.velocity = vec3_add_scaled(a->motion.velocity, impulse, -a->body->inverse_mass);
    blow->b.velocity = vec3_add_scaled(b->motion.velocity, impulse, b->body->inverse_mass);
    if (blow->grip.friction == 0)
        return;
    Vec3 arm_a = flight_arm(a, point), arm_b = flight_arm(b, point);
    double softness = inverse_mass + a->body->inverse_inertia.x * vec3_dot(arm_a, arm_a) +
                      b->body->inverse_inertia.x * vec3_dot(arm_b, arm_b);
    Vec3 sticking = vec3_scale(vec3_across(velocity, normal), -1 / softness);
    impulse = vec3_add(impulse, vec3_limit(sticking, blow->grip.friction * blow->impulse));
    blow->a = pushed(a, arm_a, vec3_negate(impulse));
    blow->b = pushed(b, arm_b, impulse);
}

// Also sets the blow's position and speed.
static void list_points(Blow *blow, Contact *contact) {
    const Encounter *encounter = &blow->encounter;
    const Manifold *manifold = &encounter->manifold;
    // Rolling and spinning resistance are for lasting contact only.
    *contact = (Contact){.normal = manifold->normal,
                         .grip = {blow->grip.friction, blow->grip.restitution}};
    for (const ManifoldPoint *point = manifold->points; point < manifold->points + manifold->count;
         point++) {
        if (point->gap > encounter->contact_gap)
            continue;
        double approach = -vec3_dot(encounter_velocity(encounter, point), manifold->normal);
        blow->speed = scalar_max(blow->speed, approach);
        contact->points[contact->count++] =
            (ContactPoint){flight_arm(&encounter->a, point), flight_arm(&encounter->b, point),
                           .closing = INFINITY, .arrival = approach};
        blow->position = vec3_lerp(blow->position, point->position, 1.0 / contact->count);
    }
}

static uint32_t place_flight(ImpulseProblem *problem, const Flight *flight, uint32_t slot) {
    if (rigid_body_is_fixed(flight->body))
        return FIXED_SLOT;
    problem->bodies[slot] =
        impulse_body(flight->body, flight->collider.pose.orientation, flight->motion);
    problem->body_count = slot + 1;
    return slot;
}

static void at_many_points(const Sequential *solver, Blow *blows, size_t count) {
    ImpulseBody bodies[2];
    Link links[MAX_BLOWS_AT_ONCE];
    ImpulseProblem problem = {bodies, links, .link_count = count, .most_sweeps = 200};
    for (size_t i = 0; i < count; i++) {
        const Flight *a = &blows[i].encounter.a, *b = &blows[i].encounter.b;
        Contact *contact = solver->blow_contacts[i];
        list_points(&blows[i], contact);
        if (!contact->count)
            return;
        links[i] = (Link){contact, .kind = link_kind(a->body, b->body, contact)};
        links[i].a = place_flight(&problem, a, 0);
        links[i].b = place_flight(&problem, b, links[i].a != FIXED_SLOT);
    }
    problem.tolerance = 1e-12 * blows->speed;
    problem.worst_allowed = 1e-6 * blows->speed;
    impulses_solve(&problem, solver->workshop, solver->world->cpu);
    for (size_t i = 0; i < count; i++) {
        blows[i].a = links[i].a == FIXED_SLOT ? blows[i].a : bodies[links[i].a].end;
        blows[i].b = links[i].b == FIXED_SLOT ? blows[i].b : bodies[links[i].b].end;
        blows[i].impulse = links[i].contact->impulse;
    }
}

void blows_resolve(const Sequential *solver, Blow *blows, size_t count) {
    for (Blow *blow = blows; blow < blows + count; blow++) {
        blow->grip = pair_grip(blow->encounter.a.body, blow->encounter.b.body);
        blow->a = blow->encounter.a.motion;
        blow->b = blow->encounter.b.motion;
        blow->position = vec3_all(0);
        blow->speed = blow->impulse = 0;
    }
    const Encounter *first = &blows->encounter;
    if (count == 1 && first->manifold.count == 1 && !has_corners(first->a.body) &&
        !has_corners(first->b.body))
        between_balls(blows);
    else
        at_many_points(solver, blows, count);
}
