// Impacts against the textbook's closed forms.
#include "core/math/random.h"
#include "tests/support/check.h"
#include "tests/support/textbook.h"

static void free_flight_is_a_parabola(void **unused) {
    Vec3 velocity = {3, 7, -2}, gravity = {0.5, -9.81, 1};
    TestSim *sim =
        sim_start("{'time': {'duration': 3, 'fps': '30000/1001'}, 'physics': {'gravity': %v},"
                  " 'bodies': [{'name': 'a', 'velocity': %v}]}",
                  XYZ(gravity), XYZ(velocity));
    while (sim_tick(sim)) {
        double t = sim->frame.time;
        Vec3 expected = vec3_add_scaled(vec3_scale(velocity, t), gravity, t * t / 2);
        assert_vec3_near(sim_state(sim, "a")->pose.position, expected, 1e-11);
    }
    assert_near(sim->frame.time, 90 * 1001 / 30000.0, 1e-15);
    sim_free(sim);
}

static void an_inelastic_row_moves_off_as_one(void **unused) {
    TestSim *sim =
        sim_start("{'time': {'duration': 1}, 'physics': {'gravity': [0, 0, 0]}, 'bodies': ["
                  " {'radius': 0.1, 'position': [-2, 0, 0], 'velocity': [9, 0, 0]},"
                  " {'radius': 0.1, 'generate': {'type': 'grid', 'count': [8, 1, 1]}}]}");
    sim_to_end(sim);
    for (int i = 0; i < 9; i++)
        assert_near(sim->frame.states.items[i].motion.velocity.x, 1, 1e-3);
    assert_below(sim_deepest_overlap(sim), 1e-4);
    sim_free(sim);
}

static void colliding_boxes_conserve_momentum_and_gain_no_energy(void **unused) {
    Random random = {2};
    for (int trial = 0; trial < 100; trial++) {
        Vec3 size = random_in_box(&random, vec3_splat(0.3), vec3_splat(1.5));
        Vec3 spin = vec3_scale(random_direction(&random), 6), axis = random_direction(&random);
        Vec3 from = vec3_scale(random_direction(&random), 2.5), velocity = vec3_scale(from, -2);
        TestSim *sim = sim_start(
            "{'time': {'duration': 1}, 'physics': {'gravity': [0, 0, 0]},"
            " 'materials': {'m': {'friction': %g, 'restitution': %g}}, 'bodies': ["
            " {'name': 'a', 'shape': 'box', 'size': [1, 0.6, 0.8], 'mass': 1, 'material': 'm',"
            "  'rotation': {'axis': %v, 'degrees': 50}}, {'shape': 'box', 'size': %v, 'mass': 2,"
            "  'position': %v, 'velocity': %v, 'spin': %v, 'material': 'm'}]}",
            trial % 2 * 0.6, trial % 3 / 2.0, XYZ(axis), XYZ(size), XYZ(from), XYZ(velocity),
            XYZ(spin));
        Vec3 momentum = sim_momentum(sim), angular = sim_angular_momentum(sim);
        double energy = sim_energy(sim);
        while (sim_tick(sim))
            assert_below(sim_deepest_overlap(sim), 0.003);
        assert_below(0.1, vec3_length(sim_state(sim, "a")->motion.velocity));
        assert_vec3_near(sim_momentum(sim), momentum, 1e-9);
        assert_vec3_near(sim_angular_momentum(sim), angular, 0.03);
        assert_below(sim_energy(sim), energy * 1.0001);
        if (trial % 6 == 2) // elastic and frictionless
            assert_near(sim_energy(sim) / energy, 1, 1e-4);
        sim_free(sim);
    }
}

static void bounds_have_no_friction_and_use_the_bodys_restitution(void **unused) {
    for (int wall = 0; wall < 6; wall++) {
        Vec3 out = vec3_scale(vec3_axis(wall % 3), wall < 3 ? 4 : -4);
        Vec3 along = vec3_scale(vec3_axis((wall + 1) % 3), 0.25), velocity = vec3_add(out, along);
        TestSim *sim =
            sim_start("{'time': {'duration': 0.5}, 'physics': {'gravity': [0, 0, 0], 'bounds':"
                      " {'min': [-1, -1, -1], 'max': [1, 1, 1]}}, 'bodies': [{'name': 'a',"
                      " 'radius': 0.2, 'velocity': %v, 'material': {'restitution': 0.4}}]}",
                      XYZ(velocity));
        sim_to_end(sim);
        assert_vec3_near(sim_state(sim, "a")->motion.velocity, vec3_add_scaled(along, out, -0.4),
                         1e-9);
        assert_vec3_near(sim_state(sim, "a")->motion.spin, vec3_splat(0), 1e-9);
        sim_free(sim);
    }
}

