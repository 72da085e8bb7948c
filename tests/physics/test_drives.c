// Driven bodies and conveyors against their closed forms, with the work that they do.
#include "tests/support/check.h"
#include "tests/support/energy_balance.h"

// The belt does twice the work that the block gains.
static void a_belt_brings_a_block_up_to_its_speed(void **unused) {
    const char *belts[] = {"'shape': 'plane'", "'shape': 'box', 'size': [30, 1, 30],"
                                               " 'position': [0, -0.5, 0], 'fixed': true"};
    for (int k = 0; k < 6; k++) {
        double speed = 0.2 + 0.6 * k, friction = 0.05 + 0.11 * k;
        double reached = speed / (friction * 9.81);
        Vec3 belt = {speed * cos(k), 0, speed * sin(k)};
        TestSim *sim = sim_start(
            "{'time': {'duration': 2}, 'materials': {'m': {'friction': %g}}, 'bodies': [{%s,"
            " 'surface_velocity': %v, 'material': 'm'}, {'name': 'b', 'shape': 'box', 'mass': 1,"
            " 'size': [0.4, 0.1, 0.3], 'position': [0, 0.05, 0], 'material': 'm'}]}",
            friction, belts[k % 2], XYZ(belt));
        EnergyBalance balance = balance_begin(sim);
        while (balance_tick(&balance)) {
            const BodyState *block = sim_state(sim, "b");
            double time = sim->frame.time, slipping = fmin(time, reached);
            Vec3 velocity = vec3_scale(belt, slipping / reached);
            Vec3 position = vec3_add_scaled((Vec3){0, 0.05, 0}, belt,
                                            slipping * slipping / (2 * reached) + time - slipping);
            assert_sim_near(sim, vec3_distance(block->motion.velocity, velocity), 0, 1e-3 * speed);
            assert_sim_near(sim, vec3_distance(block->pose.position, position), 0, 1e-3 * speed);
        }
        assert_sim_near(sim, sim->frame.joint_soft.work, speed * speed, 0.005 * speed * speed);
        balance_end_dissipated(&balance, speed * speed);
    }
}

// The table's height is A sin(w t), and the ball starts with it. `peak` is A w^2 / g. Above 1, the
// ball leaves where sin(w t) = 1 / peak, and is followed until it lands.
static void check_shaker(double frequency, double peak) {
    double rate = 2 * PI * frequency, amplitude = peak * 9.81 / (rate * rate);
    double leaves = peak > 1 ? asin(1 / peak) / rate : INFINITY, widest_gap = 0;
    TestSim *sim = sim_start(
        "{'time': {'duration': %g, 'fps': %g}, 'bodies': [{'shape': 'box', 'size': [1, 0.2, 1],"
        " 'position': [0, -0.2, 0], 'drive': {'shake': {'amplitude': [0, %g, 0], 'frequency': "
        "%g}}},"
        " {'name': 'b', 'radius': 0.1, 'mass': 1, 'velocity': [0, %g, 0]}]}",
        5 / frequency, 12 * frequency, amplitude, frequency, amplitude * rate);
    EnergyBalance balance = balance_begin(sim);
    bool has_landed = false;
    while (balance_tick(&balance)) {
        double time = sim->frame.time, riding = fmin(time, leaves), flying = time - riding;
        double table = amplitude * sin(rate * time), height = sim_state(sim, "b")->pose.position.y;
        double expected = amplitude * (sin(rate * riding) + rate * cos(rate * riding) * flying) -
                          9.81 * flying * flying / 2;
        has_landed |= flying > 0 && expected < table - 1e-9 * amplitude;
        assert_below(table - height, 0.01 * amplitude);
        if (has_landed)
            continue;
        assert_sim_near(sim, height, expected, 0.01 * amplitude);
        widest_gap = fmax(widest_gap, height - table);
    }
    check((widest_gap > 0.01 * amplitude) == (peak > 1), "at %g g and %g Hz the gap is %g of %g m",
          peak, frequency, widest_gap, amplitude);
    if (peak > 1)
        balance_end_dissipated(&balance, 2 * 9.81 * amplitude * peak);
    else
        balance_end_conserved(&balance, 2 * 9.81 * amplitude);
}

static void a_ball_leaves_a_shaker_only_above_one_g(void **unused) {
    const double frequencies[] = {2, 5, 20}, peaks[] = {0.5, 0.97, 1.1, 1.6, 3};
    for (size_t f = 0; f < COUNT_OF(frequencies); f++)
        for (size_t p = 0; p < COUNT_OF(peaks); p++)
            check_shaker(frequencies[f], peaks[p]);
}

