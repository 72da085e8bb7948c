// Impacts against the textbook's closed forms.
#include "math/random.h"
#include "tests/support/check.h"
#include "tests/support/runs.h"

static void free_flight_is_a_parabola(void **unused) {
    Vec3 velocity = {3, 7, -2}, gravity = {0.5, -9.81, 1};
    Run *run =
        run_start("{'time': {'duration': 3, 'fps': '30000/1001'}, 'physics': {'gravity': %v},"
                  " 'bodies': [{'name': 'a', 'velocity': %v}]}",
                  XYZ(gravity), XYZ(velocity));
    while (run_tick(run)) {
        double t = run->frame.time;
        Vec3 expected = vec3_add_scaled(vec3_scale(velocity, t), gravity, t * t / 2);
        assert_vec3_near(run_state(run, "a")->pose.position, expected, 1e-11);
    }
    assert_near(run->frame.time, 90 * 1001 / 30000.0, 1e-15);
    run_free(run);
}

static void two_balls_follow_the_formulas(void **unused) {
    Random random = {1};
    for (int trial = 0; trial < 200; trial++) {
        double scale = pow(10, random_between(&random, -3, 2));
        double m1 = pow(10, random_between(&random, -2, 2)),
               m2 = pow(10, random_between(&random, -2, 2));
        double r1 = scale * random_between(&random, 0.1, 1),
               r2 = scale * random_between(&random, 0.1, 1);
        double e = trial % 4 == 0 ? trial % 8 / 4.0 : random_between(&random, 0, 1);
        // They meet at t = 0.4 with this normal.
        Vec3 normal = random_direction(&random),
             v2 = vec3_scale(random_direction(&random), 3 * scale);
        Vec3 slant = vec3_add_scaled(normal, random_direction(&random), trial % 2 ? 0.95 : 0);
        Vec3 v1 = vec3_add_scaled(v2, slant, scale * random_between(&random, 1, 40));
        Vec3 p1 = vec3_scale(v1, -0.4), p2 = vec3_add_scaled(vec3_scale(normal, r1 + r2), v2, -0.4);
        Run *run =
            run_start("{'time': {'duration': 1, 'fps': 24}, 'physics': {'gravity': [0, 0, 0]},"
                      " 'materials': {'m': {'friction': 0, 'restitution': %g}}, 'bodies': ["
                      " {'name': 'a', 'radius': %g, 'mass': %g, 'position': %v, 'velocity': %v, "
                      "'material': 'm'},"
                      " {'name': 'b', 'radius': %g, 'mass': %g, 'position': %v, 'velocity': %v, "
                      "'material': 'm'}]}",
                      e, r1, m1, XYZ(p1), XYZ(v1), r2, m2, XYZ(p2), XYZ(v2));
        run_to_end(run);
        double tolerance = 1e-4 * fmin(scale, vec3_distance(v1, v2));
        double impulse = (1 + e) * vec3_dot(vec3_sub(v1, v2), normal) / (1 / m1 + 1 / m2);
        Vec3 after = vec3_add_scaled(v1, normal, -impulse / m1);
        assert_vec3_near(run_state(run, "a")->motion.velocity, after, tolerance);
        assert_vec3_near(run_state(run, "a")->pose.position, vec3_scale(after, 0.6), tolerance);
        assert_vec3_near(run_state(run, "b")->motion.velocity,
                         vec3_add_scaled(v2, normal, impulse / m2), tolerance);
        run_free(run);
    }
}

static Run *drop_ball(double radius, double height, double restitution, double duration) {
    return run_start("{'time': {'duration': %g}, 'bodies': [{'shape': 'plane'}, {'name': 'a',"
                     " 'radius': %g, 'position': [0, %g, 0], 'material': {'restitution': %g}}]}",
                     duration, radius, radius + height, restitution);
}

// The height of a ball dropped from rest, by stepping from bounce to bounce.
static double bouncing_height(double height, double restitution, double time) {
    double speed = sqrt(2 * 9.81 * height);
    for (time += speed / 9.81; time > 2 * speed / 9.81; speed *= restitution)
        time -= 2 * speed / 9.81;
    return speed * time - 9.81 * time * time / 2;
}

static void a_ball_bounces_as_it_should(void **unused) {
    const double cases[][4] = {
        {0.1, 1, 1, 50}, {0.5, 3, 0.8, 5}, {0.002, 0.02, 0.9, 0.7}, {20, 100, 0.5, 12}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        double radius = cases[i][0], height = cases[i][1], restitution = cases[i][2];
        Run *run = drop_ball(radius, height, restitution, cases[i][3]);
        while (run_tick(run))
            assert_near(run_state(run, "a")->pose.position.y - radius,
                        bouncing_height(height, restitution, run->frame.time), 1e-5 * height);
        run_free(run);
    }
}

static void a_bouncing_ball_comes_to_rest(void **unused) {
    for (int tenths = 0; tenths < 10; tenths += 3) {
        Run *run = drop_ball(0.2, 1, tenths / 10.0, 10);
        run_to_end(run);
        assert_near(run_state(run, "a")->pose.position.y, 0.2, 1e-5);
        assert_true(vec3_is_zero(run_state(run, "a")->motion.velocity));
        run_free(run);
    }
}

