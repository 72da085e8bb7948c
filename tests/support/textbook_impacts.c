// Impacts and free flight against their closed forms.
#include "core/math/random.h"
#include "tests/support/check.h"
#include "tests/support/textbook.h"

static void two_balls_follow_the_formulas(void **state) {
    const TextbookConfig *config = *state;
    Random random = {1};
    for (int k = 0; k < (config->bystander_runs ? 20 : 200); k++) {
        double m1 = pow(10, random_uniform(&random, -2, 2));
        double m2 = pow(10, random_uniform(&random, -2, 2));
        double r1 = random_uniform(&random, 0.1, 1), r2 = random_uniform(&random, 0.1, 1);
        double e = k % 5 < 2 ? k % 5 : random_uniform(&random, 0, 1);
        // They meet at t = 0.4 with this normal.
        Vec3 normal = random_direction(&random), v2 = vec3_scale(random_direction(&random), 3);
        Vec3 slant = vec3_add_scaled(normal, random_direction(&random), k % 2 ? 0.95 : 0);
        Vec3 v1 = vec3_add_scaled(v2, slant, random_uniform(&random, 1, 40));
        Vec3 p1 = vec3_scale(v1, -0.4), p2 = vec3_add_scaled(vec3_scale(normal, r1 + r2), v2, -0.4);
        ScaledSim scaled = scaled_sim_begin(
            config, sim_start("{'time': {'duration': 1}, 'physics': {'gravity': [0, 0, 0]},"
                              " 'materials': {'m': {'friction': 0, 'restitution': %g}}, 'bodies': ["
                              " {'radius': %g, 'mass': %g, 'position': %v, 'velocity': %v,"
                              "  'material': 'm'}, {'radius': %g, 'mass': %g, 'position': %v,"
                              "  'velocity': %v, 'material': 'm'}]}",
                              e, r1, m1, XYZ(p1), XYZ(v1), r2, m2, XYZ(p2), XYZ(v2)));
        sim_to_end(scaled.sim);
        double tolerance = 1e-4 * fmin(1, vec3_distance(v1, v2));
        double impulse = (1 + e) * vec3_dot(vec3_sub(v1, v2), normal) / (1 / m1 + 1 / m2);
        Vec3 after = vec3_add_scaled(v1, normal, -impulse / m1);
        assert_vec3_near(scaled_sim_body(scaled, 0).motion.velocity, after, tolerance);
        assert_vec3_near(scaled_sim_body(scaled, 0).pose.position,
                         vec3_scale(after, scaled_sim_time(scaled) - 0.4), tolerance);
        assert_vec3_near(scaled_sim_body(scaled, 1).motion.velocity,
                         vec3_add_scaled(v2, normal, impulse / m2), tolerance);
        sim_free(scaled.sim);
    }
}

// Both rest on the floor, so the impact is between bodies that are in persistent contact.
static void slow_balls_on_a_floor_follow_them_too(void **config) {
    for (int k = 0; k < 18; k++) {
        double mass = pow(7, k % 7 - 3), e = k % 3 / 2.0, speed = 0.03 * pow(3, k % 4);
        Vec3 normal = {cos(0.07 * k), 0, sin(0.07 * k)}, velocity = {speed, 0, 0};
        Vec3 start = vec3_scale(velocity, -0.43), target = vec3_scale(normal, 0.4);
        ScaledSim scaled = scaled_sim_begin(
            *config,
            sim_start("{'time': {'duration': 1}, 'materials': {'m': {'friction': 0, 'restitution':"
                      " %g}}, 'bodies': [{'radius': 0.2, 'mass': 1, 'position': %v, 'velocity': %v,"
                      " 'material': 'm'}, {'radius': 0.2, 'mass': %g, 'position': %v,"
                      " 'material': 'm'}, {'shape': 'plane', 'position': [0, -0.2, 0]}]}",
                      e, XYZ(start), XYZ(velocity), mass, XYZ(target)));
        sim_to_end(scaled.sim);
        double impulse = (1 + e) * speed * normal.x / (1 + 1 / mass);
        assert_vec3_near(scaled_sim_body(scaled, 0).motion.velocity,
                         vec3_add_scaled(velocity, normal, -impulse), 1e-3 * speed);
        assert_vec3_near(scaled_sim_body(scaled, 1).motion.velocity,
                         vec3_scale(normal, impulse / mass), 1e-3 * speed);
        sim_free(scaled.sim);
    }
}

