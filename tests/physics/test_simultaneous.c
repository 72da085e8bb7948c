// The `simultaneous` solver: the textbook cases, impacts at several points, and its tolerance.
#include "tests/support/check.h"
#include "tests/support/textbook.h"

static TestSim *simultaneous(TestSim *sim) {
    sim->scene.physics.solver = SOLVER_SIMULTANEOUS;
    return sim;
}

static Vec3 velocity_of(const TestSim *sim, int id) {
    return sim->frame.states.items[id].motion.velocity;
}

// With e = 1 and four in the row, that is -3v/5 and 2v/5. A large island is solved less closely.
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

// It grows into an island of more than 200 bodies.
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
        cmocka_unit_test(a_wall_falls_within_the_tolerance_and_the_same_way_every_time),
        cmocka_unit_test(a_heap_of_balls_does_too),
    };
    const TextbookConfig config = {SOLVER_SIMULTANEOUS, .scale = 1, .fps = 60, .brief = true};
    return textbook_test_impacts(config) + textbook_test_contacts(config) +
           cmocka_run_group_tests(tests, NULL, NULL);
}
