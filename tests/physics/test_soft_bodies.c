// Soft bodies against elasticity's closed forms, and under abuse.
#include "core/math/random.h"
#include "physics/audit/strain.h"
#include "tests/support/check.h"
#include "tests/support/lathe.h"
#include "tests/support/shell.h"
#include "tests/support/sim.h"

static Strain first_strain(const TestSim *sim) {
    return strain_measure(&sim->model.soft_bodies.items[0], &sim->frame.joint_soft);
}

// A column that is free to bulge lowers its centre of mass by density * g * height^2 / (3 E).
static void a_block_sinks_as_its_modulus_predicts(void **unused) {
    Random random = {1};
    for (int k = 0; k < 4; k++) {
        double height = random_uniform(&random, 0.2, 1), poisson = random_uniform(&random, 0, 0.45);
        double young = 9810 * height / random_uniform(&random, 0.02, 0.08);
        bool grips = k % 2;
        TestSim *sim = sim_start(
            "{'time': {'duration': 2}, 'bodies': [{'name': 'block', 'shape': 'box', 'size': %v, "
            "'position': [0, %g, 0], 'material': {'friction': %g}, 'soft': {'young': %g, "
            "'poisson': %g, 'damping': 0.6}}, {'shape': 'plane'}]}",
            0.7 * height, height, 0.7 * height, height / 2, grips ? 0.5 : 0.0, young, poisson);
        sim_to_end(sim);
        double sink = height / 2 - sim_state(sim, "block")->pose.position.y;
        assert_near(sink / (9810 * height * height / (3 * young)), 1, grips ? 0.2 : 0.06);
        sim_free(sim);
    }
}

static void a_soft_hit_keeps_momentum_and_adds_no_energy(void **unused) {
    const char *targets[] = {"\"shape\": \"box\", \"size\": [0.4, 0.5, 0.6]", "\"radius\": 0.2",
                             "\"shape\": \"capsule\", \"radius\": 0.15",
                             "\"radius\": 0.3, \"soft\": {\"resolution\": 4}"};
    Random random = {2};
    for (size_t k = 0; k < COUNT_OF(targets); k++) {
        TestSim *sim = sim_start(
            "{'time': {'duration': 0.6}, 'physics': {'gravity': [0, 0, 0]}, 'bodies': [{'radius': "
            "0.3, 'velocity': [4, 0, 0], 'soft': {'resolution': 4}}, {'name': 'target', "
            "'position': [0.8, %g, 0.05], %s}]}",
            random_uniform(&random, -0.15, 0.15), targets[k]);
        Vec3 momentum = sim_momentum(sim);
        double energy = sim_energy(sim);
        while (sim_tick(sim)) {
            assert_vec3_near(sim_momentum(sim), momentum, 1e-9 * momentum.x);
            assert_below(sim_energy(sim), 1.005 * energy);
        }
        assert_below(1, sim_state(sim, "target")->motion.velocity.x);
        sim_free(sim);
    }
}

static void a_ball_survives_50_metres_a_second_into_a_corner(void **unused) {
    for (int stiff = 0; stiff < 2; stiff++) {
        TestSim *sim = sim_start(
            "{'time': {'duration': 1.5, 'fps': 240}, 'bodies': [{'name': 'ball', 'radius': 0.3, "
            "'position': [1, 1, 1], 'velocity': [-28.9, -28.9, -28.9], 'soft': {'young': %g, "
            "'poisson': 0.45}}, {'shape': 'plane'}, {'shape': 'plane', 'rotation': {'axis': [1, 0, "
            "0], 'degrees': 90}}, {'shape': 'plane', 'rotation': {'axis': [0, 0, 1], 'degrees': "
            "-90}}]}",
            stiff ? 3e5 : 3e4);
        double energy = sim_energy(sim);
        while (sim_tick(sim)) {
            assert_below(0, first_strain(sim).min_volume);
            assert_below(0.05, vec3_min_component(sim_state(sim, "ball")->pose.position));
            assert_below(sim_energy(sim), 1.01 * energy);
        }
        assert_near(first_strain(sim).volume, 1, 0.05);
        sim_free(sim);
    }
}