static ScaledSim drop_ball(const TextbookConfig *config, double radius, double height,
                           double restitution, double duration) {
    return scaled_sim_begin(
        config,
        sim_start("{'time': {'duration': %g}, 'bodies': [{'shape': 'plane'}, {'name': 'a',"
                  " 'radius': %g, 'position': [0, %g, 0], 'material': {'restitution': %g}}]}",
                  duration, radius, radius + height, restitution));
}

// When a ball dropped from rest meets the ground for the nth time, from 1.
static double time_of_bounce(double height, double restitution, int n) {
    double flights =
        restitution == 1 ? n - 1 : (restitution - pow(restitution, n)) / (1 - restitution);
    return sqrt(2 * height / 9.81) * (1 + 2 * flights);
}

// Keyframes miss the top of a hop, but each one's height and speed tell where that is.
static void each_bounce_rises_to_e_squared_of_the_last(void **config) {
    const struct {
        double radius, height, restitution;
        int bounces;
    } cases[] = {{0.1, 1, 1, 50},   {0.4, 0.3, 1, 50}, {0.2, 2, 0.95, 30},
                 {0.5, 3, 0.8, 12}, {0.2, 1, 0.5, 4},  {1, 5, 0.3, 3}};
    for (size_t k = 0; k < COUNT_OF(cases); k++) {
        double radius = cases[k].radius, height = cases[k].height, e = cases[k].restitution;
        ScaledSim scaled = drop_ball(*config, radius, height, e,
                                     time_of_bounce(height, e, cases[k].bounces + 1) + 1);
        int n = 0, last_seen = 0;
        while (sim_tick(scaled.sim)) {
            double time = scaled_sim_time(scaled);
            while (n <= cases[k].bounces && time > time_of_bounce(height, e, n + 1))
                n++;
            if (n > cases[k].bounces)
                break;
            BodyState ball = scaled_sim_state(scaled, "a");
            double above = ball.pose.position.y - radius, rise = ball.motion.velocity.y;
            double apex = height * pow(e, 2 * n);
            double to_fall = time_of_bounce(height, e, n + 1) - time;
            assert_near((above + rise * rise / (2 * 9.81)) / apex, 1, 1e-5);
            assert_near(above, to_fall * (sqrt(2 * 9.81 * apex) - 9.81 * to_fall / 2),
                        1e-5 * height);
            last_seen = n;
        }
        assert_true(last_seen >= cases[k].bounces - 1); // the last hop may fall between keyframes
        sim_free(scaled.sim);
    }
}

// The endless bounces take a finite time.
static void a_bouncing_ball_comes_to_rest(void **config) {
    for (int tenths = 0; tenths < 10; tenths += 3) {
        double e = tenths / 10.0, radius = 0.1 + e / 3, height = 1.5 - e;
        double end = sqrt(2 * height / 9.81) * (1 + e) / (1 - e);
        ScaledSim scaled = drop_ball(*config, radius, height, e, end + 1.5);
        while (sim_tick(scaled.sim)) {
            if (scaled_sim_time(scaled) < end + 0.05)
                continue;
            assert_near(scaled_sim_state(scaled, "a").pose.position.y, radius, 1e-5);
            assert_below(vec3_length(scaled_sim_state(scaled, "a").motion.velocity), 1e-6);
        }
        assert_true(vec3_is_zero(scaled_sim_state(scaled, "a").motion.velocity));
        sim_free(scaled.sim);
    }
}

// Taken pair by pair, the impacts send out as many balls as came in. Taken all at once, they leave
// each row in one piece, so the two rows part as two elastic bodies would.
static void newtons_cradle_gives_the_solvers_own_answer(void **state) {
    const TextbookConfig *config = *state;
    for (int k = 0; k < 24; k++) {
        int moving = 1 + k % 4, resting = 1 + (k + 3) % 7;
        double speed = 0.5 * pow(2, k % 5), common = speed * moving / (moving + resting);
        ScaledSim scaled = scaled_sim_begin(
            config,
            sim_start("{'time': {'duration': 1}, 'physics': {'gravity': [0, %g, 0]},"
                      " 'materials': {'m': {'friction': 0, 'restitution': 1}}, 'bodies': ["
                      " {'radius': 0.1, 'position': [%g, 0, 0], 'velocity': [%g, 0, 0],"
                      "  'material': 'm', 'generate': {'type': 'grid', 'count': [%d, 1, 1]}},"
                      " {'radius': 0.1, 'material': 'm',"
                      "  'generate': {'type': 'grid', 'count': [%d, 1, 1]}},"
                      " {'shape': 'plane', 'position': [0, -0.1, 0]}]}",
                      k < 12 ? 0 : -9.81, -0.1 * (moving + resting) - 0.37 * speed, speed, moving,
                      resting));
        sim_to_end(scaled.sim);
        for (int id = 0; id < moving + resting; id++) {
            double expected = config->solver == SOLVER_SIMULTANEOUS
                                  ? 2 * common - (id < moving ? speed : 0)
                                  : (id >= resting ? speed : 0);
            assert_near(scaled_sim_body(scaled, (size_t)id).motion.velocity.x, expected, 1e-6);
        }
        sim_free(scaled.sim);
    }
}

