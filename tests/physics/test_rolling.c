// Curved and turning contact: rolling coins, passive energy, twisting friction and rocking blocks.
#include "core/math/random.h"
#include "tests/support/check.h"
#include "tests/support/lathe.h"
#include "tests/support/shell.h"
#include "tests/support/solids.h"

// Runs to the end. The floor must be at y = 0, so that the first energy is the scene's scale.
static void check_passive(TestSim *sim, const char *name) {
    double scale = sim_energy(sim), lowest = scale;
    while (sim_tick(sim)) {
        double energy = sim_energy(sim);
        check(energy - lowest < 1e-4 * scale, "%s: at %g s the energy is %.3g%% above its lowest",
              name, sim->frame.time, 100 * (energy - lowest) / scale);
        lowest = fmin(lowest, energy);
    }
}

typedef struct {
    double radius, thickness;
    double degrees; // of its axis from the vertical
    double orbit;   // the radius of the circle that its centre follows, m
} Coin;

// Steady precession at a rate W about the vertical. Rolling without slip fixes the spin about the
// coin's axis, and W makes the floor's torque equal to W x L. Moments are for unit mass.
static TestSim *start_steady_coin(Coin coin) {
    double r = coin.radius, h = coin.thickness / 2;
    double s = sin(coin.degrees * PI / 180), c = cos(coin.degrees * PI / 180);
    Vec3 axis = {-s, c, 0}, uphill = {c, s, 0};
    double reach = r * c - h * s, height = r * s + h * c; // from the contact to the centre
    double axial_moment = r * r / 2, diametral_moment = r * r / 4 + h * h / 3;
    double axial_spin = (s * h - coin.orbit) / r; // over W
    double rate =
        sqrt(9.81 * reach /
             (s * (diametral_moment * c - axial_moment * axial_spin) + height * coin.orbit));
    Vec3 spin = vec3_scale(vec3_add_scaled(vec3_scale(uphill, s), axis, axial_spin), rate);
    return sim_start("{'time': {'duration': 3}, 'bodies': [{'shape': 'plane'}, {'name': 'b',"
                     " 'shape': 'cylinder', 'radius': %g, 'height': %g, 'position': [0, %g, 0],"
                     " 'rotation': {'axis': [0, 0, 1], 'degrees': %g}, 'velocity': [0, 0, %g],"
                     " 'spin': %v, 'material': {'friction': 0.8}}]}",
                     r, coin.thickness, height, coin.degrees, rate * coin.orbit, XYZ(spin));
}

static void a_steady_coin_keeps_its_tilt(void **unused) {
    const Coin coins[] = {{0.012, 0.002, 30, 0},   {0.012, 0.002, 20, 0}, {0.04, 0.012, 45, 0},
                          {0.15, 0.01, 10, 0},     {0.02, 0.001, 60, 0},  {0.05, 0.004, 50, 0.03},
                          {0.015, 0.002, 70, 0.1}, {0.3, 0.04, 75, 2}};
    for (size_t k = 0; k < COUNT_OF(coins); k++) {
        TestSim *sim = start_steady_coin(coins[k]);
        double energy = sim_energy(sim);
        while (sim_tick(sim)) {
            Vec3 axis = quat_rotate(sim_state(sim, "b")->pose.orientation, vec3_axis(1));
            double degrees = acos(axis.y) * 180 / PI, gain = sim_energy(sim) / energy - 1;
            check(fabs(degrees - coins[k].degrees) < 1 && gain < 1e-4,
                  "coin %zu at %g s: tilt %g for %g degrees, and energy %+.3g%%", k,
                  sim->frame.time, degrees, coins[k].degrees, 100 * gain);
        }
        sim_free(sim);
    }
}

static void rest_on_floor(TestSim *sim, size_t id, double clearance) {
    Pose *pose = &sim->frame.states.items[id].pose;
    pose->position.y = clearance + shape_support(sim->model.bodies.items[id].shape,
                                                 pose->orientation, (Vec3){0, -1, 0});
}

