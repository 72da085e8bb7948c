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
} Run;

// The caller frees it.
char *json_text(const char *format, ...);

// Returns NULL, with the error, if the scene is refused.
Run *run_try(const char *json, Overrides overrides, Error *error);

Run *run_start(const char *format, ...);
Run *run_start_file(const char *path);

// Returns false, with the error, if the run blows up.
bool run_try_tick(Run *run, Error *error);

// Returns false at the end of the scene's duration.
bool run_tick(Run *run);
void run_to_end(Run *run);
void run_free(Run *run);

// Whether the solver has warned that it did not converge. Any other warning fails the test.
bool run_warned_unconverged(const Run *run);

const BodyState *run_state(const Run *run, const char *name);

// Kinetic and potential, J.
double run_energy(const Run *run);
Vec3 run_momentum(const Run *run);

// About the origin.
Vec3 run_angular_momentum(const Run *run);

// Between any two bodies that are not both fixed, m; 0 if none overlap.
double run_deepest_overlap(const Run *run);