static void newtons_cradle_sends_out_as_many_as_came_in(void **unused) {
    for (int trial = 0; trial < 6; trial++) {
        int moving = 1 + trial % 3;
        Run *run = run_start(
            "{'time': {'duration': 1}, 'physics': {'gravity': [0, %g, 0]},"
            " 'materials': {'m': {'friction': 0, 'restitution': 1}}, 'bodies': ["
            " {'name': 'in', 'radius': 0.1, 'position': [-1, 0, 0], 'velocity': [2, 0, 0],"
            "  'material': 'm', 'generate': {'type': 'grid', 'count': [%d, 1, 1]}},"
            " {'name': 'row', 'radius': 0.1, 'material': 'm',"
            "  'generate': {'type': 'grid', 'count': [4, 1, 1]}},"
            " {'shape': 'plane', 'position': [0, -0.1, 0]}]}",
            trial < 3 ? 0 : -9.81, moving);
        run_to_end(run);
        for (int i = 0; i < moving + 4; i++)
            assert_near(run->frame.states.items[i].motion.velocity.x, i >= 4 ? 2 : 0, 1e-6);
        run_free(run);
    }
}

static void an_inelastic_row_moves_off_as_one(void **unused) {
    Run *run = run_start("{'time': {'duration': 1}, 'physics': {'gravity': [0, 0, 0]}, 'bodies': ["
                         " {'radius': 0.1, 'position': [-2, 0, 0], 'velocity': [9, 0, 0]},"
                         " {'radius': 0.1, 'generate': {'type': 'grid', 'count': [8, 1, 1]}}]}");
    run_to_end(run);
    for (int i = 0; i < 9; i++)
        assert_near(run->frame.states.items[i].motion.velocity.x, 1, 1e-3);
    assert_below(run_deepest_overlap(run), 1e-4);
    run_free(run);
}

static void an_elastic_gas_keeps_its_energy(void **unused) {
    for (int trial = 0; trial < 2; trial++) {
        Run *run = run_start(
            "{'time': {'duration': 10, 'fps': 50}, 'physics': {'gravity': [0, %g, 0],"
            " 'bounds': {'min': [0, 0, 0], 'max': [2, 2, 2]}}, 'bodies': [{'radius': 0.15,"
            " 'material': {'friction': 0, 'restitution': 1},"
            " 'generate': {'type': 'fill', 'count': 80, 'speed': 5, 'smallest': 0.5}}]}",
            trial * -9.81);
        double energy = run_energy(run);
        while (run_tick(run)) {
            assert_near(run_energy(run) / energy, 1, 1e-6);
            assert_below(run_deepest_overlap(run), 1e-6);
            for (size_t i = 0; i < run->frame.states.count; i++) {
                const BodyState *ball = &run->frame.states.items[i];
                Vec3 off_centre = vec3_abs(vec3_sub(ball->pose.position, vec3_all(1)));
                assert_below(vec3_greatest(off_centre) + ball->radius, 1 + 1e-6);
            }
        }
        run_free(run);
    }
}

static void nothing_fast_passes_through_a_thin_wall(void **unused) {
    const char *shapes[] = {"'radius': 0.01", "'shape': 'box', 'size': [0.02, 0.03, 0.04]"};
    for (int trial = 0; trial < 24; trial++) {
        Run *run = run_start(
            "{'time': {'duration': 0.2}, 'bodies': [{'name': 'shot', %s, 'position': [%g, 1, 0],"
            " 'velocity': [300, 0, 9], 'rotation': {'axis': [1, 2, 3], 'degrees': %d},"
            " 'material': {'restitution': %g}}, {'shape': 'plane'}, {'name': 'wall', 'shape': "
            "'box',"
            " 'size': [0.01, 40, 40], 'position': [0, 20, 0], 'fixed': %s}]}",
            shapes[trial % 2], -3 - 0.37 * trial, 17 * trial, trial % 3 / 2.0,
            trial < 12 ? "true" : "false");
        while (run_tick(run))
            assert_below(run_state(run, "shot")->pose.position.x,
                         run_state(run, "wall")->pose.position.x);
        run_free(run);
    }
}

static void crossed_edges_collide(void **unused) {
    Run *run =
        run_start("{'time': {'duration': 1}, 'physics': {'gravity': [0, 0, 0]},"
                  " 'materials': {'m': {'restitution': 1}}, 'bodies': ["
                  " {'name': 'a', 'shape': 'box', 'size': [4, 0.2, 0.2], 'material': 'm',"
                  "  'rotation': {'axis': [1, 0, 0], 'degrees': 45}},"
                  " {'name': 'b', 'shape': 'box', 'size': [0.2, 0.2, 4], 'material': 'm', "
                  "'position': [0, 1, 0],"
                  "  'velocity': [0, -2, 0], 'rotation': {'axis': [0, 0, 1], 'degrees': 45}}]}");
    run_to_end(run);
    assert_near(run_state(run, "a")->motion.velocity.y, -2, 1e-6);
    assert_near(run_state(run, "b")->pose.position.y, 0.2 * sqrt(2), 1e-6);
    run_free(run);
}

