// Friction, stacks and piles.
#include "math/random.h"
#include "tests/support/check.h"
#include "tests/support/runs.h"

static void a_sliding_ball_rolls_on_at_five_sevenths(void **unused) {
    for (int trial = 0; trial < 6; trial++) {
        double radius = 0.01 * pow(3, trial);
        Vec3 velocity = {(1 + trial) * cos(trial), 0, (1 + trial) * sin(trial)};
        Run *run =
            run_start("{'time': {'duration': 3}, 'bodies': [{'shape': 'plane'}, {'name': 'a',"
                      " 'radius': %g, 'position': [0, %g, 0], 'velocity': %v}]}",
                      radius, radius, XYZ(velocity));
        run_to_end(run);
        const BodyState *ball = run_state(run, "a");
        assert_vec3_near(ball->motion.velocity, vec3_scale(velocity, 5.0 / 7), 1e-6);
        assert_near(vec3_length(ball->motion.spin) * radius, 5.0 / 7 * (1 + trial), 1e-6);
        assert_near(vec3_cross(ball->pose.position, velocity).y, 0, 1e-6);
        run_free(run);
    }
}

// A block on a slope that falls away toward `heading`. Returns how far it goes in two seconds.
static double slide(double degrees, double heading, double friction, const char *slope) {
    Vec3 axis = {cos(heading), 0, sin(heading)};
    Quat tilt = quat_from_turns(axis, degrees / 360);
    Vec3 start = quat_rotate(tilt, (Vec3){0, 0.1, 0});
    Vec3 base = quat_rotate(tilt, (Vec3){0, strstr(slope, "box") ? -0.5 : 0, 0});
    // The pair's friction is the geometric mean of the two.
    Run *run = run_start(
        "{'time': {'duration': 2}, 'physics': {'sleep': false}, 'bodies': [{%s, 'position': %v,"
        " 'rotation': {'axis': %v, 'degrees': %g}, 'material': {'friction': %g}},"
        " {'name': 'a', 'shape': 'box', 'size': [0.6, 0.2, 0.5], 'position': %v,"
        " 'rotation': {'axis': %v, 'degrees': %g}, 'material': {'friction': %g}}]}",
        slope, XYZ(base), XYZ(axis), degrees, 2 * friction, XYZ(start), XYZ(axis), degrees,
        friction / 2);
    run_to_end(run);
    Vec3 travel = vec3_sub(run_state(run, "a")->pose.position, start);
    assert_near(vec3_dot(travel, axis), 0, 1e-3);
    run_free(run);
    return vec3_length(travel);
}

static void a_block_holds_or_slides_on_any_slope(void **unused) {
    const char *slopes[] = {"'shape': 'plane'",
                            "'shape': 'box', 'size': [60, 1, 60], 'fixed': true"};
    for (int trial = 0; trial < 8; trial++) {
        double degrees = 15 + 4 * trial, angle = degrees * PI / 180, heading = 0.4 * trial;
        assert_below(slide(degrees, heading, 1.02 * tan(angle), slopes[trial % 2]), 1e-5);
        double friction = 0.7 * tan(angle),
               expected = 2 * 9.81 * (sin(angle) - friction * cos(angle));
        assert_near(slide(degrees, heading, friction, slopes[trial % 2]) / expected, 1, 1e-4);
    }
}

static void rolling_and_spinning_resistance_slow_a_ball_steadily(void **unused) {
    Run *run = run_start("{'time': {'duration': 2}, 'bodies': [{'shape': 'plane'}, {'name': 'a',"
                         " 'radius': 0.5, 'position': [0, 0.5, 0], 'velocity': [3, 0, 0],"
                         " 'spin': [0, 5, -6], 'material': {'rolling_resistance': 0.1,"
                         " 'spinning_resistance': 0.02}}]}");
    run_to_end(run);
    assert_near(run_state(run, "a")->motion.velocity.x, 3 - 2 * (5.0 / 7) * 0.1 * 9.81, 1e-3);
    assert_near(run_state(run, "a")->motion.spin.y, 5 - 2 * 2.5 * 0.02 * 9.81 / 0.5, 1e-3);
    run_free(run);
}

// The furthest that any body gets from where it started.
static double greatest_drift(Run *run) {
    size_t count = run->frame.states.count;
    BodyState *start = memory_new(count, sizeof *start);
    memcpy(start, run->frame.states.items, count * sizeof *start);
    double drift = 0;
    while (run_tick(run))
        for (size_t i = 0; i < count; i++)
            drift = fmax(drift, vec3_distance(run->frame.states.items[i].pose.position,
                                              start[i].pose.position));
    free(start);
    run_free(run);
    return drift;
}

static void a_tower_stands(void **unused) {
    const double cases[][2] = {{1, 30}, {0.1, 8}, {0.002, 1}, {100, 30}}; // side, duration
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        double side = cases[i][0];
        Run *run =
            run_start("{'time': {'duration': %g}, 'physics': {'sleep': false}, 'bodies': ["
                      " {'shape': 'plane'}, {'shape': 'box', 'size': %v, 'position': [0, %g, 0],"
                      " 'rotation': {'degrees': %d},"
                      " 'generate': {'type': 'grid', 'count': [1, 20, 1]}}]}",
                      cases[i][1], side, side, side, 10 * side, 11 * (int)i);
        assert_below(greatest_drift(run), 5e-4 * side);
    }
}

