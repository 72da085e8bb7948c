// Joints against closed forms.
#include "core/math/random.h"
#include "tests/support/check.h"
#include "tests/support/sim.h"

#define G 9.81

static Vec3 position_of(const TestSim *sim, const char *name) {
    return sim_state(sim, name)->pose.position;
}

// The mean time from one upward crossing of zero to the next.
typedef struct {
    double last_value, last_time, first, latest;
    int count;
} ZeroCrossings;

static void add_sample(ZeroCrossings *crossings, double time, double value) {
    if (crossings->last_value < 0 && value >= 0) {
        crossings->latest =
            time - (time - crossings->last_time) * value / (value - crossings->last_value);
        if (crossings->count++ == 0)
            crossings->first = crossings->latest;
    }
    crossings->last_value = value;
    crossings->last_time = time;
}

static double period_of(const ZeroCrossings *crossings) {
    assert_true(crossings->count > 2);
    return (crossings->latest - crossings->first) / (crossings->count - 1);
}

// Exact at any swing, by the arithmetic-geometric mean.
static double pendulum_period(double length, double swing) {
    double a = 1, b = cos(swing / 2);
    for (int i = 0; i < 8; i++) {
        double mean = (a + b) / 2;
        b = sqrt(a * b);
        a = mean;
    }
    return 2 * PI * sqrt(length / G) / a;
}

static void a_pendulum_keeps_time_and_its_swing(void **unused) {
    const char *joints[] = {"'ball'", "'hinge', 'axis': [0, 0, 1]", "'distance'", "'rope'"};
    Random random = {1};
    for (size_t k = 0; k < 2 * COUNT_OF(joints); k++) {
        double length = random_uniform(&random, 0.3, 3), swing = random_uniform(&random, 0.1, 1.4);
        double radius = length * random_uniform(&random, 0.02, 0.2);
        TestSim *sim = sim_start(
            "{'time': {'duration': 20, 'fps': %d}, 'bodies': [{'name': 'bob', 'radius': %g, "
            "'position': %v}], 'joints': [{'type': %s, 'bodies': ['bob'], 'anchor': [0, 0, 0]}]}",
            k % 2 ? 24 : 60, radius, length * sin(swing), -length * cos(swing), 0.0, joints[k / 2]);
        double energy = sim_energy(sim);
        ZeroCrossings crossings = {0};
        while (sim_tick(sim))
            add_sample(&crossings, sim->frame.time, position_of(sim, "bob").x);
        bool bob_turns = k / 2 < 2;
        double reduced = length + (bob_turns ? 0.4 * radius * radius / length : 0);
        assert_near(period_of(&crossings) / pendulum_period(reduced, swing), 1, 5e-4);
        double swing_energy = sim->model.bodies.items[0].mass * G * length * (1 - cos(swing));
        assert_near((sim_energy(sim) - energy) / swing_energy, 0, 2e-3);
        sim_free(sim);
    }
}

static void a_spring_keeps_time(void **unused) {
    for (int power = 1; power <= 3; power++) {
        double stiffness = 2 * pow(10, power);
        TestSim *sim = sim_start(
            "{'time': {'duration': 10}, 'physics': {'gravity': [0, 0, 0]}, 'bodies': [{'name': "
            "'bob', 'radius': 0.1, 'mass': 2, 'position': [1.2, 0, 0]}], 'joints': [{'type': "
            "'spring', 'bodies': [0], 'anchor': [0, 0, 0], 'length': 1, 'stiffness': %g}]}",
            stiffness);
        ZeroCrossings crossings = {0};
        while (sim_tick(sim))
            add_sample(&crossings, sim->frame.time, position_of(sim, "bob").x - 1);
        assert_near(period_of(&crossings) / (2 * PI * sqrt(2 / stiffness)), 1, 1e-3);
        assert_near(sim_energy(sim) / (stiffness * 0.02), 1, 0.01);
        sim_free(sim);
    }
}