// They meet at 0.21 s. The paddle's work is its speed times the impulse.
static void a_ball_rebounds_in_the_frame_of_a_moving_paddle(void **unused) {
    for (int k = 0; k < 9; k++) {
        double e = 1 - k % 3 / 2.0, paddle = 1.5 * k - 2, ball = k % 2 ? fmin(0, paddle - 1) : -5;
        Vec3 normal = quat_rotate(quat_from_turns(vec3_axis(2), k / 9.0), vec3_axis(1));
        TestSim *sim = sim_start(
            "{'time': {'duration': 0.5}, 'physics': {'gravity': [0, 0, 0]}, 'bodies': [{'shape':"
            " 'box', 'size': [1, 0.02, 1], 'rotation': {'axis': [0, 0, 1], 'degrees': %d},"
            " 'drive': {'velocity': %v}}, {'name': 'b', 'radius': 0.02, 'mass': 1, 'position': %v,"
            " 'velocity': %v, 'material': {'restitution': %g}}]}",
            40 * k, XYZ(vec3_scale(normal, paddle)),
            XYZ(vec3_scale(normal, 0.03 + 0.21 * (paddle - ball))), XYZ(vec3_scale(normal, ball)),
            e);
        EnergyBalance balance = balance_begin(sim);
        while (balance_tick(&balance))
            continue;
        double after = paddle + e * (paddle - ball), scale = pow(paddle - ball, 2);
        const BodyState *state = sim_state(sim, "b");
        assert_sim_near(sim, vec3_distance(state->motion.velocity, vec3_scale(normal, after)), 0,
                        1e-4);
        assert_sim_near(sim, vec3_dot(state->pose.position, normal),
                        0.03 + 0.21 * paddle + 0.29 * after, 1e-4);
        assert_sim_near(sim, sim->frame.joint_soft.work, paddle * (after - ball), 0.005 * scale);
        balance_end_dissipated(&balance, scale);
    }
}

// Returns how far the block moves over the table. `demand` is w^2 r over friction times g.
static double slip_on_turntable(double radius, double friction, double demand) {
    double rate = sqrt(demand * friction * 9.81 / radius);
    TestSim *sim = sim_start(
        "{'time': {'duration': %g}, 'materials': {'m': {'friction': %g}}, 'bodies': [{'name':"
        " 'table', 'shape': 'cylinder', 'radius': 30, 'height': 1, 'position': [0, -0.5, 0],"
        " 'drive': {'spin': [0, %g, 0]}, 'material': 'm'}, {'name': 'b', 'shape': 'box', 'mass': 1,"
        " 'size': [0.06, 0.02, 0.06], 'position': [%g, 0.01, 0], 'velocity': [0, 0, %g],"
        " 'spin': [0, %g, 0], 'material': 'm'}]}",
        (demand < 1 ? 10 : 2) / rate, friction, rate, radius, -rate * radius, rate);
    EnergyBalance balance = balance_begin(sim);
    while (balance_tick(&balance))
        continue;
    Vec3 on_table =
        pose_body_from_world(sim_state(sim, "table")->pose, sim_state(sim, "b")->pose.position);
    balance_end_dissipated(&balance, sim_energy(sim));
    return hypot(on_table.x - radius, on_table.z);
}

static void a_block_slips_on_a_turntable_when_friction_cannot_turn_it(void **unused) {
    for (int k = 1; k <= 3; k++) {
        double radius = 0.3 * k, friction = 1 - 0.27 * k;
        double under = slip_on_turntable(radius, friction, 0.96);
        double over = slip_on_turntable(radius, friction, 1.04);
        check(under < 0.002 * radius && over > 0.04 * radius,
              "at %g m with friction %g, it slips %g m under the limit and %g m over it", radius,
              friction, under, over);
    }
}

// On its way it hits a ball that is far heavier than itself.
static void a_driven_body_meets_its_keys_whatever_is_in_the_way(void **unused) {
    TestSim *sim = sim_start(
        "{'time': {'duration': 2}, 'physics': {'gravity': [0, 0, 0]}, 'bodies': [{'name': 'b',"
        " 'shape': 'box', 'size': [0.2, 0.4, 0.4], 'drive': {'keys': ["
        " {'time': 0, 'position': [0, 0, 0], 'rotation': {'degrees': 0}},"
        " {'time': 0.5, 'position': [2, 0, 0], 'rotation': {'degrees': 0}},"
        " {'time': 0.77, 'position': [2, 1, 0]},"
        " {'time': 1.5, 'position': [-1, 1, 3], 'rotation': {'degrees': 120}}]}},"
        " {'name': 'ball', 'radius': 0.2, 'mass': 1e5, 'position': [1, 0, 0]}]}");
    const struct {
        int tick;
        Vec3 position;
        double degrees;
    } keys[] = {{30, {2, 0, 0}, 0}, {90, {-1, 1, 3}, 120}, {120, {-1, 1, 3}, 120}};
    int tick = 0;
    for (size_t k = 0; k < COUNT_OF(keys); k++) {
        for (; tick < keys[k].tick; tick++)
            sim_tick(sim);
        Pose pose = sim_state(sim, "b")->pose;
        Quat turn =
            quat_mul(pose.orientation, quat_from_turns(vec3_axis(1), -keys[k].degrees / 360));
        assert_sim_near(sim, vec3_distance(pose.position, keys[k].position), 0, 1e-12);
        assert_sim_near(sim, vec3_length(quat_vector_part(turn)), 0, 1e-12);
    }
    assert_sim_near(sim, sim_state(sim, "ball")->motion.velocity.x, 4, 1e-3);
    sim_free(sim);
}

