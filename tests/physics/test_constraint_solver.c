// The constraint solver on random problems, against the conditions that define a solution.
#include "core/math/random.h"
#include "physics/constraint/solver.h"
#include "tests/support/check.h"

enum { MAX_BODIES = 64, CONTACTS_PER_BODY = 3, MAX_POINTS = 3 };

typedef struct {
    ConstraintProblem problem;
    Constraint constraints[MAX_BODIES * CONTACTS_PER_BODY];
    ConstraintPoint points[MAX_BODIES * CONTACTS_PER_BODY][MAX_POINTS];
} TestProblem;

static Constraint *add_contact(TestProblem *test, uint32_t a, uint32_t b, Constraint contact) {
    size_t index = test->problem.links.count;
    contact.points = test->points[index];
    test->constraints[index] = contact;
    ARRAY_PUSH(test->problem.links,
               (ConstraintLink){&test->constraints[index], a, b, constraint_kind(&contact, false)});
    return &test->constraints[index];
}

// Bodies of very different masses, in contact at random with each other and with the ground.
static void fill_at_random(TestProblem *test, Random *random, uint32_t bodies, double friction,
                           int points) {
    for (uint32_t b = 0; b < bodies; b++) {
        double inverse_mass = pow(10, random_uniform(random, -1.5, 1.5));
        Twist start = {random_direction(random), random_direction(random)};
        ARRAY_PUSH(test->problem.bodies,
                   (SolverBody){inverse_mass, vec3_scale((Vec3){1, 2, 3}, inverse_mass),
                                quat_from_turns(random_direction(random), 0.3), start});
        for (int k = 0; k < CONTACTS_PER_BODY; k++) {
            Vec3 normal = random_direction(random);
            uint32_t a =
                (uint32_t)random_uniform(random, 0, b + 1) - 1; // which wraps to FIXED_SLOT
            Constraint contact = {normal, friction,
                                  vec3_add_scaled(normal, random_direction(random), 0.5),
                                  .count = k ? 1 : points};
            contact.arm_b = vec3_sub(vec3_scale(random_direction(random), 0.5), normal);
            contact.twist_radius = contact.count > 1 ? 0.1 : 0;
            ConstraintPoint *point = add_contact(test, a, b, contact)->points;
            for (int i = 0; i < contact.count; i++)
                point[i] = (ConstraintPoint){
                    vec3_scale(vec3_reject(random_direction(random), normal), 0.2 * i),
                    k ? 0 : random_uniform(random, -0.2, 0)};
        }
    }
}

static SolveResult solve(TestProblem *test, SolveBudget budget) {
    SolverWorkspace *workspace = solver_workspace_create();
    Cpu cpu = {NULL, ISA_PORTABLE};
    test->problem.kind = SOLVE_IMPACT;
    test->problem.duration = 1;
    solver_schedule(workspace, &test->problem, NULL);
    SolveResult result = solver_solve(workspace, &test->problem, budget, cpu);
    solver_workspace_destroy(workspace);
    return result;
}

static void problem_destroy(TestProblem *test) {
    free(test->problem.bodies.items);
    free(test->problem.links.items);
    free(test);
}

static Twist motion_at(const TestProblem *test, uint32_t slot) {
    return slot == FIXED_SLOT ? (Twist){0} : test->problem.bodies.items[slot].motion;
}