// The sum of the gaps at the joints that hold, m.
static double total_gap(const TestSim *sim) {
    double sum = 0;
    for (size_t i = 0; i < sim->model.joints.count; i++) {
        const Joint *joint = &sim->model.joints.items[i];
        Vec3 ends[JOINT_ENDS];
        for (int side = 0; side < JOINT_ENDS; side++) {
            Pose frame = joint->frames[side];
            if (joint->ids[side] != WORLD_ID)
                frame = pose_compose(frame_find(&sim->frame, joint->ids[side])->pose, frame);
            ends[side] = frame.position;
        }
        sum += fabs(vec3_distance(ends[0], ends[1]) - joint->length);
    }
    return sum;
}

static void a_chain_holds_a_heavy_swinging_load(void **unused) {
    for (int load = 100; load <= 1000; load *= 10) {
        TestSim *sim = sim_start(
            "{'time': {'duration': 2}, 'bodies': [{'name': 'link', 'shape': 'capsule', 'radius': "
            "0.02, 'height': 0.2, 'mass': 1, 'position': [0, -1, 0], 'generate': {'type': 'grid', "
            "'count': [1, 10, 1]}}, {'name': 'load', 'radius': 0.2, 'mass': %d, 'position': [0, "
            "-2.2, 0], 'velocity': [3, 0, 1]}], 'joints': [{'type': 'ball', 'bodies': ['link'], "
            "'join': 'chain'}, {'type': 'ball', 'bodies': ['link_9'], 'anchor': [0, 0, 0]}, "
            "{'type': 'ball', 'bodies': ['load', 'link_0'], 'anchor': [0, -2, 0]}]}",
            load);
        while (sim_tick(sim))
            assert_below(total_gap(sim), 2 * 1e-4);
        sim_free(sim);
    }
}

static void a_straight_bridge_sags_a_little_and_bears_an_impact(void **unused) {
    TestSim *sim = sim_start(
        "{'time': {'duration': 1.5}, 'bodies': [{'name': 'plank', 'shape': 'box', 'size': [0.3, "
        "0.04, 0.8], 'generate': {'type': 'grid', 'count': [10, 1, 1]}}, {'name': 'ball', "
        "'radius': 0.25, 'position': [-0.4, 0.8, 0]}], 'joints': [{'type': 'hinge', 'axis': [0, 0, "
        "1], 'bodies': ['plank'], 'join': 'chain'}, {'type': 'hinge', 'axis': [0, 0, 1], 'bodies': "
        "['plank_0'], 'anchor': [-1.5, 0, 0]}, {'type': 'hinge', 'axis': [0, 0, 1], 'bodies': "
        "['plank_9'], 'anchor': [1.5, 0, 0]}]}");
    double energy = sim_energy(sim);
    while (sim_tick(sim)) {
        assert_below(total_gap(sim), 3 * 1e-3);
        assert_below(sim_energy(sim), energy + 0.01);
        assert_below(0.2, position_of(sim, "ball").y);
    }
    sim_free(sim);
}

static void a_ball_hangs_from_a_level_tightrope(void **unused) {
    TestSim *sim =
        sim_start("{'time': {'duration': 3}, 'bodies': [{'name': 'bob', 'radius': 0.1}], "
                  "'joints': [{'type': 'rope', 'bodies': [0], 'anchor': [-1, 0, 0]}, "
                  "{'type': 'rope', 'bodies': [0], 'anchor': [1, 0, 0]}]}");
    sim_to_end(sim);
    assert_below(total_gap(sim), 2 * 1e-3);
    assert_below(vec3_length(sim_state(sim, "bob")->motion.velocity), 1e-3);
    sim_free(sim);
}

