// The `simultaneous` solver: the textbook cases, impacts at several points, and its tolerance.
#include "core/math/random.h"
#include "physics/constraint/island_solver.h"
#include "tests/support/check.h"
#include "tests/support/textbook.h"

static TestSim *simultaneous(TestSim *sim) {
    sim->scene.physics.solver = SOLVER_SIMULTANEOUS;
    return sim;
}

static Vec3 velocity_of(const TestSim *sim, int id) {
    return sim->frame.states.items[id].motion.velocity;
}

// With e = 1 and four in the row, that is -3v/5 and 2v/5. The longest row is too large an island to
// substep to the time of impact.
static void a_struck_row_moves_off_as_one_body(void **unused) {
    const int rows[] = {4, 2, 9, 40};
    for (int k = 0; k < 12; k++) {
        int row = rows[k % 4];
        double e = 1 - k % 3 / 2.0, speed = 1 + k;
        TestSim *sim = simultaneous(
            sim_start("{'time': {'duration': 0.5}, 'physics': {'gravity': [0, 0, 0]}, 'bodies': ["
                      " {'radius': 0.1, 'position': [%g, 0, 0], 'velocity': [%g, 0, 0],"
                      "  'material': {'restitution': %g}},"
                      " {'radius': 0.1, 'generate': {'type': 'grid', 'count': [%d, 1, 1]}}]}",
                      -0.1 * row - 0.43, speed, e, row));
        sim_to_end(sim);
        double tolerance = (row < 32 ? 1e-7 : 1e-3) * speed;
        assert_near(velocity_of(sim, 0).x, speed * (1 - e * row) / (1 + row), tolerance);
        for (int id = 1; id <= row; id++)
            assert_near(velocity_of(sim, id).x, speed * (1 + e) / (1 + row), tolerance);
        sim_free(sim);
    }
}

static void a_cradle_with_gaps_passes_the_impulse_along(void **unused) {
    for (int k = 1; k <= 3; k++) {
        TestSim *sim = simultaneous(
            sim_start("{'time': {'duration': 1}, 'physics': {'gravity': [0, 0, 0]}, 'bodies': ["
                      " {'position': [-3.3, 0, 0], 'velocity': [2, 0, 0]},"
                      " {'material': {'restitution': 1},"
                      "  'generate': {'type': 'grid', 'count': [4, 1, 1], 'spacing': %g}}]}",
                      1 + pow(10, -1 - k)));
        sim_to_end(sim);
        for (int id = 0; id <= 4; id++)
            assert_near(velocity_of(sim, id).x, id == 4 ? 2 : 0, 1e-6);
        sim_free(sim);
    }
}

// Pair by pair, whichever was struck first would get the greater part.
static void two_balls_struck_at_once_share_the_impulse(void **unused) {
    for (int k = 0; k < 9; k++) {
        double angle = (30 + 5 * k) * PI / 180, e = k % 3 / 2.0, mass = pow(2, k - 4);
        Vec3 left = {cos(angle), 0, sin(angle)}, right = {cos(angle), 0, -sin(angle)};
        TestSim *sim = simultaneous(sim_start(
            "{'time': {'duration': 1}, 'physics': {'gravity': [0, 0, 0]},"
            " 'materials': {'m': {'friction': 0, 'restitution': %g}}, 'bodies': ["
            " {'mass': 1, 'position': [-1.3, 0, 0], 'velocity': [3, 0, 0], 'material': 'm'},"
            " {'mass': %g, 'position': %v, 'material': 'm'},"
            " {'mass': %g, 'position': %v, 'material': 'm'}]}",
            e, mass, XYZ(left), mass, XYZ(right)));
        sim_to_end(sim);
        double impulse = (1 + e) * 3 * left.x / (1 / mass + 2 * left.x * left.x);
        assert_vec3_near(velocity_of(sim, 0), ((Vec3){3 - 2 * impulse * left.x, 0, 0}), 1e-6);
        assert_vec3_near(velocity_of(sim, 1), vec3_scale(left, impulse / mass), 1e-6);
        assert_vec3_near(velocity_of(sim, 2), vec3_scale(right, impulse / mass), 1e-6);
        sim_free(sim);
    }
}

