// Motors and sliders against their closed forms, with the work that they do.
#include "tests/support/check.h"
#include "tests/support/energy_balance.h"

#define TICK (1 / 60.0)

static double effort(const TestSim *sim) {
    return joint_soft_joint(&sim->frame.joint_soft, 0).effort;
}

// A wheel of 4 kg and radius 0.5 m, so 0.5 kg m^2, whose axle is turned about z from upright.
static TestSim *start_wheel(double degrees, double duration, char *joint_keys, Vec3 *axle) {
    *axle = quat_rotate(quat_from_turns(vec3_axis(2), degrees / 360), vec3_axis(1));
    TestSim *sim = sim_start(
        "{'time': {'duration': %g}, 'bodies': [{'name': 'b', 'shape': 'cylinder', 'radius': 0.5,"
        " 'height': 0.1, 'mass': 4, 'rotation': {'axis': [0, 0, 1], 'degrees': %g}}], 'joints':"
        " [{'type': 'hinge', 'bodies': ['b'], 'anchor': [0, 0, 0], 'axis': %v, %s}]}",
        duration, degrees, XYZ(*axle), joint_keys);
    free(joint_keys);
    return sim;
}

static void a_motor_spins_up_at_torque_over_inertia_and_holds(void **unused) {
    const struct {
        double speed, torque, degrees;
    } cases[] = {{10, 4, 0}, {-3, 0.9, 90}, {60, 45, 37}, {0.05, 0.02, 120}};
    for (size_t k = 0; k < COUNT_OF(cases); k++) {
        double speed = cases[k].speed, torque = copysign(cases[k].torque, speed);
        double reached = 0.5 * speed / torque;
        Vec3 axle;
        TestSim *sim = start_wheel(
            cases[k].degrees, 3,
            json_text("'motor': {'speed': %g, 'torque': %g}", speed, cases[k].torque), &axle);
        EnergyBalance balance = balance_begin(sim);
        while (balance_tick(&balance)) {
            double time = sim->frame.time;
            assert_sim_near(sim, vec3_dot(sim_state(sim, "b")->motion.spin, axle),
                            speed * fmin(time / reached, 1), 1e-4 * fabs(speed));
            if (fabs(time - reached) > 3 * TICK)
                assert_sim_near(sim, effort(sim), time < reached ? torque : 0, 0.01 * fabs(torque));
        }
        balance_end_conserved(&balance, 0.25 * speed * speed);
    }
}

static void a_motor_without_a_limit_has_its_speed_at_once(void **unused) {
    Vec3 axle;
    TestSim *sim = start_wheel(70, 0.5, json_text("'motor': {'speed': -8}"), &axle);
    EnergyBalance balance = balance_begin(sim);
    while (balance_tick(&balance))
        assert_sim_near(sim, vec3_dot(sim_state(sim, "b")->motion.spin, axle), -8, 1e-4);
    balance_end_dissipated(&balance, 16);
}

// Their moments are 0.1 and 0.3 kg m^2.
static void a_motor_between_free_bodies_turns_both(void **unused) {
    TestSim *sim = sim_start(
        "{'time': {'duration': 1.5}, 'physics': {'gravity': [0, 0, 0]}, 'bodies': [{'name': "
        "'rotor',"
        " 'mass': 1, 'position': [0, 0, 1.2]}, {'name': 'stator', 'mass': 3}], 'joints': [{'type':"
        " 'hinge', 'bodies': ['rotor', 'stator'], 'axis': [0, 0, 1],"
        " 'motor': {'speed': 8, 'torque': 0.6}}]}");
    EnergyBalance balance = balance_begin(sim);
    while (balance_tick(&balance)) {
        double time = fmin(sim->frame.time, 1);
        assert_sim_near(sim, sim_state(sim, "rotor")->motion.spin.z, 6 * time, 1e-3);
        assert_sim_near(sim, sim_state(sim, "stator")->motion.spin.z, -2 * time, 1e-3);
    }
    balance_end_conserved(&balance, 2.4);
}