// A wide plank turns most easily about its length, which lies across the pull.
static void a_level_bridge_of_wide_planks_takes_an_impact(void **unused) {
    for (int count = 4; count <= 8; count += 4) {
        TestSim *sim = sim_start(
            "{'time': {'duration': 0.6}, 'bodies': [{'name': 'plank', 'shape': 'box', 'size': "
            "[0.3, 0.04, 1.5], 'mass': 3, 'generate': {'type': 'grid', 'count': [%d, 1, 1], "
            "'spacing': 0.32}}, {'name': 'ball', 'radius': 0.2, 'mass': 70, 'position': [0.1, "
            "0.25, 0], 'velocity': [0, -3, 0]}], 'joints': [{'type': 'hinge', 'bodies': ['plank'], "
            "'join': 'chain', 'axis': [0, 0, 1]}, {'type': 'hinge', 'bodies': ['plank_0'], "
            "'anchor': [%g, 0, 0], 'axis': [0, 0, 1]}, {'type': 'hinge', 'bodies': ['plank_%d'], "
            "'anchor': [%g, 0, 0], 'axis': [0, 0, 1]}]}",
            count, -0.16 * count, count - 1, 0.16 * count);
        double min_energy = sim_energy(sim), slack = 0.002 * min_energy;
        while (sim_tick(sim)) {
            assert_below(sim_energy(sim), min_energy + slack);
            min_energy = fmin(min_energy, sim_energy(sim));
        }
        assert_below(0.19, sim_state(sim, "ball")->pose.position.y);
        sim_free(sim);
    }
}

// A wire twists very easily, which must not change how its spring and damper let it swing.
static void a_wire_swings_on_its_angular_spring_and_damper(void **unused) {
    const char *joints[] = {"\"hinge\", \"axis\": [0, 0, 1]", "\"ball\""};
    for (size_t k = 0; k < COUNT_OF(joints); k++) {
        double stiffness = k ? 100 : 4000, damping = 4, inertia = 1.0 / 3;
        TestSim *sim = sim_start(
            "{'time': {'duration': 0.1, 'fps': 200}, 'physics': {'gravity': [0, 0, 0]}, 'bodies': "
            "[{'name': 'wire', 'shape': 'box', 'size': [1, 0.002, 0.002], 'mass': 1, 'position': "
            "[0.5, 0, 0], 'velocity': [0, 0.5, 0], 'spin': [0, 0, 1]}], 'joints': [{'type': %s, "
            "'bodies': [0], 'anchor': [0, 0, 0], 'turn_stiffness': %g, 'turn_damping': %g}]}",
            joints[k], stiffness, damping);
        double decay = damping / (2 * inertia), rate = sqrt(stiffness / inertia - decay * decay);
        while (sim_tick(sim)) {
            Vec3 position = sim_state(sim, "wire")->pose.position;
            double time = sim->frame.time;
            assert_near(atan2(position.y, position.x) * rate, exp(-decay * time) * sin(rate * time),
                        0.01);
        }
        sim_free(sim);
    }
}

static void joints_that_contradict_the_scene_end_the_run(void **unused) {
    const char *scenes[] = {
        "{'bodies': [{'name': 'a', 'position': [0, 0.4, 0]}, {'shape': 'plane'}], 'joints': "
        "[{'type': 'hinge', 'bodies': ['a'], 'axis': [0, 1, 0]}]}",
        "{'bodies': [{'name': 'a'}, {'position': [2, 0, 0]}], 'joints': [{'type': 'distance', "
        "'bodies': [0, 1], 'length': 0.6}]}",
        "{'bodies': [{'name': 'a'}], 'joints': [{'type': 'rope', 'bodies': [0], 'anchor': [-2, 0, "
        "0], 'length': 1}, {'type': 'rope', 'bodies': [0], 'anchor': [2, 1, 0], 'length': 1}]}"};
    for (size_t k = 0; k < COUNT_OF(scenes); k++) {
        TestSim *sim = sim_start("%s", scenes[k]);
        Error error = {0};
        while (sim->frame.time < 0.5 && sim_try_tick(sim, &error))
            continue;
        assert_contains(error.message, "cannot hold \"a\"");
        sim_free(sim);
    }
}

static void a_rigid_distance_joint_needs_a_length(void **unused) {
    char *json = json_text("{'bodies': [{}], 'joints': [{'type': 'rope', 'bodies': [0], 'anchor': "
                           "[0, 0, 0]}]}");
    Error error;
    assert_null(sim_try(json, (Overrides){0}, &error));
    assert_contains(error.message, "use a ball joint");
    free(json);
}

static double fall_of_a_hung_kilogram(const char *keys) {
    TestSim *sim = sim_start("{'time': {'duration': 1}, 'bodies': [{'name': 'bob', 'radius': 0.1, "
                             "'mass': 1}], 'joints': [{'bodies': [0], 'anchor': [0, 1, 0], %s}]}",
                             keys);
    sim_to_end(sim);
    double fall = -position_of(sim, "bob").y;
    sim_free(sim);
    return fall;
}

