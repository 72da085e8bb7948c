// Follows a run's energy less the work that motors, driven bodies and conveyors have done.
#pragma once

#include "tests/support/sim.h"

typedef struct {
    TestSim *sim;
    double start, lowest; // J
    double rise;          // the most that it has been above its earlier minimum
    double drift;         // the furthest that it has been from `start`
} EnergyBalance;

// Takes over a simulation that has not begun.
EnergyBalance balance_begin(TestSim *sim);

// As sim_tick.
bool balance_tick(EnergyBalance *balance);

// Each frees the run, and fails the test unless it has stayed within 0.5% of `scale`, J, or has
// never risen by 0.1% of it.
void balance_end_conserved(EnergyBalance *balance, double scale);
void balance_end_dissipated(EnergyBalance *balance, double scale);