// The load is six times its modulus.
static void the_strain_limit_holds_under_a_crushing_weight(void **unused) {
    TestSim *sim = sim_start(
        "{'time': {'duration': 0.8}, 'bodies': [{'shape': 'box', 'size': [0.4, 0.2, 0.4], "
        "'position': [0, 0.1, 0], 'soft': {'young': 1e4, 'resolution': 3, 'strain_limit': 0.3}}, "
        "{'name': 'weight', 'shape': 'box', 'size': [0.8, 0.1, 0.8], 'position': [0, 0.25, 0], "
        "'mass': 1000}, {'shape': 'plane'}]}");
    double energy = sim_energy(sim), lowest = INFINITY;
    while (sim_tick(sim)) {
        assert_below(0.7 - 0.15, first_strain(sim).shortest);
        lowest = fmin(lowest, sim_state(sim, "weight")->pose.position.y - 0.05);
        assert_below(sim_energy(sim), 1.01 * energy);
    }
    assert_near(lowest / 0.2, 0.7 - 0.05, 0.05);
    sim_free(sim);
}

static void no_weight_turns_it_inside_out(void **unused) {
    for (int tonnes = 2; tonnes <= 50; tonnes *= 5) {
        TestSim *sim = sim_start(
            "{'time': {'duration': 0.15, 'fps': 400}, 'bodies': [{'shape': 'box', 'size': [0.5, "
            "0.5, "
            "0.5], 'position': [0, 0.25, 0], 'soft': {'young': 1e4, 'resolution': 3}}, {'name': "
            "'weight', 'shape': 'box', 'size': [1, 0.3, 1], 'position': [0, 0.65, 0], 'velocity': "
            "[0, -4, 0], 'mass': %d}, {'shape': 'plane'}]}",
            1000 * tonnes);
        double energy = sim_energy(sim);
        while (sim_tick(sim)) {
            assert_below(0.1, first_strain(sim).min_volume);
            assert_below(0.1, sim_state(sim, "weight")->pose.position.y - 0.15);
            assert_below(sim_energy(sim), 1.01 * energy);
        }
        sim_free(sim);
    }
}

static void a_sliding_ball_rolls_and_then_stops(void **unused) {
    TestSim *sim = sim_start("{'time': {'duration': 8}, 'bodies': [{'name': 'ball', 'radius': 0.3, "
                             "'position': [0, 0.3, 0], 'velocity': [3, 0, 0], 'material': "
                             "{'rolling_resistance': 0.1}, 'soft': {'resolution': 4}}, {'shape': "
                             "'plane'}]}");
    const BodyState *ball = sim_state(sim, "ball");
    while (sim->frame.time < 0.8)
        sim_tick(sim);
    assert_near(-ball->motion.spin.z * 0.3 / ball->motion.velocity.x, 1, 0.15);
    sim_to_end(sim);
    assert_below(vec3_length(ball->motion.velocity), 0.01);
    sim_free(sim);
}

static void a_closed_mesh_can_be_soft(void **unused) {
    write_ring("ring.obj", 16);
    TestSim *sim =
        sim_start("{'time': {'duration': 2}, 'bodies': [{'name': 'ring', 'shape': 'mesh', "
                  "'file': 'ring.obj', 'scale': 0.3, 'position': [0, 0.5, 0], 'soft': "
                  "{'damping': 0.5}}, {'shape': 'plane'}]}");
    double shortest = 1;
    while (sim_tick(sim))
        shortest = fmin(shortest, first_strain(sim).shortest);
    assert_below(shortest, 0.9);
    assert_near(sim_state(sim, "ring")->pose.position.y, 0.12, 0.01);
    assert_near(first_strain(sim).volume, 1, 0.02);
    sim_free(sim);
}

static TestSim *start_spinning(const char *shape, int resolution, Vec3 spin, double damping) {
    return sim_start("{'time': {'duration': 0.25}, 'physics': {'gravity': [0, 0, 0]}, 'bodies': [{"
                     "'name': 'a', %s, 'rotation': {'axis': [1, 2, 3], 'degrees': 40}, 'spin': %v,"
                     " 'soft': {'resolution': %d, 'damping': %g}}]}",
                     shape, XYZ(spin), resolution, damping);
}

static const char *const SHAPES[] = {"\"radius\": 0.2",
                                     "\"shape\": \"capsule\", \"radius\": 0.1",
                                     "\"shape\": \"box\", \"size\": [0.5, 0.3, 0.4]",
                                     "\"shape\": \"box\", \"size\": [0.6, 0.03, 0.4]",
                                     "\"shape\": \"cylinder\", \"radius\": 0.3",
                                     "\"shape\": \"mesh\", \"file\": \"ring.obj\", \"scale\": 0.3"};