static void joints_break_at_their_force_and_let_go_at_their_time(void **unused) {
    const char *types[] = {"ball", "fixed", "distance", "rope"};
    for (size_t k = 0; k < COUNT_OF(types); k++) {
        char keys[3][80];
        snprintf(keys[0], sizeof keys[0], "\"type\": \"%s\", \"break_force\": 10", types[k]);
        snprintf(keys[1], sizeof keys[1], "\"type\": \"%s\", \"break_force\": 9.6", types[k]);
        snprintf(keys[2], sizeof keys[2], "\"type\": \"%s\", \"release\": 0.333", types[k]);
        assert_near(fall_of_a_hung_kilogram(keys[0]), 0, 1e-6);
        assert_below(4, fall_of_a_hung_kilogram(keys[1]));
        assert_near(fall_of_a_hung_kilogram(keys[2]), G * 0.667 * 0.667 / 2, 1e-4);
    }
}

static void a_hinge_stops_at_its_limit(void **unused) {
    TestSim *sim =
        sim_start("{'time': {'duration': 2}, 'bodies': [{'name': 'flap', 'shape': 'box', "
                  "'size': [1, 0.05, 0.5], 'position': [0.5, 0, 0]}], 'joints': [{'type': "
                  "'hinge', 'bodies': [0], 'anchor': [0, 0, 0], 'axis': [0, 0, 1], 'min': "
                  "-30, 'max': 10}]}");
    while (sim_tick(sim))
        assert_below(-0.2501, position_of(sim, "flap").y);
    assert_vec3_near(position_of(sim, "flap"), ((Vec3){sqrt(3) / 4, -0.25, 0}), 1e-4);
    sim_free(sim);
}

static void free_joined_bodies_keep_their_momenta(void **unused) {
    const char *joints[] = {"'ball'", "'hinge', 'axis': [1, 2, 0]", "'fixed'", "'distance'",
                            "'rope'", "'spring', 'stiffness': 500"};
    Random random = {2};
    for (size_t k = 0; k < 2 * COUNT_OF(joints); k++) {
        Vec3 velocity = random_direction(&random), spin = random_direction(&random);
        TestSim *sim = sim_start(
            "{'time': {'duration': 2}, 'physics': {'gravity': [0, 0, 0]}, 'bodies': [{'shape': "
            "'box', 'size': [0.2, 0.3, 0.4], 'velocity': %v}, {'shape': 'cylinder', 'radius': "
            "0.2, 'position': [1, 0.2, 0], 'spin': %v}], 'joints': [{'type': %s, 'bodies': [0, "
            "1]}]}",
            XYZ(velocity), XYZ(spin), joints[k / 2]);
        Vec3 momentum = sim_momentum(sim), angular = sim_angular_momentum(sim);
        double energy = sim_energy(sim);
        sim_to_end(sim);
        assert_vec3_near(sim_momentum(sim), momentum, 1e-9);
        assert_vec3_near(sim_angular_momentum(sim), angular, 1e-3 * vec3_length(momentum));
        assert_below(sim_energy(sim), 1.002 * energy);
        sim_free(sim);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pendulum_keeps_time_and_its_swing),
        cmocka_unit_test(a_spring_keeps_time),
        cmocka_unit_test(a_chain_holds_a_heavy_swinging_load),
        cmocka_unit_test(a_straight_bridge_sags_a_little_and_bears_an_impact),
        cmocka_unit_test(a_ball_hangs_from_a_level_tightrope),
        cmocka_unit_test(a_level_bridge_of_wide_planks_takes_an_impact),
        cmocka_unit_test(a_wire_swings_on_its_angular_spring_and_damper),
        cmocka_unit_test(joints_that_contradict_the_scene_end_the_run),
        cmocka_unit_test(a_rigid_distance_joint_needs_a_length),
        cmocka_unit_test(joints_break_at_their_force_and_let_go_at_their_time),
        cmocka_unit_test(a_hinge_stops_at_its_limit),
        cmocka_unit_test(free_joined_bodies_keep_their_momenta),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