// It lifts a hanging arm until the weight's torque is its limit. The arm's own momentum then swings
// it about that angle, as an oscillator, by speed / frequency.
static void a_motor_stalls_under_a_load_above_its_limit(void **unused) {
    for (int k = 1; k <= 3; k++) {
        double mass = k * k, arm = 0.4 * k, load = mass * 9.81 * arm, speed = 0.1;
        double torque = 0.2 * k * load, stall = asin(torque / load);
        double swing = speed / sqrt(load * cos(stall) / (mass * (arm * arm + 0.4 * 0.05 * 0.05)));
        TestSim *sim = sim_start(
            "{'time': {'duration': %g}, 'bodies': [{'name': 'b', 'radius': 0.05, 'mass': %g,"
            " 'position': [0, %g, 0]}], 'joints': [{'type': 'hinge', 'bodies': ['b'], 'anchor':"
            " [0, 0, 0], 'axis': [0, 0, 1], 'motor': {'speed': %g, 'torque': %g}}]}",
            stall / speed + 1.5, mass, -arm, speed, torque);
        EnergyBalance balance = balance_begin(sim);
        double highest = 0;
        while (balance_tick(&balance)) {
            Vec3 position = sim_state(sim, "b")->pose.position;
            double angle = atan2(position.x, -position.y);
            highest = fmax(highest, angle);
            if (sim->frame.time > 0.3)
                assert_sim_near(sim, effort(sim), highest < stall ? load * sin(angle) : torque,
                                0.02 * torque);
        }
        assert_sim_near(sim, highest, stall + swing, 0.05 * swing);
        balance_end_conserved(&balance, load * (1 - cos(stall)));
    }
}

static void a_hinges_limit_stops_its_motor(void **unused) {
    for (int sign = -1; sign <= 1; sign += 2) {
        double limit = (sign > 0 ? 40 : -75) * PI / 180;
        Vec3 axle;
        TestSim *sim = start_wheel(
            0, 2, json_text("'min': -75, 'max': 40, 'motor': {'speed': %d, 'torque': 5}", 2 * sign),
            &axle);
        EnergyBalance balance = balance_begin(sim);
        while (balance_tick(&balance)) {
            Quat turn = sim_state(sim, "b")->pose.orientation;
            double angle = 2 * atan(turn.y / turn.w);
            assert_below(angle / limit, 1.001);
            if (sim->frame.time < 1)
                continue;
            assert_sim_near(sim, angle, limit, 1e-3);
            assert_sim_near(sim, sim_state(sim, "b")->motion.spin.y, 0, 1e-4);
            assert_sim_near(sim, effort(sim), 5 * sign, 0.05);
            assert_sim_near(sim, sim->frame.joint_soft.work, 1, 0.05); // only the spin-up
        }
        balance_end_dissipated(&balance, 1);
    }
}

typedef struct {
    TestSim *sim;
    EnergyBalance balance;
    Vec3 axis;
    double gravity; // along the axis
} Slider;

// A box of 2 kg at the origin. The anchor is off its centre, so the joint must bear a torque.
static Slider start_slider(double degrees, double duration, const char *joint_keys) {
    double rise = degrees * PI / 180;
    Vec3 axis = {0.6 * cos(rise), sin(rise), -0.8 * cos(rise)};
    TestSim *sim = sim_start(
        "{'time': {'duration': %g}, 'bodies': [{'name': 'b', 'shape': 'box', 'mass': 2, 'size':"
        " [0.3, 0.2, 0.1]}], 'joints': [{'type': 'slider', 'bodies': ['b'],"
        " 'anchor': [0.1, 0.2, 0], 'axis': %v%s}]}",
        duration, XYZ(axis), joint_keys);
    return (Slider){sim, balance_begin(sim), axis, -9.81 * axis.y};
}