static void a_heavy_cube_rests_on_a_light_one(void **unused) {
    for (int trial = 0; trial < 3; trial++) {
        Run *run =
            run_start("{'time': {'duration': 5}, 'physics': {'sleep': false}, 'bodies': ["
                      " {'shape': 'plane'}, {'shape': 'box', 'mass': 1, 'position': [0, 0.5, 0]},"
                      " {'shape': 'box', 'mass': 1000, 'position': [%g, 1.5, 0],"
                      " 'rotation': {'degrees': %d}}]}",
                      0.15 * trial, 20 * trial);
        assert_below(greatest_drift(run), 5e-4);
    }
}

static void an_overhang_stands_or_falls_by_its_centre_of_mass(void **unused) {
    const char *scene = "{'time': {'duration': 3}, 'bodies': [{'shape': 'plane'},"
                        " {'shape': 'box', 'position': [0, 0.5, 0]}, {'shape': 'box',"
                        " 'size': [2, 0.1, 0.5], 'position': [%g, 1.05, 0]}]}";
    assert_below(greatest_drift(run_start(scene, 0.49)), 1e-5);
    assert_below(0.2, greatest_drift(run_start(scene, 0.51))); // it tips until one end is down
}

static void a_block_slides_over_flush_tiles_without_tripping(void **unused) {
    Run *run =
        run_start("{'time': {'duration': 2}, 'materials': {'m': {'friction': 0}}, 'bodies': ["
                  " {'shape': 'box', 'fixed': true, 'position': [0, -0.5, 0],"
                  "  'generate': {'type': 'grid', 'count': [12, 1, 4]}},"
                  " {'name': 'a', 'shape': 'box', 'size': [0.5, 0.5, 0.5], 'material': 'm',"
                  "  'position': [-4.5, 0.25, -1], 'velocity': [4, 0, 1]}]}");
    run_to_end(run);
    assert_vec3_near(run_state(run, "a")->pose.position, ((Vec3){3.5, 0.25, 1}), 1e-3);
    run_free(run);
}

static void overlapping_bodies_part_gently(void **unused) {
    Run *run =
        run_start("{'time': {'duration': 2}, 'bodies': [{'shape': 'plane'},"
                  " {'shape': 'box', 'position': [0, 0.2, 0]},"
                  " {'name': 'top', 'shape': 'box', 'position': [0.05, 0.8, 0]},"
                  " {'name': 'ball', 'position': [5, -0.1, 0], 'material': {'restitution': 1}}]}");
    while (run_tick(run))
        for (size_t i = 0; i < run->frame.states.count; i++)
            assert_below(vec3_length(run->frame.states.items[i].motion.velocity), 0.1);
    assert_near(run_state(run, "top")->pose.position.y, 1.5, 1e-3);
    assert_near(run_state(run, "ball")->pose.position.y, 0.5, 1e-3);
    run_free(run);
}

static void a_sleeping_stack_wakes_when_its_base_is_struck(void **unused) {
    Run *run =
        run_start("{'time': {'duration': 5}, 'materials': {'ice': {'friction': 0}}, 'bodies': ["
                  " {'shape': 'plane'}, {'name': 'cube', 'shape': 'box', 'material': 'ice',"
                  "  'position': [0, 1, 0], 'generate': {'type': 'grid', 'count': [1, 2, 1]}},"
                  " {'radius': 0.4, 'mass': 5000, 'position': [-20, 0.4, 0],"
                  "  'velocity': [8, 0, 0], 'material': 'ice'}]}");
    while (run->frame.time < 2)
        run_tick(run);
    assert_true(vec3_is_zero(run_state(run, "cube_1")->motion.velocity));
    run_to_end(run);
    assert_below(run_state(run, "cube_1")->pose.position.y, 0.75);
    run_free(run);
}

static void mixed_heaps_settle_without_gaining_energy(void **unused) {
    for (int seed = 0; seed < 4; seed++) {
        Run *run = run_start(
            "{'time': {'duration': 5}, 'physics': {'bounds': {'min': [-1, -1, -1], 'max': [1, 4, "
            "1]}},"
            " 'materials': {'m': {'restitution': %g, 'rolling_resistance': 0.1,"
            " 'spinning_resistance': 0.1}}, 'bodies': [{'shape': 'plane'},"
            " {'shape': 'box', 'size': [0.6, 0.2, 0.35], 'spin': [3, 1, 2], 'material': 'm',"
            "  'generate': {'type': 'fill', 'count': 16, 'seed': %d, 'speed': 2, 'smallest': 0.6}},"
            " {'radius': 0.2, 'material': 'm',"
            "  'generate': {'type': 'fill', 'count': 14, 'seed': %d, 'smallest': 0.6}}]}",
            0.2 * seed, seed, seed + 10);
        double first = run_energy(run), least = first;
        while (run_tick(run)) {
            assert_below(run_energy(run), least + 1e-3 * first);
            least = fmin(least, run_energy(run));
            assert_below(run_deepest_overlap(run), 0.005);
        }
        for (size_t i = 0; i < run->frame.states.count; i++)
            assert_below(vec3_length(run->frame.states.items[i].motion.velocity), 0.01);
        assert_below(run_deepest_overlap(run), 1e-4);
        run_free(run);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sliding_ball_rolls_on_at_five_sevenths),
        cmocka_unit_test(a_block_holds_or_slides_on_any_slope),
        cmocka_unit_test(rolling_and_spinning_resistance_slow_a_ball_steadily),
        cmocka_unit_test(a_tower_stands),
        cmocka_unit_test(a_heavy_cube_rests_on_a_light_one),
        cmocka_unit_test(an_overhang_stands_or_falls_by_its_centre_of_mass),
        cmocka_unit_test(a_block_slides_over_flush_tiles_without_tripping),
        cmocka_unit_test(overlapping_bodies_part_gently),
        cmocka_unit_test(a_sleeping_stack_wakes_when_its_base_is_struck),
        cmocka_unit_test(mixed_heaps_settle_without_gaining_energy),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
