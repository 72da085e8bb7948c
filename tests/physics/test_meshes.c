// Meshes, capsules, cylinders, cones and compounds: their mass, their contacts and their rest.
#include "core/math/random.h"
#include "tests/support/check.h"
#include "tests/support/lathe.h"
#include "tests/support/shell.h"
#include "tests/support/sim.h"

#define SOLIDS                                                                                     \
    "\"radius\": 0.1", "\"shape\": \"box\", \"size\": [0.1, 0.2, 0.3]",                            \
        "\"shape\": \"capsule\", \"radius\": 0.05", "\"shape\": \"cylinder\", \"radius\": 0.1",    \
        "\"shape\": \"cone\", \"radius\": 0.1",                                                    \
        ("\"shape\": \"compound\", \"parts\": [{\"radius\": 0.05}, {\"shape\": \"box\", "          \
         "\"size\": [0.3, 0.04, 0.04], \"position\": [0.1, 0, 0]}]"),                              \
        "\"shape\": \"mesh\", \"file\": \"ring.obj\", \"scale\": 0.1",                             \
        "\"shape\": \"mesh\", \"file\": \"bowl.obj\", \"scale\": 0.15",                            \
        "\"shape\": \"mesh\", \"file\": \"sheet.obj\", \"scale\": 0.1"

static void write_meshes(void) {
    write_ring("ring.obj", 12);
    write_globe("bowl.obj", 12, 0.5);
    shell_ok("printf 'v -1 0 -1\\nv -1 0 1\\nv 1 0 1\\nv 1 0 -1\\nf 1 2 3 4\\n' >sheet.obj");
}

static void mass_properties_match_their_closed_forms(void **unused) {
    write_ring("ring.obj", 96);
    write_globe("bowl.obj", 96, 0.5);
    const struct {
        const char *keys;
        double volume, centre, upright, sideways; // the last two are inertias per unit mass
    } cases[] = {
        {"\"shape\": \"cylinder\", \"radius\": 1, \"height\": 3", 3 * PI, 0, 0.5, 1},
        {"\"shape\": \"cone\", \"radius\": 1, \"height\": 4", 4 * PI / 3, -1, 0.3, 0.75},
        {"\"shape\": \"capsule\", \"radius\": 1, \"height\": 4", 10 * PI / 3, 0, 0.46, 1.21},
        {"\"shape\": \"mesh\", \"file\": \"ring.obj\"", 0.32 * PI * PI, 0, 1.12, 0.6},
        {"\"shape\": \"mesh\", \"file\": \"bowl.obj\", \"thickness\": 0.01", 0.02 * PI, -0.5,
         2.0 / 3, 5.0 / 12},
        {"\"shape\": \"compound\", \"parts\": [{\"radius\": 1}, {\"radius\": 1, \"position\": [0, "
         "4, 0]}]",
         8 * PI / 3, 2, 0.4, 4.4},
    };
    for (size_t k = 0; k < COUNT_OF(cases); k++) {
        TestSim *sim = sim_start("{'bodies': [{%s}]}", cases[k].keys);
        BodyState *state = &sim->frame.states.items[0];
        double mass = sim->model.bodies.items[0].mass;
        assert_near(mass / (1000 * cases[k].volume), 1, 0.004);
        assert_vec3_near(state->pose.position, ((Vec3){0, cases[k].centre, 0}), 0.002);
        state->motion.spin = (Vec3){1, 1, 1};
        Vec3 inertia = {cases[k].sideways, cases[k].upright, cases[k].sideways};
        assert_vec3_near(vec3_scale(sim_angular_momentum(sim), 1 / mass), inertia, 0.004);
        sim_free(sim);
    }
}

// A unit cube's six quads, less any that are `skipped`. Their first corners, and so their
// diagonals, are random.
static void add_cube(FILE *file, Random *random, Vec3 corner, bool is_inverted, int skipped) {
    static const int faces[6][4] = {{0, 2, 3, 1}, {4, 5, 7, 6}, {0, 1, 5, 4},
                                    {2, 6, 7, 3}, {0, 4, 6, 2}, {1, 3, 7, 5}};
    for (int k = 0; k < 8; k++)
        fprintf(file, "v %g %g %g\n", corner.x + (k & 1), corner.y + (k >> 1 & 1),
                corner.z + (k >> 2));
    for (int face = skipped; face < 6; face++) {
        int first = (int)random_uniform(random, 4, 8);
        fputs("f", file);
        for (int k = 0; k < 4; k++)
            fprintf(file, " %d", faces[face][(is_inverted ? first - k : first + k) % 4] - 8);
        fputs("\n", file);
    }
}

