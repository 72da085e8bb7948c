// Every solver comes back from a tick whose numbers have left the range of doubles, and the run
// then stops. No valid scene blows up for certain, so the bad numbers are planted after it is read.
#include "tests/support/check.h"
#include "tests/support/sim.h"

static const char *const SHAPES[] = {"sphere", "box"};
static const Twist BAD_MOTIONS[] = {
    {.velocity.x = NAN}, {.velocity.x = INFINITY}, {.velocity.x = 1e200},
    {.spin.x = NAN},     {.spin.x = INFINITY},
};

// The culprit lies on the ground under another body.
static TestSim *start_stack(const char *solver, const char *shape) {
    return sim_start("{'time': {'fps': 50}, 'physics': {'solver': '%s', 'sleep': false}, 'bodies':"
                     " [{'shape': 'plane'}, {'name': 'bystander', 'position': [0, 0.5, 9]},"
                     " {'name': 'culprit', 'shape': '%s', 'position': [0, 0.5, 0]},"
                     " {'name': 'load', 'shape': 'box', 'position': [0, 1.5, 0]}]}",
                     solver, shape);
}

static void check_stops(TestSim *sim, const char *message) {
    Error error;
    check(!sim_try_tick(sim, &error), "the run went on");
    assert_contains(error.message, message);
    sim_free(sim);
}

static void the_body_that_ran_away_is_named(void **unused) {
    for (size_t solver = 0; SOLVER_NAMES[solver]; solver++) {
        for (size_t shape = 0; shape < COUNT_OF(SHAPES); shape++) {
            for (size_t k = 0; k < COUNT_OF(BAD_MOTIONS); k++) {
                TestSim *sim = start_stack(SOLVER_NAMES[solver], SHAPES[shape]);
                frame_find(&sim->frame, sim_state(sim, "culprit")->id)->motion = BAD_MOTIONS[k];
                check_stops(sim, "blew up: body \"culprit\" ran away at t = 0.02 s");
            }
        }
    }
}

static void the_time_is_that_of_the_tick_that_failed(void **unused) {
    for (size_t solver = 0; SOLVER_NAMES[solver]; solver++) {
        TestSim *sim = start_stack(SOLVER_NAMES[solver], "box");
        for (int tick = 0; tick < 6; tick++)
            sim_tick(sim);
        sim->scene.physics.gravity.x = NAN;
        check_stops(sim, "ran away at t = 0.14 s");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_body_that_ran_away_is_named),
        cmocka_unit_test(the_time_is_that_of_the_tick_that_failed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
