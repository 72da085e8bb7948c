// The work-energy theorem as a check on a run.
#include "tests/support/energy_balance.h"

#include "tests/support/check.h"

EnergyBalance balance_begin(TestSim *sim) {
    return (EnergyBalance){sim, .start = sim_energy(sim), .lowest = sim_energy(sim)};
}

bool balance_tick(EnergyBalance *balance) {
    if (!sim_tick(balance->sim))
        return false;
    double energy = sim_energy(balance->sim) - balance->sim->frame.joint_soft.work;
    check(isfinite(energy), "energy less work is %g, in %s", energy, balance->sim->json);
    balance->rise = fmax(balance->rise, energy - balance->lowest);
    balance->drift = fmax(balance->drift, fabs(energy - balance->start));
    balance->lowest = fmin(balance->lowest, energy);
    return true;
}

void balance_end_conserved(EnergyBalance *balance, double scale) {
    check(balance->drift < 0.005 * scale, "energy less work drifts by %g J of %g, in %s",
          balance->drift, scale, balance->sim->json);
    sim_free(balance->sim);
}

void balance_end_dissipated(EnergyBalance *balance, double scale) {
    check(balance->rise < 0.001 * scale, "energy less work rises by %g J of %g, in %s",
          balance->rise, scale, balance->sim->json);
    sim_free(balance->sim);
}