static void a_box_that_lands_flat_rebounds_flat_in_one_impact(void **unused) {
    for (int k = 1; k <= 4; k++) {
        double e = k / 4.0, height = 0.4 * k, speed = sqrt(2 * 9.81 * height), when = speed / 9.81;
        TestSim *sim = simultaneous(sim_start(
            "{'bodies': [{'shape': 'plane'}, {'name': 'a', 'shape': 'box', 'mass': 3,"
            " 'size': [%g, 0.2, 0.7], 'position': [0, %g, 0], 'rotation': {'degrees': 20},"
            " 'material': {'restitution': %g}}]}",
            0.3 * k, 0.1 + height, e));
        while (sim->frame.time < when)
            sim_tick(sim);
        assert_int_equal(sim->frame.impacts.count, 1);
        assert_near(sim->frame.impacts.items[0].time, when, 1e-9);
        assert_near(sim->frame.impacts.items[0].impulse, 3 * (1 + e) * speed, 1e-6);
        Twist motion = sim_state(sim, "a")->motion;
        assert_near(motion.velocity.y, e * speed - 9.81 * (sim->frame.time - when), 1e-6);
        assert_below(vec3_length(motion.spin), 1e-6);
        sim_free(sim);
    }
}

static void a_heavy_ball_is_pushed_out_of_a_light_box(void **unused) {
    for (int k = 0; k < 3; k++) {
        TestSim *sim = simultaneous(
            sim_start("{'time': {'duration': 1}, 'bodies': [{'shape': 'plane'}, {'shape': 'box',"
                      " 'size': [1, 0.2, 1], 'mass': 1, 'position': [0, 0.1, 0]},"
                      " {'mass': %g, 'position': [0.1, 0.68, 0]}]}",
                      pow(10, 2 + k)));
        sim_to_end(sim);
        assert_below(sim_deepest_overlap(sim), 1e-4);
        assert_near(sim->frame.states.items[2].pose.position.y, 0.7, 1e-4);
        sim_free(sim);
    }
}

// Bodies of very different masses, joined at random to each other and to the ground.
static ConstraintProblem random_problem(Random *random, uint32_t bodies, double friction) {
    ConstraintProblem problem = {0};
    problem_clear(&problem);
    for (uint32_t b = 1; b <= bodies; b++) {
        double inverse_mass = pow(10, random_uniform(random, -1.5, 1.5));
        Mat3 inverse_inertia = {
            {{inverse_mass, 0, 0}, {0, 2 * inverse_mass, 0}, {0, 0, 3 * inverse_mass}}};
        Twist unconstrained = {random_direction(random), random_direction(random)};
        ARRAY_PUSH(problem.bodies,
                   (ProblemBody){inverse_mass, inverse_inertia, unconstrained, unconstrained});
        for (int k = 0; k < 3; k++) {
            ConstraintRow row = {
                .a = (uint32_t)random_uniform(random, 0, b), .b = b, .friction = friction};
            row.normal = random_direction(random);
            row.arm_a = vec3_add_scaled(row.normal, random_direction(random), 0.5);
            row.arm_b = vec3_sub(vec3_scale(random_direction(random), 0.5), row.normal);
            row.target_speed = k == 0 ? random_uniform(random, -0.2, 0) : 0;
            ARRAY_PUSH(problem.rows, row);
        }
    }
    return problem;
}

// Returns whether the row bears load.
static bool check_coulombs_law(const ConstraintRow *row, Vec3 velocity, double tolerance) {
    double load = vec3_dot(row->impulse, row->normal), rounding = 1e-9 * vec3_length(row->impulse);
    double opening = vec3_dot(velocity, row->normal) - row->target_speed;
    Vec3 slip = vec3_reject(velocity, row->normal),
         friction = vec3_reject(row->impulse, row->normal);
    assert_true(load >= -rounding && opening >= -tolerance);
    assert_true(vec3_length(friction) <= row->friction * load + rounding);
    if (load < 1e-2)
        return false;
    assert_below(opening, tolerance);
    // Friction takes all the energy that its limit allows.
    assert_near(vec3_dot(friction, slip) / load, -row->friction * vec3_length(slip), 2 * tolerance);
    return true;
}