static void spinning_and_rocking_shapes_gain_no_energy(void **unused) {
    const struct {
        const char *name, *keys;
        double degrees, friction; // it is tilted about z
        Vec3 spin;
    } cases[] = {
        {"cup", "'shape': 'cylinder', 'radius': 0.04, 'height': 0.05", 20, 0.5, {0, 20, 0}},
        {"bottle", "'shape': 'cylinder', 'radius': 0.04, 'height': 0.25", 9, 0.9, {1, -12, 0}},
        {"plate", "'shape': 'cylinder', 'radius': 0.12, 'height': 0.01", 35, 0, {5, 8, 2}},
        {"top", "'shape': 'cone', 'radius': 0.05, 'height': 0.05", 200, 0, {-34.202, 93.969, 0}},
        {"rough top", "'shape': 'cone', 'radius': 0.03, 'height': 0.03", 190, 0.4, {-35, 197, 0}},
        {"cone on its rim", "'shape': 'cone', 'radius': 0.1", 25, 0.7, {6, 9, 0}},
        {"capsule", "'shape': 'capsule', 'radius': 0.03", 40, 0.3, {0, 40, 0}},
        {"egg", "'shape': 'ellipsoid', 'size': [0.04, 0.06, 0.04]", 80, 0.3, {0, 90, 0}},
        {"rocking ellipsoid", "'shape': 'ellipsoid', 'size': [0.3, 0.06, 0.1]", 15, 1, {1, 3, 0}},
        {"smooth ellipsoid", "'shape': 'ellipsoid', 'size': [0.2, 0.1, 0.15]", 50, 0, {2, 5, 1}},
        {"rattling box", "'shape': 'box', 'size': [0.1, 0.2, 0.1]", 15, 0.8, {1, 10, 0}},
        {"ring", "'shape': 'mesh', 'file': 'ring.obj', 'scale': 0.05", 40, 0.6, {10, 12, 0}},
    };
    for (size_t k = 0; k < COUNT_OF(cases); k++) {
        TestSim *sim =
            sim_start("{'time': {'duration': 4}, 'bodies': [{'shape': 'plane'}, {%s, 'spin': %v,"
                      " 'position': [0, 1, 0], 'rotation': {'axis': [0, 0, 1], 'degrees': %g},"
                      " 'material': {'friction': %g}}]}",
                      cases[k].keys, XYZ(cases[k].spin), cases[k].degrees, cases[k].friction);
        rest_on_floor(sim, 1, 0);
        check_passive(sim, cases[k].name);
        sim_free(sim);
    }
}

static void dropped_shapes_gain_no_energy(void **unused) {
    const char *floors[] = {"'shape': 'plane'", "'shape': 'box', 'size': [40, 1, 40],"
                                                " 'position': [0, -0.5, 0], 'fixed': true"};
    Random random = {1};
    for (int k = 0; k < 3 * TEST_SOLID_COUNT; k++) {
        const TestSolid *solid = &TEST_SOLIDS[k / 3];
        TestSim *sim = sim_start("{'time': {'duration': 2}, 'bodies': [{%s}, {%s, 'position':"
                                 " [0, 1, 0], 'material': {'friction': %g, 'restitution': %g}}]}",
                                 floors[k % 2], solid->keys, 0.4 * (k % 4), 0.4 * (k % 3));
        BodyState *state = &sim->frame.states.items[1];
        Vec3 axis = random_direction(&random);
        state->pose.orientation = quat_from_turns(axis, random_uniform(&random, 0, 1));
        state->motion.velocity = random_direction(&random);
        state->motion.spin = vec3_scale(random_direction(&random), 12);
        rest_on_floor(sim, 1, random_uniform(&random, 0.01, 0.4));
        char name[80];
        snprintf(name, sizeof name, "drop %d, of the %s", k, solid->name);
        check_passive(sim, name);
        sim_free(sim);
    }
}

static void a_spinning_soft_body_gains_no_energy(void **unused) {
    const char *bodies[] = {"'shape': 'capsule', 'radius': 0.1, 'spin': [0, 0, 3]",
                            "'shape': 'box', 'size': [0.3, 0.2, 0.4], 'spin': [2, 4, -1]"};
    for (size_t k = 0; k < COUNT_OF(bodies); k++) {
        TestSim *sim = sim_start("{'time': {'duration': 0.5}, 'physics': {'gravity': [0, 0, 0]},"
                                 " 'bodies': [{%s, 'soft': {}}]}",
                                 bodies[k]);
        check_passive(sim, bodies[k]);
        sim_free(sim);
    }
}