static void colliding_boxes_conserve_momentum_and_gain_no_energy(void **unused) {
    Random random = {2};
    for (int trial = 0; trial < 100; trial++) {
        Vec3 size = random_in_box(&random, vec3_all(0.3), vec3_all(1.5));
        Vec3 spin = vec3_scale(random_direction(&random), 6), axis = random_direction(&random);
        Vec3 from = vec3_scale(random_direction(&random), 2.5), velocity = vec3_scale(from, -2);
        Run *run = run_start(
            "{'time': {'duration': 1}, 'physics': {'gravity': [0, 0, 0]},"
            " 'materials': {'m': {'friction': %g, 'restitution': %g}}, 'bodies': ["
            " {'name': 'a', 'shape': 'box', 'size': [1, 0.6, 0.8], 'mass': 1, 'material': 'm',"
            "  'rotation': {'axis': %v, 'degrees': 50}}, {'shape': 'box', 'size': %v, 'mass': 2,"
            "  'position': %v, 'velocity': %v, 'spin': %v, 'material': 'm'}]}",
            trial % 2 * 0.6, trial % 3 / 2.0, XYZ(axis), XYZ(size), XYZ(from), XYZ(velocity),
            XYZ(spin));
        Vec3 momentum = run_momentum(run), angular = run_angular_momentum(run);
        double energy = run_energy(run);
        while (run_tick(run))
            assert_below(run_deepest_overlap(run), 0.003);
        assert_below(0.1, vec3_length(run_state(run, "a")->motion.velocity));
        assert_vec3_near(run_momentum(run), momentum, 1e-9);
        assert_vec3_near(run_angular_momentum(run), angular, 0.03);
        assert_below(run_energy(run), energy * 1.0001);
        if (trial % 6 == 2) // elastic and frictionless
            assert_near(run_energy(run) / energy, 1, 1e-4);
        run_free(run);
    }
}

static void a_tumbling_box_keeps_its_angular_momentum_and_energy(void **unused) {
    Run *run =
        run_start("{'time': {'duration': 10}, 'physics': {'gravity': [0, 0, 0]}, 'bodies':"
                  " [{'name': 'a', 'shape': 'box', 'size': [0.1, 0.5, 1], 'spin': [0.1, 12, 0]}]}");
    Vec3 momentum = run_angular_momentum(run);
    double energy = run_energy(run), lowest = 1;
    while (run_tick(run)) {
        assert_vec3_near(run_angular_momentum(run), momentum, 1e-10 * vec3_length(momentum));
        assert_near(run_energy(run) / energy, 1, 1e-4);
        lowest = fmin(lowest, quat_rotate(run_state(run, "a")->pose.orientation, vec3_axis(1)).y);
    }
    assert_below(lowest, -0.99); // spin about the middle axis is unstable, so it flips over
    run_free(run);
}

static void bounds_have_no_friction_and_use_the_bodys_restitution(void **unused) {
    for (int wall = 0; wall < 6; wall++) {
        Vec3 out = vec3_scale(vec3_axis(wall % 3), wall < 3 ? 4 : -4);
        Vec3 along = vec3_scale(vec3_axis((wall + 1) % 3), 0.25), velocity = vec3_add(out, along);
        Run *run =
            run_start("{'time': {'duration': 0.5}, 'physics': {'gravity': [0, 0, 0], 'bounds':"
                      " {'min': [-1, -1, -1], 'max': [1, 1, 1]}}, 'bodies': [{'name': 'a',"
                      " 'radius': 0.2, 'velocity': %v, 'material': {'restitution': 0.4}}]}",
                      XYZ(velocity));
        run_to_end(run);
        assert_vec3_near(run_state(run, "a")->motion.velocity, vec3_add_scaled(along, out, -0.4),
                         1e-9);
        assert_vec3_near(run_state(run, "a")->motion.spin, vec3_all(0), 1e-9);
        run_free(run);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(free_flight_is_a_parabola),
        cmocka_unit_test(two_balls_follow_the_formulas),
        cmocka_unit_test(a_ball_bounces_as_it_should),
        cmocka_unit_test(a_bouncing_ball_comes_to_rest),
        cmocka_unit_test(newtons_cradle_sends_out_as_many_as_came_in),
        cmocka_unit_test(an_inelastic_row_moves_off_as_one),
        cmocka_unit_test(an_elastic_gas_keeps_its_energy),
        cmocka_unit_test(nothing_fast_passes_through_a_thin_wall),
        cmocka_unit_test(crossed_edges_collide),
        cmocka_unit_test(colliding_boxes_conserve_momentum_and_gain_no_energy),
        cmocka_unit_test(a_tumbling_box_keeps_its_angular_momentum_and_energy),
        cmocka_unit_test(bounds_have_no_friction_and_use_the_bodys_restitution),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