// Returns whether the contact bears load.
static bool check_coulombs_law(const TestProblem *test, const ConstraintLink *link,
                               double tolerance) {
    const Constraint *contact = link->constraint;
    Twist a = motion_at(test, link->a), b = motion_at(test, link->b);
    for (const ConstraintPoint *point = contact->points; point < contact->points + contact->count;
         point++) {
        double opening =
            vec3_dot(constraint_velocity(contact, point->offset, a, b), contact->normal) -
            point->target;
        assert_true(point->force[SOLVE_IMPACT] >= 0 && opening >= -tolerance);
        assert_true(point->force[SOLVE_IMPACT] < 1e-2 || opening < tolerance);
    }
    double load = constraint_normal_force(contact, SOLVE_IMPACT);
    FrictionForce friction = contact->friction_force[SOLVE_IMPACT];
    assert_true(hypot(vec3_length(friction.tangent), friction.twist) <=
                contact->friction * load * (1 + 1e-6) + 1e-12);
    if (load < 1e-2)
        return false;
    // Friction takes all the energy that its limit allows.
    Vec3 slip = vec3_reject(constraint_velocity(contact, (Vec3){0}, a, b), contact->normal);
    double twist = contact->twist_radius * vec3_dot(vec3_sub(b.spin, a.spin), contact->normal);
    assert_near((vec3_dot(friction.tangent, slip) + friction.twist * twist) / load,
                -contact->friction * hypot(vec3_length(slip), twist), 2 * tolerance);
    return true;
}

// Each body's change of momentum is the sum of its contacts' impulses.
static void check_momentum(const TestProblem *test, uint32_t slot) {
    const SolverBody *body = &test->problem.bodies.items[slot];
    Twist sum = {0};
    for (size_t i = 0; i < test->problem.links.count; i++) {
        const ConstraintLink *link = &test->problem.links.items[i];
        Twist wrench = constraint_wrench(link->constraint, SOLVE_IMPACT);
        Vec3 arm = link->b == slot ? link->constraint->arm_b : link->constraint->arm_a;
        wrench.spin = vec3_add(wrench.spin, vec3_cross(arm, wrench.velocity));
        sum = twist_add_scaled(sum, wrench, (link->b == slot) - (link->a == slot));
    }
    Vec3 spin = quat_rotate(body->axes,
                            vec3_mul(quat_unrotate(body->axes, sum.spin), body->inverse_inertia));
    assert_vec3_near(body->motion.velocity,
                     vec3_add_scaled(body->start.velocity, sum.velocity, body->inverse_mass), 1e-3);
    assert_vec3_near(body->motion.spin, vec3_add(body->start.spin, spin), 1e-3);
}

static void solutions_meet_the_signorini_and_coulomb_conditions(void **unused) {
    Random random = {3};
    for (uint32_t k = 0; k < 60; k++) {
        TestProblem *test = memory_new(1, sizeof *test);
        fill_at_random(test, &random, 2 + k, k % 3 * 0.4, k % 4 < 2 ? 1 : MAX_POINTS);
        SolveResult result = solve(test, (SolveBudget){1e-5, 50, 1e-4, 150, 250, k % 2, 1});
        assert_below(result.residual, 1e-4);
        uint32_t loaded = 0;
        for (size_t i = 0; i < test->problem.links.count; i++)
            loaded += check_coulombs_law(test, &test->problem.links.items[i], 2e-4);
        assert_true(loaded > k / 2);
        for (uint32_t slot = 0; slot < 2 + k; slot++)
            check_momentum(test, slot);
        problem_destroy(test);
    }
}

// A body between two walls cannot part from both.
static void a_problem_with_no_solution_is_reported(void **unused) {
    for (int k = 1; k <= 3; k++) {
        TestProblem *test = memory_new(1, sizeof *test);
        ARRAY_PUSH(test->problem.bodies, (SolverBody){k, {1, 1, 1}, QUAT_IDENTITY});
        for (int side = -1; side <= 1; side += 2)
            add_contact(test, FIXED_SLOT, 0, (Constraint){{side, 0, 0}, .count = 1})
                ->points->target = k;
        SolveResult result = solve(test, (SolveBudget){1e-5, 50, 1e-4, 150, 12, true, 1});
        assert_false(result.converged);
        assert_below(0.99 * k, result.residual);
        problem_destroy(test);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(solutions_meet_the_signorini_and_coulomb_conditions),
        cmocka_unit_test(a_problem_with_no_solution_is_reported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