// Also checks that the box has neither left the axis nor turned.
static double travel(const Slider *slider) {
    Pose pose = sim_state(slider->sim, "b")->pose;
    assert_sim_near(slider->sim, vec3_length(vec3_reject(pose.position, slider->axis)), 0, 1e-5);
    assert_sim_near(slider->sim, vec3_length(quat_vector_part(pose.orientation)), 0, 1e-5);
    return vec3_dot(pose.position, slider->axis);
}

static void a_slider_falls_along_its_slope(void **unused) {
    for (int degrees = -70; degrees <= 90; degrees += 40) {
        Slider slider = start_slider(degrees, 1, "");
        while (balance_tick(&slider.balance))
            assert_sim_near(slider.sim, travel(&slider),
                            slider.gravity * pow(slider.sim->frame.time, 2) / 2, 1e-4);
        balance_end_conserved(&slider.balance, slider.gravity * slider.gravity);
    }
}

static void a_slider_stops_dead_at_its_limits(void **unused) {
    for (int degrees = -60; degrees <= 90; degrees += 50) {
        Slider slider = start_slider(degrees, 1.5, ", 'min': -0.3, 'max': 0.7");
        while (balance_tick(&slider.balance)) {
            double unhindered = slider.gravity * pow(slider.sim->frame.time, 2) / 2;
            assert_sim_near(slider.sim, travel(&slider), fmax(-0.3, fmin(unhindered, 0.7)), 5e-4);
        }
        balance_end_dissipated(&slider.balance, fabs(slider.gravity));
    }
}

static void a_sprung_slider_oscillates_about_its_sag(void **unused) {
    for (int degrees = 20; degrees <= 90; degrees += 35) {
        Slider slider = start_slider(degrees, 2, ", 'stiffness': 72"); // 6 rad/s
        double sag = slider.gravity / 36;
        while (balance_tick(&slider.balance))
            assert_sim_near(slider.sim, travel(&slider),
                            sag * (1 - cos(6 * slider.sim->frame.time)), 0.012 * fabs(sag));
        balance_end_conserved(&slider.balance, 72 * 2 * sag * sag);
    }
}

// Its 12 N can lift the box up a slope of 38 degrees.
static void a_sliders_motor_lifts_what_it_can(void **unused) {
    for (int degrees = 0; degrees <= 90; degrees += 30) {
        Slider slider = start_slider(degrees, 1.5, ", 'motor': {'speed': 0.8, 'force': 12}");
        TestSim *sim = slider.sim;
        double acceleration = 6 + slider.gravity;
        double reached = acceleration > 0 ? 0.8 / acceleration : INFINITY;
        while (balance_tick(&slider.balance)) {
            double time = sim->frame.time, rising = fmin(time, reached);
            assert_sim_near(sim, travel(&slider),
                            acceleration * rising * rising / 2 + 0.8 * (time - rising), 5e-4);
            if (fabs(time - reached) > 3 * TICK)
                assert_sim_near(sim, effort(sim), time < reached ? 12 : -2 * slider.gravity, 0.12);
        }
        balance_end_conserved(&slider.balance, 0.64 + fabs(2 * slider.gravity * travel(&slider)));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_motor_spins_up_at_torque_over_inertia_and_holds),
        cmocka_unit_test(a_motor_without_a_limit_has_its_speed_at_once),
        cmocka_unit_test(a_motor_between_free_bodies_turns_both),
        cmocka_unit_test(a_motor_stalls_under_a_load_above_its_limit),
        cmocka_unit_test(a_hinges_limit_stops_its_motor),
        cmocka_unit_test(a_slider_falls_along_its_slope),
        cmocka_unit_test(a_slider_stops_dead_at_its_limits),
        cmocka_unit_test(a_sprung_slider_oscillates_about_its_sag),
        cmocka_unit_test(a_sliders_motor_lifts_what_it_can),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
