// Drives and unlimited motors that crush a body or contradict each other, and jams that pass.
#include "tests/support/check.h"
#include "tests/support/sim.h"

#define BOX "'shape': 'box', 'size': [0.1, 0.1, 0.1], 'position': [0, 0.05, 0]"
#define JELLY "'radius': 0.05, 'position': [0, 0.05, 0], 'soft': {'resolution': 3}"
#define PRESS_TO(y)                                                                                \
    "'drive': {'keys': [{'time': 0, 'position': [0, 0.2, 0]}, {'time': 0.2, 'position': [0, " y    \
    ", 0]}]}"
#define RAM(motor) "{'type': 'slider', 'bodies': ['p'], 'axis': [0, 1, 0], 'motor': {" motor "}}"

// Frees the run, and returns when it ended, s.
static double run_until_error(TestSim *sim, Error *error) {
    while (sim->ticks_left && sim_try_tick(sim, error))
        continue;
    double time = sim->frame.time;
    sim_free(sim);
    return time;
}

// The plate starts 0.05 m above the body, and 0.15 m above the ground.
static TestSim *start_press(const char *quality, const char *plate, const char *body,
                            const char *joints) {
    return sim_start("{'time': {'duration': 1}, 'physics': {'quality': '%s'}, 'bodies': [{'shape': "
                     "'plane'}, {'name': 'p', 'shape': 'box', 'size': [1, 0.1, 1], %s}, {'name': "
                     "'b', %s}], 'joints': [%s]}",
                     quality, plate, body, joints);
}

static void a_crush_ends_the_run_before_the_body_is_passed_through(void **unused) {
    const char *loose = "'position': [0, 0.2, 0]",
               *driven = "'position': [0, 0.2, 0], 'drive': {'velocity': [0, -0.5, 0]}";
    const char *by_drive = "the drive of \"p\" crushes \"b\" at t = ",
               *by_motor = "the motor of joints[0], which moves \"p\", crushes \"b\" at t = ";
    const struct {
        const char *plate, *body, *joints, *message;
        double latest;
    } cases[] = {{driven, BOX, "", by_drive, 0.3},
                 {driven, JELLY, "", by_drive, 0.3},
                 {loose, BOX, RAM("'speed': -0.5"), by_motor, 0.3},
                 {loose, JELLY, RAM("'speed': -0.5"), by_motor, 0.3},
                 {PRESS_TO("0.11"), BOX, "", by_drive, 0.5}};
    for (size_t k = 0; k < 2 * COUNT_OF(cases); k++) {
        Error error = {0};
        double time = run_until_error(start_press(k % 2 ? "draft" : "normal", cases[k / 2].plate,
                                                  cases[k / 2].body, cases[k / 2].joints),
                                      &error);
        assert_contains(error.message, cases[k / 2].message);
        check(time >= 0.1 && time < cases[k / 2].latest, "case %zu ended at %g s", k, time);
    }
}

static void a_press_that_stops_in_time_is_no_crush(void **unused) {
    const char *cases[][3] = {{PRESS_TO("0.149"), BOX, ""},
                              {PRESS_TO("0.11"), JELLY, ""},
                              {"'position': [0, 0.2, 0]", BOX, RAM("'speed': -0.5, 'force': 1e5")}};
    for (size_t k = 0; k < COUNT_OF(cases); k++) {
        Error error = {0};
        TestSim *sim = start_press("normal", cases[k][0], cases[k][1], cases[k][2]);
        assert_near(run_until_error(sim, &error), 1, 1e-9);
        assert_string_equal(error.message, "");
    }
}

// The paddle's tips pass nearer to the walls than a ball is wide.
static void a_paddle_in_a_heap_is_no_crush(void **unused) {
    for (int has_motor = 0; has_motor < 2; has_motor++) {
        Error error = {0};
        TestSim *sim = sim_start(
            "{'time': {'duration': 1}, 'physics': {'bounds': {'min': [-0.2, 0, -0.2], 'max': [0.2, "
            "1, 0.2]}}, 'bodies': [{'radius': 0.025, 'position': [0.003, 0.2, 0.007], 'generate': "
            "{'type': 'grid', 'count': [6, 2, 6], 'spacing': [0.06, 0.06, 0.06]}}, {'name': 'p', "
            "'shape': 'box', 'size': [0.34, 0.1, 0.02], 'position': [0, 0.052, 0]%s}]%s}",
            has_motor ? "" : ", 'drive': {'spin': [0, 4, 0]}",
            has_motor ? ", 'joints': [{'type': 'hinge', 'bodies': ['p'], 'axis': [0, 1, 0], "
                        "'motor': {'speed': 4}}]"
                      : "");
        run_until_error(sim, &error);
        assert_string_equal(error.message, "");
    }
}

static void a_ball_that_outgrows_its_room_is_no_crush(void **unused) {
    TestSim *sim = sim_start(
        "{'time': {'duration': 1}, 'bodies': [{'shape': 'plane'}, {'shape': 'box', 'size': [9, 1, "
        "9], 'position': [0, 0.65, 0], 'drive': {'velocity': [0.1, 0, 0]}}, {'name': 'b', 'radius':"
        " 0.05, 'position': [0, 0.05, 0]}], 'rules': [{'on': 'quiet', 'ticks': 1, 'radius': "
        "{'toward': 0.2, 'by': 0.1}}]}");
    sim_to_end(sim);
    check(sim_state(sim, "b")->radius > 0.15, "it has not grown");
    sim_free(sim);
}

static void unlimited_motors_must_agree(void **unused) {
    const double speeds[] = {-1, 0, 2.1, 2};
    for (size_t k = 0; k < 2 * COUNT_OF(speeds); k++) {
        const char *type = k % 2 ? "slider" : "hinge";
        Error error = {0};
        run_until_error(sim_start("{'time': {'duration': 0.5}, 'bodies': [{'name': 'b'}], 'joints':"
                                  " [{'type': '%s', 'bodies': ['b'], 'axis': [0, 0, 1], 'motor': "
                                  "{'speed': 2}}, {'type': '%s', 'bodies': ['b'], 'axis': [0, 0, "
                                  "1], 'motor': {'speed': %g}}]}",
                                  type, type, speeds[k / 2]),
                        &error);
        if (speeds[k / 2] == 2)
            assert_string_equal(error.message, "");
        else
            assert_contains(error.message, "is at odds with another motor");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_crush_ends_the_run_before_the_body_is_passed_through),
        cmocka_unit_test(a_press_that_stops_in_time_is_no_crush),
        cmocka_unit_test(a_paddle_in_a_heap_is_no_crush),
        cmocka_unit_test(a_ball_that_outgrows_its_room_is_no_crush),
        cmocka_unit_test(unlimited_motors_must_agree),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
