// Friction and stacks against their closed forms.
#include "core/math/random.h"
#include "tests/support/check.h"
#include "tests/support/textbook.h"

static void a_sliding_ball_rolls_on_at_five_sevenths(void **config) {
    for (int k = 0; k < 6; k++) {
        double radius = 0.01 * pow(3, k), speed = 1 + k, friction = 0.2 + 0.15 * (k * 5 % 6);
        Vec3 velocity = {speed * cos(k), 0, speed * sin(k)};
        ScaledSim scaled = scaled_sim_begin(
            *config,
            sim_start("{'time': {'duration': 3}, 'materials': {'m': {'friction': %g}}, 'bodies': ["
                      " {'shape': 'plane', 'material': 'm'}, {'name': 'a', 'radius': %g,"
                      " 'position': [0, %g, 0], 'velocity': %v, 'material': 'm'}]}",
                      friction, radius, radius, XYZ(velocity)));
        sim_to_end(scaled.sim);
        BodyState ball = scaled_sim_state(scaled, "a");
        assert_vec3_near(ball.motion.velocity, vec3_scale(velocity, 5.0 / 7), 1e-6);
        assert_near(vec3_length(ball.motion.spin) * radius, 5.0 / 7 * speed, 1e-6);
        assert_near(vec3_cross(ball.pose.position, velocity).y, 0, 1e-6);
        double sliding_time = 2 * speed / (7 * friction * 9.81);
        assert_near(vec3_dot(ball.pose.position, velocity) / (speed * speed),
                    (5 * scaled_sim_time(scaled) + sliding_time) / 7, 1e-4);
        sim_free(scaled.sim);
    }
}

// A block on a slope that falls away toward `heading`. Returns its mean acceleration over about two
// seconds, from the distance that it goes.
static double slide(const TextbookConfig *config, double degrees, double heading, double friction,
                    const char *slope) {
    Vec3 axis = {cos(heading), 0, sin(heading)};
    Quat tilt = quat_from_turns(axis, degrees / 360);
    Vec3 start = quat_rotate(tilt, (Vec3){0, 0.1, 0});
    Vec3 base = quat_rotate(tilt, (Vec3){0, strstr(slope, "box") ? -0.5 : 0, 0});
    // The pair's friction is the geometric mean of the two.
    ScaledSim scaled = scaled_sim_begin(
        config,
        sim_start("{'time': {'duration': 2}, 'physics': {'sleep': false}, 'bodies': [{%s,"
                  " 'position': %v, 'rotation': {'axis': %v, 'degrees': %g},"
                  " 'material': {'friction': %g}}, {'name': 'a', 'shape': 'box',"
                  " 'size': [0.6, 0.2, 0.5], 'position': %v,"
                  " 'rotation': {'axis': %v, 'degrees': %g}, 'material': {'friction': %g}}]}",
                  slope, XYZ(base), XYZ(axis), degrees, 2 * friction, XYZ(start), XYZ(axis),
                  degrees, friction / 2));
    sim_to_end(scaled.sim);
    Vec3 travel = vec3_sub(scaled_sim_state(scaled, "a").pose.position, start);
    double time = scaled_sim_time(scaled);
    assert_near(vec3_dot(travel, axis), 0, 1e-3);
    sim_free(scaled.sim);
    return 2 * vec3_length(travel) / (time * time);
}

static void a_block_holds_or_slides_on_any_slope(void **config) {
    const char *slopes[] = {"'shape': 'plane'",
                            "'shape': 'box', 'size': [60, 1, 60], 'fixed': true"};
    for (int k = 0; k < 8; k++) {
        double degrees = 15 + 4 * k, angle = degrees * PI / 180, heading = 0.8 * k;
        assert_below(slide(*config, degrees, heading, 1.02 * tan(angle), slopes[k % 2]), 5e-6);
        double friction = 0.1 * (7 - k) * tan(angle);
        double expected = 9.81 * (sin(angle) - friction * cos(angle));
        assert_near(slide(*config, degrees, heading, friction, slopes[k % 2]) / expected, 1, 1e-4);
    }
}