static void an_elastic_gas_keeps_its_energy_and_its_balls(void **state) {
    const TextbookConfig *config = *state;
    const struct {
        int count;
        double radius, speed, gravity;
    } cases[] = {{12, 0.3, 3, 0}, {20, 0.2, 4, -9.81}, {80, 0.15, 5, 0}, {80, 0.15, 5, -9.81}};
    for (size_t k = 0; k < (config->brief ? 2 : COUNT_OF(cases)); k++) {
        ScaledSim scaled = scaled_sim_begin(
            config,
            sim_start("{'time': {'duration': %g}, 'physics': {'gravity': [0, %g, 0],"
                      " 'bounds': {'min': [0, 0, 0], 'max': [2, 2, 2]}}, 'bodies': [{'radius': %g,"
                      " 'material': {'friction': 0, 'restitution': 1},"
                      " 'generate': {'type': 'fill', 'count': %d, 'speed': %g, 'smallest': 0.5}}]}",
                      1000 / 60.0, cases[k].gravity, cases[k].radius, cases[k].count,
                      cases[k].speed));
        double energy = sim_energy(scaled.sim);
        size_t impacts = 0;
        while (sim_tick(scaled.sim)) {
            assert_near(sim_energy(scaled.sim) / energy, 1, 1e-6);
            assert_below(sim_deepest_overlap(scaled.sim) / scaled.length, 1e-6);
            impacts += scaled.sim->frame.impacts.count;
            for (size_t id = 0; id < (size_t)cases[k].count; id++) {
                BodyState ball = scaled_sim_body(scaled, id);
                Vec3 off_centre = vec3_abs(vec3_sub(ball.pose.position, vec3_splat(1)));
                assert_below(vec3_max_component(off_centre) + ball.radius, 1 + 1e-6);
            }
        }
        assert_below(30 * cases[k].count, (double)impacts);
        sim_free(scaled.sim);
    }
}

static void nothing_fast_passes_through_a_thin_wall(void **config) {
    const char *shapes[] = {"'radius': 0.01", "'shape': 'box', 'size': [0.02, 0.03, 0.04]"};
    for (int k = 0; k < 24; k++) {
        ScaledSim scaled = scaled_sim_begin(
            *config,
            sim_start("{'time': {'duration': 0.2}, 'bodies': [{'name': 'shot', %s,"
                      " 'position': [%g, 1, 0], 'velocity': [300, 0, 9], 'rotation': {'axis':"
                      " [1, 2, 3], 'degrees': %d}, 'material': {'restitution': %g}},"
                      " {'shape': 'plane'}, {'name': 'wall', 'shape': 'box',"
                      " 'size': [0.01, 40, 40], 'position': [0, 20, 0], 'fixed': %s}]}",
                      shapes[k % 2], -3 - 0.37 * k, 17 * k, k % 3 / 2.0,
                      k < 12 ? "true" : "false"));
        while (sim_tick(scaled.sim))
            assert_below(scaled_sim_state(scaled, "shot").pose.position.x,
                         scaled_sim_state(scaled, "wall").pose.position.x);
        assert_below(scaled_sim_state(scaled, "shot").motion.velocity.x, 1);
        sim_free(scaled.sim);
    }
}

