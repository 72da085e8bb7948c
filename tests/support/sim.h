// Scenes written in a test, simulated in memory. In their JSON, ' stands for ", and %v for the
// three numbers that XYZ() gives.
#pragma once

#include "core/model/frame.h"
#include "physics/simulation.h"
#include "scene/scene_read.h"

typedef struct {
    Scene scene;
    Model model;
    Frame frame;
    Cpu cpu; // one thread and the fastest kernels, unless set before the first tick
    Simulation *simulation;
    long ticks_left;
    char *json;
    size_t bystanders; // so many of the last bodies, which the sums and overlaps below leave out
} TestSim;

static inline size_t sim_own_count(const TestSim *sim) {
    return sim->frame.states.count - sim->bystanders;
}

// The caller frees it.
char *json_text(const char *format, ...);

// Returns NULL, with the error, if the scene is refused.
TestSim *sim_try(const char *json, Overrides overrides, Error *error);

TestSim *sim_start(const char *format, ...);
TestSim *sim_start_file(const char *path);

// Returns false, with the error, if the run blows up.
bool sim_try_tick(TestSim *sim, Error *error);

// Returns false at the end of the scene's duration.
bool sim_tick(TestSim *sim);
void sim_to_end(TestSim *sim);
void sim_free(TestSim *sim);

// Whether the solver has warned that it did not converge. Any other warning fails the test.
bool sim_warned_unconverged(const TestSim *sim);

const BodyState *sim_state(const TestSim *sim, const char *name);

// Kinetic and potential, J.
double sim_energy(const TestSim *sim);
Vec3 sim_momentum(const TestSim *sim);

// About the origin.
Vec3 sim_angular_momentum(const TestSim *sim);

// Between any two bodies that are not both fixed, m; 0 if none overlap.
double sim_deepest_overlap(const TestSim *sim);

// As assert_near, and names the run by its time and its scene. Needs check.h.
#define assert_sim_near(sim, actual, expected, tolerance)                                          \
    do {                                                                                           \
        double actual_ = (actual), expected_ = (expected), tolerance_ = (tolerance);               \
        check(fabs(actual_ - expected_) <= tolerance_,                                             \
              "%s is %.9g, not within %g of %.9g, at %g s in %s", #actual, actual_, tolerance_,    \
              expected_, (sim)->frame.time, (sim)->json);                                          \
    } while (0)
