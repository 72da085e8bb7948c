// The impulse of one impact between two bodies, with Newton restitution and Coulomb friction.
#include "physics/solvers/sequential/time_of_impact.h"

static Twist motion_after(const SweptBody *swept, Vec3 arm, Vec3 impulse) {
    const RigidBody *body = swept->body;
    return (Twist){
        vec3_add_scaled(swept->motion.velocity, impulse, body->inverse_mass),
        vec3_add_scaled(swept->motion.spin, vec3_cross(arm, impulse), body->inverse_inertia.x)};
}

// Where only spheres move, the normal impulse exerts no torque and friction changes no approach
// speed, so each has a closed form.
static void solve_spheres(PairImpact *impact) {
    const ToiPair *toi = &impact->toi;
    const SweptBody *a = &toi->a, *b = &toi->b;
    const ManifoldPoint *point = toi->manifold.points;
    Vec3 normal = toi->manifold.normal, velocity = toi_relative_velocity(toi, point);
    double inverse_mass = a->body->inverse_mass + b->body->inverse_mass;
    impact->position = point->position;
    impact->speed = scalar_max(-vec3_dot(velocity, normal), 0);
    impact->impulse = (1 + impact->material.restitution) * impact->speed / inverse_mass;
    Vec3 impulse = vec3_scale(normal, impact->impulse);
    impact->a.velocity = vec3_add_scaled(a->motion.velocity, impulse, -a->body->inverse_mass);
    impact->b.velocity = vec3_add_scaled(b->motion.velocity, impulse, b->body->inverse_mass);
    if (impact->material.friction == 0)
        return;
    Vec3 arm_a = swept_body_arm(a, point), arm_b = swept_body_arm(b, point);
    double inverse_tangent_mass = inverse_mass +
                                  a->body->inverse_inertia.x * vec3_dot(arm_a, arm_a) +
                                  b->body->inverse_inertia.x * vec3_dot(arm_b, arm_b);
    Vec3 sticking = vec3_scale(vec3_reject(velocity, normal), -1 / inverse_tangent_mass);
    impulse =
        vec3_add(impulse, vec3_clamp_length(sticking, impact->material.friction * impact->impulse));
    impact->a = motion_after(a, arm_a, vec3_negate(impulse));
    impact->b = motion_after(b, arm_b, impulse);
}

// Also sets the impact's position and speed.
static void build_contact(PairImpact *impact, Contact *contact) {
    const ToiPair *toi = &impact->toi;
    const Manifold *manifold = &toi->manifold;
    // Rolling and spinning resistance are for persistent contact only.
    *contact = (Contact){.normal = manifold->normal,
                         .material = {impact->material.friction, impact->material.restitution}};
    for (const ManifoldPoint *point = manifold->points; point < manifold->points + manifold->count;
         point++) {
        if (point->gap > toi->contact_gap)
            continue;
        double approach = -vec3_dot(toi_relative_velocity(toi, point), manifold->normal);
        impact->speed = scalar_max(impact->speed, approach);
        contact->points[contact->count++] =
            (ConstraintPoint){swept_body_arm(&toi->a, point), swept_body_arm(&toi->b, point),
                              .closed_below = INFINITY, .impact_speed = approach};
        impact->position = vec3_lerp(impact->position, point->position, 1.0 / contact->count);
    }
}

static uint32_t add_body(ContactProblem *problem, const SweptBody *swept, uint32_t slot) {
    if (rigid_body_is_fixed(swept->body))
        return FIXED_SLOT;
    problem->bodies[slot] =
        solver_body(swept->body, swept->collider.pose.orientation, swept->motion);
    problem->body_count = slot + 1;
    return slot;
}

static void solve_manifolds(const Sequential *solver, PairImpact *impacts, size_t count) {
    SolverBody bodies[2];
    ContactConstraint constraints[MAX_SIMULTANEOUS_IMPACTS];
    ContactProblem problem = {bodies, constraints, .constraint_count = count,
                              .max_iterations = 200};
    for (size_t i = 0; i < count; i++) {
        const SweptBody *a = &impacts[i].toi.a, *b = &impacts[i].toi.b;
        Contact *contact = solver->impact_contacts[i];
        build_contact(&impacts[i], contact);
        if (!contact->count)
            return;
        constraints[i] =
            (ContactConstraint){contact, .kind = constraint_kind(a->body, b->body, contact)};
        constraints[i].a = add_body(&problem, a, 0);
        constraints[i].b = add_body(&problem, b, constraints[i].a != FIXED_SLOT);
    }
    problem.tolerance = 1e-12 * impacts->speed;
    problem.max_residual = 1e-6 * impacts->speed;
    contact_solver_solve(&problem, solver->workspace, solver->world->cpu);
    for (size_t i = 0; i < count; i++) {
        impacts[i].a = constraints[i].a == FIXED_SLOT ? impacts[i].a : bodies[constraints[i].a].end;
        impacts[i].b = constraints[i].b == FIXED_SLOT ? impacts[i].b : bodies[constraints[i].b].end;
        impacts[i].impulse = constraints[i].contact->impulse;
    }
}

void impact_compute_impulses(const Sequential *solver, PairImpact *impacts, size_t count) {
    for (PairImpact *impact = impacts; impact < impacts + count; impact++) {
        impact->material = pair_material(impact->toi.a.body, impact->toi.b.body);
        impact->a = impact->toi.a.motion;
        impact->b = impact->toi.b.motion;
        impact->position = vec3_splat(0);
        impact->speed = impact->impulse = 0;
    }
    const ToiPair *first = &impacts->toi;
    if (count == 1 && first->manifold.count == 1 &&
        !rigid_body_is_moving_nonsphere(first->a.body) &&
        !rigid_body_is_moving_nonsphere(first->b.body))
        solve_spheres(impacts);
    else
        solve_manifolds(solver, impacts, count);
}
