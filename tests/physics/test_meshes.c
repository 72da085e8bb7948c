// Meshes, capsules, cylinders, cones and compounds: their mass, their contacts and their rest.
#include "math/random.h"
#include "tests/support/check.h"
#include "tests/support/lathe.h"
#include "tests/support/runs.h"
#include "tests/support/shell.h"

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
        double volume, centre, upright, sideways; // the last two are inertias for each kilogram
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
        Run *run = run_start("{'bodies': [{%s}]}", cases[k].keys);
        BodyState *state = &run->frame.states.items[0];
        double mass = run->cast.bodies.items[0].mass;
        assert_near(mass / (1000 * cases[k].volume), 1, 0.004);
        assert_vec3_near(state->pose.position, ((Vec3){0, cases[k].centre, 0}), 0.002);
        state->motion.spin = (Vec3){1, 1, 1};
        Vec3 inertia = {cases[k].sideways, cases[k].upright, cases[k].sideways};
        assert_vec3_near(vec3_scale(run_angular_momentum(run), 1 / mass), inertia, 0.004);
        run_free(run);
    }
}

static void nothing_passes_through_a_sheet_at_40_metres_a_second(void **unused) {
    write_meshes();
    const char *shots[] = {SOLIDS, "\"radius\": 0.005",
                           "\"radius\": 0.1, \"soft\": {\"resolution\": 3}"};
    Random random = {1};
    for (size_t k = 0; k < 2 * COUNT_OF(shots); k++) {
        Vec3 axis = random_direction(&random);
        Run *run = run_start(
            "{'time': {'duration': 0.1}, 'physics': {'gravity': [0, 0, 0]}, 'bodies': [{'name': "
            "'shot', %s, 'position': [0, %g, 0], 'velocity': [2, -40, 1], 'rotation': {'axis': %v, "
            "'degrees': 70}}, {'name': 'sheet', 'shape': 'mesh', 'file': 'sheet.obj', 'scale': 4, "
            "%s}]}",
            shots[k / 2], random_between(&random, 0.5, 1.2), XYZ(axis),
            k % 2 ? "\"fixed\": true" : "\"mass\": 20");
        double energy = run_energy(run);
        while (run_tick(run)) {
            Vec3 seen = pose_body_from_world(run_state(run, "sheet")->pose,
                                             run_state(run, "shot")->pose.position);
            check(seen.y > 0, "%s passed through", shots[k / 2]);
        }
        assert_below(run_energy(run), 1.001 * energy);
        run_free(run);
    }
}

static void every_shape_comes_to_rest_without_sleep(void **unused) {
    write_meshes();
    const char *solids[] = {SOLIDS};
    Random random = {2};
    for (size_t k = 0; k < COUNT_OF(solids); k++) {
        Vec3 axis = random_direction(&random);
        Run *run = run_start(
            "{'time': {'duration': 5}, 'physics': {'sleep': false}, 'bodies': [{'name': 'it', %s, "
            "'position': [0, 0.4, 0], 'rotation': {'axis': %v, 'degrees': 50}, 'material': "
            "{'rolling_resistance': 0.1, 'spinning_resistance': 0.1}}, {'shape': 'mesh', 'file': "
            "'sheet.obj', 'scale': 3, 'fixed': true}]}",
            solids[k], XYZ(axis));
        double energy = run_energy(run);
        const BodyState *state = run_state(run, "it");
        while (run_tick(run)) {
            assert_below(run_energy(run), 1.001 * energy);
            double speed =
                vec3_length(state->motion.velocity) + 0.1 * vec3_length(state->motion.spin);
            check(run->frame.time < 4.5 || speed < 1e-6, "%s moves at %g m/s", solids[k], speed);
        }
        assert_below(0, state->pose.position.y);
        run_free(run);
    }
}

static void a_ball_settles_inside_a_bowl_and_falls_through_a_ring(void **unused) {
    write_meshes();
    const char *scene = "{'time': {'duration': 3}, 'bodies': [{'name': 'ball', 'radius': 0.1, "
                        "'position': [0.3, 0.5, 0], 'material': {'rolling_resistance': 0.2}}, "
                        "{'shape': 'mesh', 'file': '%s.obj', 'fixed': true}]}";
    Run *bowl = run_start(scene, "bowl"), *ring = run_start(scene, "ring");
    run_to_end(bowl);
    run_to_end(ring);
    assert_near(run_state(bowl, "ball")->pose.position.y, -0.85, 0.05);
    assert_near(run_state(ring, "ball")->pose.position.y, 0.5 - 9.81 * 4.5, 1e-6);
    run_free(bowl);
    run_free(ring);
}

// Down a slope a solid cylinder gains 2/3 of what a frictionless one would.
static void a_cylinder_rolls_as_the_textbook_says(void **unused) {
    Run *run = run_start("{'time': {'duration': 2}, 'physics': {'gravity': [3, -9, 0]}, 'bodies': "
                         "[{'name': 'log', 'shape': 'cylinder', 'radius': 0.2, 'height': 1, "
                         "'position': [0, 0.2, 0], 'rotation': {'axis': [1, 0, 0], 'degrees': "
                         "90}}, {'shape': 'plane'}]}");
    run_to_end(run);
    assert_near(run_state(run, "log")->motion.velocity.x, 4, 0.01);
    run_free(run);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(mass_properties_match_their_closed_forms),
        SCRATCH_TEST(nothing_passes_through_a_sheet_at_40_metres_a_second),
        SCRATCH_TEST(every_shape_comes_to_rest_without_sleep),
        SCRATCH_TEST(a_ball_settles_inside_a_bowl_and_falls_through_a_ring),
        cmocka_unit_test(a_cylinder_rolls_as_the_textbook_says),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
