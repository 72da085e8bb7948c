// Every solver comes back from a tick whose numbers have left the range of doubles, and the run
// then stops. No valid scene blows up for certain, so the bad numbers are planted after it is read.
#include "tests/support/check.h"
#include "tests/support/runs.h"

static const char *const SHAPES[] = {"sphere", "box"};
static const Twist BAD_MOTIONS[] = {
    {.velocity.x = NAN}, {.velocity.x = INFINITY}, {.velocity.x = 1e200},
    {.spin.x = NAN},     {.spin.x = INFINITY},
};

// The culprit lies on the ground under another body.
static Run *start_stack(const char *solver, const char *shape) {
    return run_start("{'time': {'fps': 50}, 'physics': {'solver': '%s', 'sleep': false}, 'bodies':"
                     " [{'shape': 'plane'}, {'name': 'bystander', 'position': [0, 0.5, 9]},"
                     " {'name': 'culprit', 'shape': '%s', 'position': [0, 0.5, 0]},"
                     " {'name': 'load', 'shape': 'box', 'position': [0, 1.5, 0]}]}",
                     solver, shape);
}

static void check_stops(Run *run, const char *message) {
    Error error;
    check(!run_try_tick(run, &error), "the run went on");
    assert_contains(error.message, message);
    run_free(run);
}

static void the_body_that_ran_away_is_named(void **unused) {
    for (size_t solver = 0; SOLVER_NAMES[solver]; solver++) {
        for (size_t shape = 0; shape < COUNT_OF(SHAPES); shape++) {
            for (size_t k = 0; k < COUNT_OF(BAD_MOTIONS); k++) {
                Run *run = start_stack(SOLVER_NAMES[solver], SHAPES[shape]);
                frame_find(&run->frame, run_state(run, "culprit")->id)->motion = BAD_MOTIONS[k];
                check_stops(run, "blew up: body \"culprit\" ran away at t = 0.02 s");
            }
        }
    }
}

static void the_time_is_that_of_the_tick_that_failed(void **unused) {
    for (size_t solver = 0; SOLVER_NAMES[solver]; solver++) {
        Run *run = start_stack(SOLVER_NAMES[solver], "box");
        for (int tick = 0; tick < 6; tick++)
            run_tick(run);
        run->scene.physics.gravity.x = NAN;
        check_stops(run, "ran away at t = 0.14 s");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_body_that_ran_away_is_named),
        cmocka_unit_test(the_time_is_that_of_the_tick_that_failed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