// It arrives after 3 s, and then works against the block's friction.
// The pusher is smooth, since its friction could press the block down by any amount.
static void a_pusher_wakes_a_sleeping_block(void **unused) {
    const char *drives[] = {"'velocity': [0.25, 0, 0]",
                            "'keys': [{'time': 2, 'position': [-0.5, 0.06, 0]},"
                            " {'time': 6, 'position': [0.5, 0.06, 0]}]"};
    for (int k = 0; k < 2; k++) {
        TestSim *sim = sim_start(
            "{'time': {'duration': 5}, 'bodies': [{'shape': 'plane'}, {'name': 'b', 'shape': 'box',"
            " 'size': [0.4, 0.1, 0.3], 'mass': 2, 'position': [0, 0.05, 0]}, {'shape': 'box', "
            "'size':"
            " [0.1, 0.1, 0.6], 'position': [%g, 0.06, 0], 'material': {'friction': 0}, 'drive': "
            "{%s}}]}",
            k ? -0.5 : -1, drives[k]);
        EnergyBalance balance = balance_begin(sim);
        while (balance_tick(&balance))
            assert_sim_near(sim, sim_state(sim, "b")->pose.position.x,
                            0.25 * fmax(0, sim->frame.time - 3), 5e-4);
        double work = 2 * 0.25 * 0.25 + 0.5 * 2 * 9.81 * 0.5;
        assert_sim_near(sim, sim->frame.joint_soft.work, work, 0.005 * work);
        balance_end_dissipated(&balance, work);
    }
}

// A bob of 1 kg on a rod of 1 m, from a driven pivot at the origin.
static TestSim *hang_from(const char *drive, double angle, Vec3 velocity) {
    return sim_start(
        "{'time': {'duration': 4}, 'bodies': [{'name': 'pivot', 'radius': 0.05, %s}, {'name': 'b',"
        " 'radius': 0.05, 'mass': 1, 'position': [%g, %g, 0], 'velocity': %v}],"
        " 'joints': [{'type': 'distance', 'bodies': ['b', 'pivot']}]}",
        drive, sin(angle), -cos(angle), XYZ(velocity));
}

static void a_pendulum_swings_alike_from_a_pivot_in_steady_motion(void **unused) {
    const Vec3 velocity = {2, 0.5, -1};
    TestSim *still = hang_from("'fixed': true", 0.9, (Vec3){0});
    TestSim *sim = hang_from("'drive': {'velocity': [2, 0.5, -1]}", 0.9, velocity);
    EnergyBalance balance = balance_begin(sim);
    while (sim_tick(still) && balance_tick(&balance)) {
        Vec3 expected =
            vec3_add_scaled(sim_state(still, "b")->pose.position, velocity, sim->frame.time);
        assert_sim_near(sim, vec3_distance(sim_state(sim, "b")->pose.position, expected), 0, 0.005);
    }
    sim_free(still);
    balance_end_conserved(&balance, 9.81 * (1 - cos(0.9)) + vec3_dot(velocity, velocity) / 2);
}

// For small angles, x'' = -w^2 (x - A sin(W t)), from rest.
static void a_shaken_pivot_forces_a_pendulum(void **unused) {
    for (int k = 0; k < 3; k++) {
        double frequency = 0.3 + 0.45 * k, rate = 2 * PI * frequency, natural = sqrt(9.81);
        double response = 0.01 * 9.81 / (9.81 - rate * rate);
        double reach = fabs(response) * (1 + rate / natural);
        char *drive = json_text("'drive': {'shake': {'amplitude': [0.01, 0, 0], 'frequency': %g}}",
                                frequency);
        TestSim *sim = hang_from(drive, 0, (Vec3){0});
        EnergyBalance balance = balance_begin(sim);
        while (balance_tick(&balance)) {
            double time = sim->frame.time;
            assert_sim_near(sim, sim_state(sim, "b")->pose.position.x,
                            response * (sin(rate * time) - rate / natural * sin(natural * time)),
                            0.01 * reach);
        }
        balance_end_conserved(&balance, 9.81 * pow(reach + 0.01, 2) / 2);
        free(drive);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_belt_brings_a_block_up_to_its_speed),
        cmocka_unit_test(a_ball_leaves_a_shaker_only_above_one_g),
        cmocka_unit_test(a_ball_rebounds_in_the_frame_of_a_moving_paddle),
        cmocka_unit_test(a_block_slips_on_a_turntable_when_friction_cannot_turn_it),
        cmocka_unit_test(a_driven_body_meets_its_keys_whatever_is_in_the_way),
        cmocka_unit_test(a_pusher_wakes_a_sleeping_block),
        cmocka_unit_test(a_pendulum_swings_alike_from_a_pivot_in_steady_motion),
        cmocka_unit_test(a_shaken_pivot_forces_a_pendulum),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