// Two bars meet edge to edge, on the line between their centres, so they part as two balls would.
static void crossed_edges_collide(void **config) {
    for (int k = 0; k < 12; k++) {
        double e = k % 3 / 2.0, mass = pow(3, k % 5 - 2), speed = 2 * pow(1.4, k), gap = 0.7;
        Quat turn = quat_mul(quat_from_turns(vec3_axis(1), (90 - 6.5 * k) / 360),
                             quat_from_turns(vec3_axis(0), 1 / 8.0));
        ScaledSim scaled = scaled_sim_begin(
            *config,
            sim_start("{'time': {'duration': 1}, 'physics': {'gravity': [0, 0, 0]},"
                      " 'materials': {'m': {'restitution': %g}}, 'bodies': [{'shape': 'box',"
                      " 'size': [4, 0.2, 0.2], 'mass': %g, 'material': 'm',"
                      " 'rotation': {'axis': [1, 0, 0], 'degrees': 45}}, {'shape': 'box',"
                      " 'size': [3, 0.2, 0.2], 'mass': 1, 'material': 'm', 'position': [0, %g, 0],"
                      " 'velocity': [0, %g, 0], 'rotation': {'axis': %v, 'degrees': %g}}]}",
                      e, mass, 0.2 * sqrt(2) + gap, -speed, XYZ(turn), acos(turn.w) * 360 / PI));
        sim_to_end(scaled.sim);
        double impulse = (1 + e) * speed / (1 + 1 / mass),
               since = scaled_sim_time(scaled) - gap / speed;
        assert_near(scaled_sim_body(scaled, 0).motion.velocity.y, -impulse / mass, 1e-6);
        assert_vec3_near(scaled_sim_body(scaled, 1).pose.position,
                         ((Vec3){0, 0.2 * sqrt(2) + (impulse - speed) * since, 0}), 1e-6);
        sim_free(scaled.sim);
    }
}

static void a_tumbling_box_keeps_its_angular_momentum_and_energy(void **config) {
    const struct {
        Vec3 size, spin;
        bool flips; // spin about the middle axis is unstable
    } cases[] = {{{0.1, 0.5, 1}, {0.1, 12, 0}, true},
                 {{1, 2, 3}, {0.01, 5, 0.02}, true},
                 {{1, 0.05, 0.7}, {3, 20, -4}, false},
                 {{0.2, 2, 0.1}, {0.2, 40, 0.1}, false},
                 {{0.6, 0.7, 0.8}, {1, 60, 1}, true}};
    for (size_t k = 0; k < COUNT_OF(cases); k++) {
        ScaledSim scaled = scaled_sim_begin(
            *config, sim_start("{'time': {'duration': 10}, 'physics': {'gravity': [0, 0, 0]},"
                               " 'bodies': [{'shape': 'box', 'size': %v, 'spin': %v}]}",
                               XYZ(cases[k].size), XYZ(cases[k].spin)));
        Vec3 momentum = sim_angular_momentum(scaled.sim);
        double energy = sim_energy(scaled.sim), lowest = 1;
        while (sim_tick(scaled.sim)) {
            assert_vec3_near(sim_angular_momentum(scaled.sim), momentum,
                             1e-10 * vec3_length(momentum));
            assert_near(sim_energy(scaled.sim) / energy, 1, 1e-4);
            Quat orientation = scaled_sim_body(scaled, 0).pose.orientation;
            lowest = fmin(lowest, quat_rotate(orientation, vec3_axis(1)).y);
        }
        if (cases[k].flips)
            assert_below(lowest, -0.99);
        else
            assert_below(0, lowest);
        sim_free(scaled.sim);
    }
}

int textbook_test_impacts(TextbookConfig config) {
    const struct CMUnitTest tests[] = {
        TEXTBOOK_TEST(two_balls_follow_the_formulas, &config),
        TEXTBOOK_TEST(slow_balls_on_a_floor_follow_them_too, &config),
        TEXTBOOK_TEST(each_bounce_rises_to_e_squared_of_the_last, &config),
        TEXTBOOK_TEST(a_bouncing_ball_comes_to_rest, &config),
        TEXTBOOK_TEST(newtons_cradle_gives_the_solvers_own_answer, &config),
        TEXTBOOK_TEST(an_elastic_gas_keeps_its_energy_and_its_balls, &config),
        TEXTBOOK_TEST(nothing_fast_passes_through_a_thin_wall, &config),
        TEXTBOOK_TEST(crossed_edges_collide, &config),
        TEXTBOOK_TEST(a_tumbling_box_keeps_its_angular_momentum_and_energy, &config),
    };
    return cmocka_run_group_tests_name("textbook impacts", tests, NULL, NULL);
}
