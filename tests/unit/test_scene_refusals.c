// Scenes that are refused before they run: contradictory drives and motors, and ruinous mistakes.
#include "tests/support/check.h"
#include "tests/support/sim.h"

// With no message, it must be accepted. Takes the JSON.
static void check_scene_text(char *json, const char *message) {
    Error error = {""};
    TestSim *sim = sim_try(json, (Overrides){0}, &error);
    check(!sim == (message != NULL), "%.300s gave \"%s\"", json, error.message);
    if (message)
        assert_contains(error.message, message);
    if (sim)
        sim_free(sim);
    free(json);
}

static void contradictory_drives_are_refused(void **unused) {
    static const char *const cases[][2] = {
        {"'drive': {}, 'fixed': true", "bodies[0].drive: a fixed body never moves"},
        {"'drive': {}, 'soft': {}", "a soft body cannot be driven"},
        {"'drive': {}, 'generate': {'type': 'emitter', 'count': 2}", "they cannot be driven"},
        {"'drive': {}, 'velocity': [1, 0, 0]", "no \"velocity\" of its own"},
        {"'drive': {}, 'spin': [1, 0, 0]", "no \"spin\" of its own"},
        {"'drive': {'velocity': [1, 0, 0], 'keys': [{'time': 0, 'position': [0, 0, 0]}]}",
         "keys[0]: the drive's \"velocity\""},
        {"'drive': {'spin': [1, 0, 0], 'keys': [{'time': 0, 'rotation': {}}]}",
         "keys[0]: the drive's \"spin\""},
        {"'drive': {'keys': [{'time': 1, 'rotation': {}}, {'time': 1, 'rotation': {}}]}",
         "keys[1]: keys go in order of time"},
        {"'drive': {'keys': [{'time': 1}]}", "a key needs"},
        {"'drive': {'shake': {'amplitude': [1, 0, 0]}}", "\"frequency\" is missing"},
        {"'drive': {'shake': {'amplitude': [1, 0, 0], 'frequency': 1e7}}", "10000"},
        {"'drive': {'shake': {'amplitude': [9, 0, 0], 'frequency': 1e3}}", "the limit is 10000"},
        {"'drive': {'keys': [{'time': 0, 'rotation': {}}, {'time': 1e-6, 'rotation': {'degrees': "
         "90}}]}",
         "rad/s, but the limit is 10000"},
        {"'drive': {'keys': [{'time': 0, 'rotation': {}}, {'time': 1e-320, 'rotation': {}}]}",
         "the limit is"},
        {"'surface_velocity': [1, 0, 0]", "only a fixed or driven body"},
        {"'surface_velocity': [1, 0, 0], 'shape': 'plane'", NULL},
        {"'surface_velocity': [1, 0, 0], 'shape': 'plane', 'drive': {'spin': [0, 1, 0]}", NULL},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        check_scene_text(json_text("{'bodies': [{%s}]}", cases[i][0]), cases[i][1]);
    for (SolverKind solver = 0; SOLVER_NAMES[solver]; solver++)
        check_scene_text(
            json_text(
                "{'physics': {'solver': '%s', 'quality': 'draft'}, 'bodies': [{'drive': {}}]}",
                SOLVER_NAMES[solver]),
            solver >= SOLVER_REPULSION ? "cannot handle a drive (bodies[0])" : NULL);
}

static void misplaced_motors_and_idle_joints_are_refused(void **unused) {
    static const char *const cases[][3] = {
        {"ball", "'bodies': [0], 'motor': {'speed': 1}",
         "does not apply when \"type\" is \"ball\""},
        {"slider", "'bodies': [0], 'motor': {'speed': 1, 'torque': 1}", "its limit is \"force\""},
        {"hinge", "'bodies': [0], 'motor': {'speed': 1, 'force': 1}", "its limit is \"torque\""},
        {"hinge", "'bodies': [0], 'motor': {'speed': 1, 'torque': -1}", "motor.torque"},
        {"hinge", "'bodies': [0], 'motor': {'torque': 1}", "\"speed\" is missing"},
        {"slider", "'bodies': [0], 'min': 1", "joints[0].min"},
        {"hinge", "'bodies': [1], 'motor': {'speed': 1}", "can move neither end"},
        {"ball", "'bodies': [2, 1]", "\"2\" is driven, and the other end is fixed"},
        {"hinge", "'bodies': [1]", NULL}, // as stored scenes may have it
        {"slider",
         "'bodies': [0, 2], 'min': -1, 'max': 2, 'damping': 3, 'motor': {'speed': -1, 'force': 2}",
         NULL},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        check_scene_text(json_text("{'bodies': [{}, {'fixed': true}, {'drive': {}}], 'joints': "
                                   "[{'type': '%s', 'axis': [0, 1, 0], %s}]}",
                                   cases[i][0], cases[i][1]),
                         cases[i][2]);
}

static void a_crowd_at_one_place_is_refused_if_it_would_collide(void **unused) {
    static const struct {
        const char *physics, *keys, *count;
        double spacing;
        const char *message;
    } cases[] = {
        {"", "", "300, 1, 1", 0, "300 moving bodies start on top of each other"},
        {"", "'shape': 'box', 'position': [0.125, -0.125, 0.125], ", "8, 8, 8", 0.01,
         "512 moving bodies"},
        {"", "", "30, 30, 30", 0.02, "Raise \"generate.spacing\""},
        {"", "", "256, 1, 1", 0, NULL},
        {"", "", "20, 20, 20", 0.5, NULL},
        {"", "'fixed': true, ", "300, 1, 1", 0, NULL},
        {"'collisions': false", "", "300, 1, 1", 0, NULL},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        check_scene_text(json_text("{'physics': {%s}, 'bodies': [{%s'generate': {'type': 'grid', "
                                   "'count': [%s], 'spacing': %g}}]}",
                                   cases[i].physics, cases[i].keys, cases[i].count,
                                   cases[i].spacing),
                         cases[i].message);
}

static void a_soft_body_as_stiff_as_steel_needs_a_short_run(void **unused) {
    static const char *const cases[][3] = {
        {"4", "'soft': {'young': 2e11}", "as stiff as a rigid solid"},
        {"4", "'soft': {'young': 2e7}, 'mass': 0.05", "as stiff as a rigid solid"},
        {"4", "'soft': {'young': 2e9}, 'generate': {'type': 'grid', 'count': [20, 1, 1]}",
         "as stiff as a rigid solid"},
        {"0.1", "'soft': {'young': 2e11}", NULL},
        {"4", "'soft': {'young': 2e10}", NULL},
        {"10000", "'soft': {'young': 1e7, 'poisson': 0.499}", NULL},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        check_scene_text(
            json_text("{'time': {'duration': %s}, 'bodies': [{%s}]}", cases[i][0], cases[i][1]),
            cases[i][2]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(contradictory_drives_are_refused),
        cmocka_unit_test(misplaced_motors_and_idle_joints_are_refused),
        cmocka_unit_test(a_crowd_at_one_place_is_refused_if_it_would_collide),
        cmocka_unit_test(a_soft_body_as_stiff_as_steel_needs_a_short_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