static void badly_exported_meshes_keep_their_mass(void **unused) {
    const struct {
        size_t cubes;
        struct {
            Vec3 corner;
            bool is_inverted;
        } each[4];
        int skipped;
        const char *more;
        double volume;
        Vec3 centre;
    } cases[] = {
        // Back to back; sharing faces, also inside out; sharing an edge.
        {2, {{{0}}, {{0}, true}}, 0, "", 1, {0.5, 0.5, 0.5}},
        {4, {{{0}}, {{1, 0, 0}}, {{0, 1, 0}}, {{1, 1, 0}}}, 0, "", 4, {1, 1, 0.5}},
        {2, {{{0}, true}, {{1, 0, 0}, true}}, 0, "", 2, {1, 0.5, 0.5}},
        {2, {{{0}}, {{1, 1, 0}, true}}, 0, "", 2, {1, 1, 0.5}},
        // A face given twice; a T-junction; a stray speck; a pinhole.
        {1, {{{0}}}, 1, "f 1 3 4 2\nf 1 3 4 2\n", 1, {0.5, 0.5, 0.5}},
        {1, {{{0}}}, 1, "v 0.5 1 0\nf 1 3 9\nf 9 4 2\nf 1 9 2\n", 1, {0.5, 0.5, 0.5}},
        {1, {{{0}}}, 0, "v 0 1.1 0\nv 0.01 1.1 0\nv 0 1.1 0.01\nf 9 10 11\n", 1, {0.5, 0.5, 0.5}},
        {1, {{{0}}}, 1, "v 0.5 0.001 0\nf 1 3 4 2 9\n", 1, {0.5, 0.5, 0.5}},
        // An open box is a sheet.
        {1, {{{0}}}, 1, "", 0.005, {0.5, 0.5, 0.6}},
    };
    Random random = {3};
    for (size_t trial = 0; trial < 4 * COUNT_OF(cases); trial++) {
        size_t k = trial % COUNT_OF(cases);
        FILE *file = fopen("a.obj", "w");
        assert_non_null(file);
        for (size_t i = 0; i < cases[k].cubes; i++)
            add_cube(file, &random, cases[k].each[i].corner, cases[k].each[i].is_inverted,
                     cases[k].skipped);
        assert_true(fputs(cases[k].more, file) >= 0 && fclose(file) == 0);
        TestSim *sim =
            sim_start("{'time': {'duration': 0.5}, 'bodies': [{'shape': 'mesh', 'file': "
                      "'a.obj'}, {'shape': 'box', 'size': [9, 1, 9], 'position': [0, -0.6, "
                      "0], 'fixed': true}]}");
        const BodyState *state = &sim->frame.states.items[0];
        assert_near(sim->model.bodies.items[0].mass / (1000 * cases[k].volume), 1, 0.001);
        assert_vec3_near(state->pose.position, cases[k].centre, 0.001);
        while (sim_tick(sim))
            assert_below(cases[k].centre.y - 0.11, sim->frame.states.items[0].pose.position.y);
        sim_free(sim);
    }
}

static void a_leaky_or_huge_mesh_gets_a_warning(void **unused) {
    write_globe("leaky.obj", 24, 0.9);
    write_globe("bowl.obj", 24, 0.5);
    shell_ok("printf 'v 0 0 0\\nv 90 0 0\\nv 0 90 0\\nf 1 2 3\\n' >huge.obj");
    const char *cases[][2] = {
        {"'leaky.obj'", "hollow shell"},    {"'leaky.obj', 'thickness': 0.001", ""},
        {"'leaky.obj', 'fixed': true", ""}, {"'bowl.obj'", ""},
        {"'huge.obj'", "in millimetres"},   {"'huge.obj', 'scale': 0.001", ""},
        {"'huge.obj', 'mass': 5", ""},
    };
    for (size_t k = 0; k < COUNT_OF(cases); k++) {
        shell_ok("echo \"{'bodies': [{'shape': 'mesh', 'file': %s}]}\" | tr \"'\" '\"' >a.json",
                 cases[k][0]);
        const char *output = shell_ok("topple check a.json 2>&1");
        assert_contains(output, cases[k][1]);
        assert_int_equal(strstr(output, "warning") != NULL, *cases[k][1] != 0);
    }
}