// The swing is the height above the bottom that the ball's energy would reach.
static void a_ball_keeps_swinging_in_a_smooth_bowl(void **unused) {
    const struct {
        int sides;
        double bowl, ball, heading, sideways; // radii, m; rad; m/s
    } cases[] = {{48, 1, 0.05, 0, 0}, {64, 0.3, 0.03, 0.4, 0}, {40, 2, 0.2, 2, 1.5}};
    for (size_t k = 0; k < COUNT_OF(cases); k++) {
        write_globe("bowl.obj", cases[k].sides, 0.5);
        double bowl = cases[k].bowl, reach = 0.997 * bowl - cases[k].ball;
        Vec3 out = {cos(cases[k].heading), 0, sin(cases[k].heading)};
        Vec3 start = {reach * sin(1) * out.x, bowl - reach * cos(1), reach * sin(1) * out.z};
        Vec3 velocity = vec3_scale(vec3_cross(out, vec3_axis(1)), cases[k].sideways);
        TestSim *sim = sim_start(
            "{'time': {'duration': %g}, 'bodies': [{'shape': 'mesh', 'file': 'bowl.obj', 'scale': "
            "%g,"
            " 'position': [0, %g, 0], 'fixed': true}, {'radius': %g, 'mass': 1, 'position': %v,"
            " 'velocity': %v, 'material': {'friction': 0}}]}",
            10 * sqrt(bowl), bowl, bowl, cases[k].ball, XYZ(start), XYZ(velocity));
        double swing = sim_energy(sim) / 9.81 - cases[k].ball;
        check_passive(sim, "a ball in a bowl");
        double kept = (sim_energy(sim) / 9.81 - cases[k].ball) / swing;
        check(kept > 0.95, "bowl %zu: the ball keeps %.1f%% of its swing", k, 100 * kept);
        sim_free(sim);
    }
}

// Under even pressure the torque is the friction times the weight times the face's mean radius.
// `moment` is about the vertical, for unit mass. Frees `keys`.
static void check_twist(char *keys, double mean_radius, double moment) {
    const char *floors[] = {"'shape': 'plane'", "'shape': 'box', 'size': [5, 1, 4],"
                                                " 'position': [1, -0.5, 0], 'fixed': true"};
    for (int k = 0; k < 2; k++) {
        double friction = k ? 0.2 : 0.5, spin = k ? -7 : 20;
        double stop = fabs(spin) * moment / (friction * 9.81 * mean_radius);
        TestSim *sim = sim_start(
            "{'time': {'duration': %g, 'fps': %d}, 'materials': {'m': {'friction': %g}}, 'bodies':"
            " [{%s, 'material': 'm'}, {%s, 'position': [0, 1, 0], 'spin': [0, %g, 0],"
            " 'material': 'm'}]}",
            1.03 * stop + 0.03, k ? 60 : 500, friction, floors[k], keys, spin);
        rest_on_floor(sim, 1, 0);
        while (sim_tick(sim)) {
            double share = sim->frame.time / stop;
            double lost = 1 - sim->frame.states.items[1].motion.spin.y / spin;
            check(lost > fmin(share / 1.03, 1) - 1e-4 && lost < fmin(share / 0.97, 1) + 1e-4,
                  "%s, floor %d: should stop in %g s, but at %g s has lost %.1f%% of its spin",
                  keys, k, stop, sim->frame.time, 100 * lost);
        }
        sim_free(sim);
    }
    free(keys);
}

// The first, a 20 cm cube, stops in 0.355 s.
static void a_rectangle_twists_as_under_even_pressure(void **unused) {
    const Vec3 sizes[] = {{0.2, 0.2, 0.2}, {0.7, 0.1, 0.7}, {0.3, 0.1, 0.15}, {0.06, 0.04, 0.6}};
    for (size_t k = 0; k < COUNT_OF(sizes); k++) {
        double a = sizes[k].x / 2, b = sizes[k].z / 2, d = hypot(a, b);
        check_twist(json_text("'shape': 'box', 'size': %v", XYZ(sizes[k])),
                    d / 3 + a * a * asinh(b / a) / (6 * b) + b * b * asinh(a / b) / (6 * a),
                    d * d / 3);
    }
}

