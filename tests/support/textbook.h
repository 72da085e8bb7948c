// Cases with closed forms, which are run for more than one solver and at more than one size.
//
// Each is written about a metre across. If lengths are multiplied by s, and times and speeds by
// sqrt(s), the same gravity gives the same motion (Froude scaling). So a ScaledSim scales its scene
// in that way, and reports in the units in which the scene was written.
#pragma once

#include "tests/support/sim.h"

typedef struct {
    SolverKind solver;
    double scale; // s above
    int32_t fps;  // of the scaled run
    bool brief;   // the costly cases get fewer sets of numbers, or less time
    // Only at scale 1. If it is set, every run without bounds gets shapes and a rope as bystanders,
    // and a few runs of each test get the crowd too. It counts the current test's runs.
    int *bystander_runs;
} TextbookConfig;

#define TEXTBOOK_DEFAULT ((TextbookConfig){SOLVER_SEQUENTIAL, .scale = 1, .fps = 60})

typedef struct {
    TestSim *sim;
    double length, speed; // what 1 m and 1 m/s have become
} ScaledSim;

// Takes over a simulation that has not begun. The caller frees the one in the result.
ScaledSim scaled_sim_begin(const TextbookConfig *config, TestSim *sim);

double scaled_sim_time(ScaledSim scaled);
BodyState scaled_sim_body(ScaledSim scaled, size_t id);
BodyState scaled_sim_state(ScaledSim scaled, const char *name);

// Runs to the end, and frees the run. Returns the furthest that any body got from where it started.
double scaled_sim_max_drift(ScaledSim scaled);

// For a test whose state is the TextbookConfig.
int textbook_setup(void **state);
#define TEXTBOOK_TEST(test, config)                                                                \
    cmocka_unit_test_prestate_setup_teardown(test, textbook_setup, NULL, config)

// Each runs a cmocka group, and returns how many tests failed.
int textbook_test_impacts(TextbookConfig config);
int textbook_test_contacts(TextbookConfig config);