static void a_spinning_body_never_gains_energy(void **unused) {
    write_ring("ring.obj", 16);
    Random random = {3};
    for (size_t trial = 0; trial < 5 * COUNT_OF(SHAPES); trial++) {
        Vec3 spin =
            vec3_scale(random_direction(&random), pow(30, random_uniform(&random, -0.5, 1)));
        TestSim *sim =
            start_spinning(SHAPES[trial / 5], 2 + (int)(trial % 5), spin, trial % 2 ? 0.1 : 0);
        double start = sim_energy(sim), lowest = start;
        while (sim_tick(sim)) {
            assert_below(sim_energy(sim), (1 + 1e-6) * start);
            assert_below(sim_energy(sim), (1 + 1e-5) * lowest); // Verlet's energy ripples
            lowest = fmin(lowest, sim_energy(sim));
        }
        sim_free(sim);
    }
}

static void a_drop_is_stable_for_any_material_and_mesh(void **unused) {
    write_ring("ring.obj", 16);
    Random random = {4};
    for (size_t trial = 0; trial < 7 * COUNT_OF(SHAPES); trial++) {
        double young = pow(10, random_uniform(&random, 4, 5.5)),
               poisson = (double)(trial / 6 % 3) * 0.235;
        double damping = trial % 5 < 2 ? 0 : pow(10, random_uniform(&random, -1.5, 1)),
               limit = random_uniform(&random, 0.15, 0.7);
        double speed = random_uniform(&random, 0, 12);
        Vec3 axis = random_direction(&random);
        TestSim *sim =
            sim_start("{'time': {'duration': 0.4}, 'bodies': [{'shape': 'plane'}, {%s, 'position': "
                      "[0, 0.6, 0],"
                      " 'velocity': [1, %g, 0], 'rotation': {'axis': %v, 'degrees': 50}, 'soft': "
                      "{'young': %g,"
                      " 'poisson': %g, 'damping': %g, 'strain_limit': %g, 'resolution': %d}}]}",
                      SHAPES[trial % COUNT_OF(SHAPES)], -speed, XYZ(axis), young, poisson, damping,
                      limit, 2 + (int)(trial % 7) / 2);
        double energy = sim_energy(sim);
        while (sim_tick(sim)) {
            assert_below(sim_energy(sim), 1.005 * energy);
            assert_below(0.1, first_strain(sim).min_volume);
        }
        sim_free(sim);
    }
}

// Too slowly to bulge.
static void a_spinning_body_has_the_inertia_of_its_shape(void **unused) {
    write_ring("ring.obj", 16);
    for (size_t k = 0; k < COUNT_OF(SHAPES); k++) {
        TestSim *sim = start_spinning(SHAPES[k], 6, (Vec3){0.03, 0.05, -0.04}, 0.1);
        double energy = sim_energy(sim);
        Vec3 momentum = sim_angular_momentum(sim);
        sim_tick(sim);
        assert_near(sim_energy(sim) / energy, 1, 1e-3);
        assert_vec3_near(sim_angular_momentum(sim), momentum, 0.01 * vec3_length(momentum));
        sim_free(sim);
    }
}

static void every_instruction_set_gives_the_same_motion(void **unused) {
    TestSim *sims[2];
    for (int k = 0; k < 2; k++) {
        sims[k] = sim_start("{'time': {'duration': 0.2}, 'bodies': [{'shape': 'plane'}, {'radius': "
                            "0.15, 'position': [0, 0.35, 0],"
                            " 'velocity': [1, -9, 0], 'soft': {'resolution': 3}, 'generate': "
                            "{'type': 'grid', 'count': [1, 2, 1]}}]}");
        if (k)
            sims[k]->cpu.isa = ISA_PORTABLE;
        sim_to_end(sims[k]);
    }
    const JointSoftState *a = &sims[0]->frame.joint_soft, *b = &sims[1]->frame.joint_soft;
    assert_memory_equal(a->nodes.items, b->nodes.items, a->nodes.count * sizeof *a->nodes.items);
    assert_true(a->elastic_energy == b->elastic_energy);
    sim_free(sims[0]);
    sim_free(sims[1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_block_sinks_as_its_modulus_predicts),
        cmocka_unit_test(a_soft_hit_keeps_momentum_and_adds_no_energy),
        cmocka_unit_test(a_ball_survives_50_metres_a_second_into_a_corner),
        cmocka_unit_test(the_strain_limit_holds_under_a_crushing_weight),
        cmocka_unit_test(no_weight_turns_it_inside_out),
        cmocka_unit_test(a_sliding_ball_rolls_and_then_stops),
        cmocka_unit_test(every_instruction_set_gives_the_same_motion),
        SCRATCH_TEST(a_closed_mesh_can_be_soft),
        SCRATCH_TEST(a_drop_is_stable_for_any_material_and_mesh),
        SCRATCH_TEST(a_spinning_body_never_gains_energy),
        SCRATCH_TEST(a_spinning_body_has_the_inertia_of_its_shape),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