static void a_disc_twists_as_under_even_pressure(void **unused) {
    for (int k = 0; k < 3; k++) {
        double r = 0.06 * (k + 1);
        check_twist(json_text("'shape': '%s', 'radius': %g, 'height': %g",
                              k == 1 ? "cone" : "cylinder", r, r / 2),
                    2 * r / 3, (k == 1 ? 0.3 : 0.5) * r * r);
    }
}

static void a_hulls_face_twists_as_under_even_pressure(void **unused) {
    for (int sides = 3; sides <= 12; sides += 3) {
        double half = PI / sides, apothem = 0.15 * cos(half), slope = tan(half);
        Bytes keys = {0};
        text_append(&keys, "'shape': 'hull', 'points': [");
        for (int k = 0; k < 2 * sides; k++)
            text_append(&keys, "%s[%.12f, %g, %.12f]", k ? ", " : "", 0.15 * cos(2 * half * k),
                        k < sides ? 0 : 0.05, 0.15 * sin(2 * half * k));
        text_append(&keys, "]");
        check_twist((char *)keys.items, apothem / 3 * (1 / cos(half) + asinh(slope) / slope),
                    apothem * apothem / 2 * (1 + slope * slope / 3));
    }
}

// Housner (1963), "The behavior of inverted pendulum structures during earthquakes". Each impact
// keeps the angular momentum about the new corner.
static void check_rocking(double width, double height, double lean) {
    double slenderness = atan(width / height), diagonal = hypot(width, height) / 2;
    double frequency = sqrt(3 * 9.81 / (4 * diagonal)), tilt = lean * slenderness;
    double loss = 1 - pow(1 - 1.5 * pow(sin(slenderness), 2), 2);
    TestSim *sim =
        sim_start("{'time': {'duration': 20, 'fps': 120}, 'materials': {'m': {'friction': 1}},"
                  " 'bodies': [{'shape': 'plane', 'material': 'm'}, {'name': 'b', 'shape': 'box',"
                  " 'size': [%g, %g, %g], 'mass': 1, 'position': [0, %g, 0], 'material': 'm',"
                  " 'rotation': {'axis': [0, 0, 1], 'degrees': %g}}]}",
                  width, height, 2 * width, diagonal * cos(slenderness - tilt), tilt * 180 / PI);
    double at_rest = 9.81 * height / 2, energy = sim_energy(sim) - at_rest, last_impact = 0;
    for (int impacts = 0; impacts < 5;) {
        check(sim_tick(sim), "a block %g m high rocks only %d times", height, impacts);
        double before = tilt;
        tilt = asin(quat_rotate(sim_state(sim, "b")->pose.orientation, vec3_axis(0)).y);
        if (tilt * before >= 0)
            continue;
        double time = sim->frame.time - tilt / (tilt - before) / 120;
        double from_balance = acos((energy + at_rest) / (9.81 * diagonal));
        double expected = (impacts ? 2 : 1) * acosh(slenderness / from_balance) / frequency;
        double lost = 1 - (sim_energy(sim) - at_rest) / energy;
        check(fabs((time - last_impact) / expected - 1) < 0.01 && fabs(lost / loss - 1) < 0.05,
              "a block %g m high, impact %d: after %g s for %g, and loses %.2f%% for %.2f%%",
              height, impacts, time - last_impact, expected, 100 * lost, 100 * loss);
        energy = sim_energy(sim) - at_rest;
        last_impact = time;
        impacts++;
    }
    sim_free(sim);
}

static void a_slender_block_rocks_as_housner_found(void **unused) {
    check_rocking(0.2, 1, 0.7);
    check_rocking(0.3, 2.4, 0.5);
    check_rocking(0.04, 0.25, 0.8);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_steady_coin_keeps_its_tilt),
        cmocka_unit_test(spinning_and_rocking_shapes_gain_no_energy),
        cmocka_unit_test(dropped_shapes_gain_no_energy),
        cmocka_unit_test(a_spinning_soft_body_gains_no_energy),
        cmocka_unit_test(a_ball_keeps_swinging_in_a_smooth_bowl),
        cmocka_unit_test(a_rectangle_twists_as_under_even_pressure),
        cmocka_unit_test(a_disc_twists_as_under_even_pressure),
        cmocka_unit_test(a_hulls_face_twists_as_under_even_pressure),
        cmocka_unit_test(a_slender_block_rocks_as_housner_found),
    };
    return cmocka_run_group_tests(tests, enter_solids_folder, leave_scratch_folder);
}