static void solutions_meet_the_signorini_and_coulomb_conditions(void **unused) {
    Random random = {3};
    IslandSolver islands = {0};
    for (uint32_t k = 0; k < 60; k++) {
        ConstraintProblem problem = random_problem(&random, 2 + k, k % 3 * 0.4);
        assert_true(island_solver_solve(&islands, &problem, (SolveAccuracy){0}) == 0);
        problem_apply_impulses(&problem);
        double tolerance = TOLERANCE * problem_speed(&problem);
        uint32_t loaded = 0;
        for (const ConstraintRow *row = problem.rows.items;
             row < problem.rows.items + problem.rows.count; row++)
            loaded += check_coulombs_law(row, row_velocity(row, problem.bodies.items), tolerance);
        assert_true(loaded > k / 2);
        problem_free(&problem);
    }
    island_solver_free(&islands);
}

// A body between two walls cannot part from both.
static void a_problem_with_no_solution_is_reported(void **unused) {
    for (int k = 1; k <= 3; k++) {
        ConstraintProblem problem = {0};
        IslandSolver islands = {0};
        problem_clear(&problem);
        ARRAY_PUSH(problem.bodies, (ProblemBody){k, {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}}});
        for (int side = -1; side <= 1; side += 2)
            ARRAY_PUSH(problem.rows,
                       (ConstraintRow){.b = 1, .normal = {side, 0, 0}, .target_speed = k});
        assert_below(0.99 * k, island_solver_solve(&islands, &problem, (SolveAccuracy){0}));
        island_solver_free(&islands);
        problem_free(&problem);
    }
}

// Runs it on one thread, beside a twin on three with the portable kernels. Returns the fraction of
// its energy that is left.
static double check_collapse(const char *scene) {
    TestSim *sim = simultaneous(sim_start(scene)), *twin = simultaneous(sim_start(scene));
    twin->cpu = (Cpu){pool_create(3), ISA_PORTABLE};
    double first = sim_energy(sim), min_energy = first;
    while (sim_tick(sim) && sim_tick(twin)) {
        assert_below(sim_energy(sim), min_energy + 1e-5 * first);
        min_energy = fmin(min_energy, sim_energy(sim));
        assert_below(sim_deepest_overlap(sim), 5e-4);
        for (size_t id = 0; id < sim->frame.states.count; id++) {
            const BodyState *one = &sim->frame.states.items[id];
            assert_memory_equal(&one->pose, &twin->frame.states.items[id].pose, sizeof one->pose);
        }
    }
    assert_false(sim_warned_unconverged(sim));
    sim_free(sim);
    sim_free(twin);
    return min_energy / first;
}

static void a_wall_falls_within_the_tolerance_and_the_same_way_every_time(void **unused) {
    assert_below(
        check_collapse("{'time': {'duration': 1.5}, 'bodies': [{'shape': 'plane'}, {'shape': 'box',"
                       " 'size': [0.8, 0.4, 0.4], 'material': {'restitution': 0.2},"
                       " 'generate': {'type': 'wall', 'length': 2.4, 'rows': 3}},"
                       " {'radius': 0.6, 'position': [0.2, 0.8, -1.5], 'velocity': [0, 1, 6],"
                       " 'material': {'rolling_resistance': 0.2}}]}"),
        0.6);
}

// It grows into an island of more than LARGE_ISLAND bodies.
static void a_heap_of_balls_does_too(void **unused) {
    assert_below(check_collapse("{'time': {'duration': 1.5, 'fps': 10}, 'physics': {'bounds':"
                                " {'min': [0, 0, 0], 'max': [7, 9, 7]}}, 'bodies': [{'generate':"
                                " {'type': 'fill', 'count': 260, 'smallest': 0.8}}]}"),
                 0.7);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_struck_row_moves_off_as_one_body),
        cmocka_unit_test(a_cradle_with_gaps_passes_the_impulse_along),
        cmocka_unit_test(two_balls_struck_at_once_share_the_impulse),
        cmocka_unit_test(a_box_that_lands_flat_rebounds_flat_in_one_impact),
        cmocka_unit_test(a_heavy_ball_is_pushed_out_of_a_light_box),
        cmocka_unit_test(solutions_meet_the_signorini_and_coulomb_conditions),
        cmocka_unit_test(a_problem_with_no_solution_is_reported),
        cmocka_unit_test(a_wall_falls_within_the_tolerance_and_the_same_way_every_time),
        cmocka_unit_test(a_heap_of_balls_does_too),
    };
    const TextbookConfig config = {SOLVER_SIMULTANEOUS, .scale = 1, .fps = 60, .brief = true};
    return textbook_test_impacts(config) + textbook_test_contacts(config) +
           cmocka_run_group_tests(tests, NULL, NULL);
}