static void nothing_tunnels_through_a_sheet_at_40_metres_a_second(void **unused) {
    write_meshes();
    const char *shots[] = {SOLIDS, "\"radius\": 0.005",
                           "\"radius\": 0.1, \"soft\": {\"resolution\": 3}"};
    Random random = {1};
    for (size_t k = 0; k < 2 * COUNT_OF(shots); k++) {
        Vec3 axis = random_direction(&random);
        TestSim *sim = sim_start(
            "{'time': {'duration': 0.1}, 'physics': {'gravity': [0, 0, 0]}, 'bodies': [{'name': "
            "'shot', %s, 'position': [0, %g, 0], 'velocity': [2, -40, 1], 'rotation': {'axis': %v, "
            "'degrees': 70}}, {'name': 'sheet', 'shape': 'mesh', 'file': 'sheet.obj', 'scale': 4, "
            "%s}]}",
            shots[k / 2], random_uniform(&random, 0.5, 1.2), XYZ(axis),
            k % 2 ? "\"fixed\": true" : "\"mass\": 20");
        double energy = sim_energy(sim);
        while (sim_tick(sim)) {
            Vec3 local = pose_body_from_world(sim_state(sim, "sheet")->pose,
                                              sim_state(sim, "shot")->pose.position);
            check(local.y > 0, "%s passed through", shots[k / 2]);
        }
        assert_below(sim_energy(sim), 1.001 * energy);
        sim_free(sim);
    }
}

static void every_shape_comes_to_rest_without_sleep(void **unused) {
    write_meshes();
    const char *solids[] = {SOLIDS};
    Random random = {2};
    for (size_t k = 0; k < COUNT_OF(solids); k++) {
        Vec3 axis = random_direction(&random);
        TestSim *sim = sim_start(
            "{'time': {'duration': 5}, 'physics': {'sleep': false}, 'bodies': [{'name': 'it', %s, "
            "'position': [0, 0.4, 0], 'rotation': {'axis': %v, 'degrees': 50}, 'material': "
            "{'rolling_resistance': 0.1, 'spinning_resistance': 0.1}}, {'shape': 'mesh', 'file': "
            "'sheet.obj', 'scale': 3, 'fixed': true}]}",
            solids[k], XYZ(axis));
        double energy = sim_energy(sim);
        const BodyState *state = sim_state(sim, "it");
        while (sim_tick(sim)) {
            assert_below(sim_energy(sim), 1.001 * energy);
            double speed =
                vec3_length(state->motion.velocity) + 0.1 * vec3_length(state->motion.spin);
            check(sim->frame.time < 4.5 || speed < 1e-6, "%s moves at %g m/s", solids[k], speed);
        }
        assert_below(0, state->pose.position.y);
        sim_free(sim);
    }
}

static void a_ball_settles_inside_a_bowl_and_falls_through_a_ring(void **unused) {
    write_meshes();
    const char *scene = "{'time': {'duration': 3}, 'bodies': [{'name': 'ball', 'radius': 0.1, "
                        "'position': [0.3, 0.5, 0], 'material': {'rolling_resistance': 0.2}}, "
                        "{'shape': 'mesh', 'file': '%s.obj', 'fixed': true}]}";
    TestSim *bowl = sim_start(scene, "bowl"), *ring = sim_start(scene, "ring");
    sim_to_end(bowl);
    sim_to_end(ring);
    assert_near(sim_state(bowl, "ball")->pose.position.y, -0.85, 0.05);
    assert_near(sim_state(ring, "ball")->pose.position.y, 0.5 - 9.81 * 4.5, 1e-6);
    sim_free(bowl);
    sim_free(ring);
}

// Down a slope a solid cylinder gains 2/3 of what a frictionless one would.
static void a_cylinder_rolls_as_the_textbook_says(void **unused) {
    TestSim *sim =
        sim_start("{'time': {'duration': 2}, 'physics': {'gravity': [3, -9, 0]}, 'bodies': "
                  "[{'name': 'log', 'shape': 'cylinder', 'radius': 0.2, 'height': 1, "
                  "'position': [0, 0.2, 0], 'rotation': {'axis': [1, 0, 0], 'degrees': "
                  "90}}, {'shape': 'plane'}]}");
    sim_to_end(sim);
    assert_near(sim_state(sim, "log")->motion.velocity.x, 4, 0.01);
    sim_free(sim);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(mass_properties_match_their_closed_forms),
        SCRATCH_TEST(badly_exported_meshes_keep_their_mass),
        SCRATCH_TEST(a_leaky_or_huge_mesh_gets_a_warning),
        SCRATCH_TEST(nothing_tunnels_through_a_sheet_at_40_metres_a_second),
        SCRATCH_TEST(every_shape_comes_to_rest_without_sleep),
        SCRATCH_TEST(a_ball_settles_inside_a_bowl_and_falls_through_a_ring),
        cmocka_unit_test(a_cylinder_rolls_as_the_textbook_says),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