static void a_tower_of_twenty_cubes_stands(void **state) {
    const TextbookConfig *config = *state;
    const struct {
        double side, friction, twist, duration; // each cube is turned by up to `twist` degrees
    } cases[] = {{1, 0.2, 45, 30}, {1, 0.5, 0, 30}, {0.1, 0.9, 5, 8}};
    for (size_t k = 0; k < (config->brief ? 1 : COUNT_OF(cases)); k++) {
        double side = cases[k].side;
        TestSim *sim =
            sim_start("{'time': {'duration': %g}, 'physics': {'sleep': false}, 'bodies': ["
                      " {'shape': 'box', 'size': %v, 'position': [0, %g, 0], 'material':"
                      " {'friction': %g}, 'generate': {'type': 'grid', 'count': [1, 20, 1]}},"
                      " {'shape': 'plane'}]}",
                      config->bystander_runs ? 4 : cases[k].duration, side, side, side, 10 * side,
                      cases[k].friction);
        Random random = {k};
        for (size_t id = 0; id < 20; id++)
            sim->frame.states.items[id].pose.orientation =
                quat_from_turns(vec3_axis(1), random_uniform(&random, 0, cases[k].twist) / 360);
        assert_below(scaled_sim_max_drift(scaled_sim_begin(config, sim)), 5e-4 * side);
    }
}

static void a_heavy_cube_rests_on_a_light_one(void **config) {
    for (int k = 0; k < 3; k++) {
        TestSim *sim =
            sim_start("{'time': {'duration': 5}, 'physics': {'sleep': false}, 'bodies': ["
                      " {'shape': 'plane'}, {'shape': 'box', 'mass': 1, 'position': [0, 0.5, 0]},"
                      " {'shape': 'box', 'mass': 1000, 'position': [%g, 1.5, 0],"
                      " 'rotation': {'degrees': %d}}]}",
                      0.15 * k, 20 * k);
        assert_below(scaled_sim_max_drift(scaled_sim_begin(*config, sim)), 5e-4);
    }
}

static void an_overhang_stands_or_falls_by_its_centre_of_mass(void **config) {
    const char *scene = "{'time': {'duration': 3}, 'bodies': [{'shape': 'plane'},"
                        " {'shape': 'box', 'position': [0, 0.5, 0]}, {'shape': 'box',"
                        " 'size': [2, 0.1, 0.5], 'position': [%g, 1.05, 0]}]}";
    assert_below(scaled_sim_max_drift(scaled_sim_begin(*config, sim_start(scene, 0.49))), 1e-5);
    // It tips until one end is down.
    assert_below(0.2, scaled_sim_max_drift(scaled_sim_begin(*config, sim_start(scene, 0.51))));
}

static void rolling_and_spinning_resistance_slow_a_ball_steadily(void **config) {
    for (int k = 1; k <= 3; k++) {
        double rolling = 0.05 * k, spinning = 0.04 / (k + 1);
        ScaledSim scaled = scaled_sim_begin(
            *config,
            sim_start("{'time': {'duration': 2}, 'bodies': [{'shape': 'plane'}, {'name': 'a',"
                      " 'radius': 0.5, 'position': [0, 0.5, 0], 'velocity': [3, 0, 0],"
                      " 'spin': [0, 5, -6], 'material': {'rolling_resistance': %g,"
                      " 'spinning_resistance': %g}}]}",
                      rolling, spinning));
        sim_to_end(scaled.sim);
        Twist motion = scaled_sim_state(scaled, "a").motion;
        double time = scaled_sim_time(scaled);
        assert_near(motion.velocity.x, 3 - time * (5.0 / 7) * rolling * 9.81, 1e-3);
        assert_near(motion.spin.y, 5 - time * 2.5 * spinning * 9.81 / 0.5, 1e-3);
        sim_free(scaled.sim);
    }
}

int textbook_test_contacts(TextbookConfig config) {
    const struct CMUnitTest tests[] = {
        TEXTBOOK_TEST(a_sliding_ball_rolls_on_at_five_sevenths, &config),
        TEXTBOOK_TEST(a_block_holds_or_slides_on_any_slope, &config),
        TEXTBOOK_TEST(a_tower_of_twenty_cubes_stands, &config),
        TEXTBOOK_TEST(a_heavy_cube_rests_on_a_light_one, &config),
        TEXTBOOK_TEST(an_overhang_stands_or_falls_by_its_centre_of_mass, &config),
        TEXTBOOK_TEST(rolling_and_spinning_resistance_slow_a_ball_steadily, &config),
    };
    return cmocka_run_group_tests_name("textbook contacts", tests, NULL, NULL);
}