static void an_impulse_along_a_touching_row_is_one_impact(void **unused) {
    for (int in = 1; in <= 4; in++) {
        // They meet a row of three, which then meets the wall.
        TestSim *sim = sim_start(
            "{'time': {'duration': 1.5}, 'physics': {'gravity': [0, 0, 0], 'bounds': {'min':"
            " [-9, -1, -1], 'max': [1.03, 1, 1]}}, 'materials': {'m': {'restitution': 1}}, "
            "'bodies':"
            " [{'radius': 0.1, 'material': 'm', 'velocity': [1, 0, 0], 'position': [%g, 0, 0],"
            " 'generate': {'type': 'grid', 'count': [%d, 1, 1]}}, {'radius': 0.1, 'material': 'm',"
            " 'generate': {'type': 'grid', 'count': [3, 1, 1]}}]}",
            -0.71 - 0.1 * in, in);
        size_t count = 0;
        while (sim_tick(sim))
            for (size_t i = 0; i < sim->frame.impacts.count; i++, count++)
                assert_near(sim->frame.impacts.items[i].time, count ? 1.14 : 0.41, 1e-6);
        assert_int_equal(count, 2);
        sim_free(sim);
    }
}

static void a_cradle_works_on_a_loose_plank(void **unused) {
    for (int mass = 1; mass <= 1000; mass *= 10) {
        TestSim *sim = sim_start(
            "{'time': {'duration': 1}, 'materials': {'m': {'restitution': 1, 'friction': 0}},"
            " 'bodies': [{'shape': 'plane'}, {'shape': 'box', 'size': [8, 0.2, 1], 'mass': %d,"
            " 'position': [0, 0.1, 0]}, {'radius': 0.1, 'material': 'm', 'velocity': [2, 0, 0],"
            " 'position': [-1.37, 0.3, 0]}, {'radius': 0.1, 'material': 'm', 'position':"
            " [0, 0.3, 0], 'generate': {'type': 'grid', 'count': [4, 1, 1]}}]}",
            mass);
        sim_to_end(sim);
        for (int ball = 0; ball < 5; ball++)
            assert_near(sim->frame.states.items[2 + ball].motion.velocity.x, ball == 4 ? 2 : 0,
                        1e-4);
        sim_free(sim);
    }
}

static void a_level_bar_bounces_level_off_two_supports(void **unused) {
    for (int k = 0; k < 6; k++) {
        double restitution = 1 - 0.15 * k, gravity = 9.81, drop = 0.5 + 0.1 * k;
        TestSim *sim = sim_start(
            "{'time': {'duration': %.17g, 'fps': 100}, 'bodies': [{'shape': 'box', 'fixed': true,"
            " 'size': [0.2, 1, 1], 'position': [0, -0.6, 0], 'generate': {'type': 'grid', 'count':"
            " [2, 1, 1], 'spacing': 0.8}}, {'name': 'bar', 'shape': 'box', 'size': [1, 0.2, 0.2],"
            " 'position': [0, %g, 0], 'material': {'restitution': %g, 'friction': %g}}]}",
            (1 + restitution) * sqrt(2 * drop / gravity), drop, restitution, 0.5 * (k % 2));
        sim_to_end(sim);
        const BodyState *bar = sim_state(sim, "bar");
        assert_vec3_near(bar->motion.spin, vec3_splat(0), 1e-6);
        assert_vec3_near(bar->pose.position, ((Vec3){0, restitution * restitution * drop, 0}),
                         1e-3);
        sim_free(sim);
    }
}

// It grips the edge, so its angular momentum about the edge is kept, and is fast enough to fly.
static void a_rolling_ball_leaps_a_kerb(void **unused) {
    for (int k = 0; k < 8; k++) {
        double radius = 0.5, kerb = 0.05 + 0.01 * k, speed = 3 + 0.3 * k, start = 1 + 0.013 * k;
        TestSim *sim = sim_start(
            "{'materials': {'m': {'friction': 1}}, 'bodies': [{'name': 'a', 'position':"
            " [%g, 0.5, 0], 'velocity': [%g, 0, 0], 'spin': [0, 0, %g], 'material': 'm'}, {'shape':"
            " 'box', 'fixed': true, 'size': [10, %g, 2], 'position': [5, 0, 0], 'material': 'm'},"
            " {'shape': 'plane', 'material': 'm'}]}",
            -start, speed, -speed / radius, 2 * kerb);
        const BodyState *ball = sim_state(sim, "a");
        while (ball->motion.velocity.y < 0.1)
            assert_true(sim_tick(sim));
        double after = speed * (1 - 5 * kerb / (7 * radius)), cosine = 1 - kerb / radius;
        double rise = ball->pose.position.y - radius;
        assert_near(ball->motion.velocity.x, after * cosine, 1e-4);
        assert_near(sqrt(pow(vec3_length(ball->motion.velocity), 2) + 2 * 9.81 * rise), after,
                    1e-4);
        sim_free(sim);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(free_flight_is_a_parabola),
        cmocka_unit_test(an_impulse_along_a_touching_row_is_one_impact),
        cmocka_unit_test(a_cradle_works_on_a_loose_plank),
        cmocka_unit_test(a_level_bar_bounces_level_off_two_supports),
        cmocka_unit_test(a_rolling_ball_leaps_a_kerb),
        cmocka_unit_test(an_inelastic_row_moves_off_as_one),
        cmocka_unit_test(colliding_boxes_conserve_momentum_and_gain_no_energy),
        cmocka_unit_test(bounds_have_no_friction_and_use_the_bodys_restitution),
    };
    return textbook_test_impacts(TEXTBOOK_DEFAULT) + cmocka_run_group_tests(tests, NULL, NULL);
}
