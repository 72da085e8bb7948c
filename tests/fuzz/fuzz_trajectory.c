// A trajectory in each format. Compression and UTF-16 are told by the content.
#include "tests/fuzz/targets.h"

bool fuzz_lammps(const uint8_t *data, size_t size) {
    return fuzz_run("run.dump", data, size, "trajectory.format=lammps");
}

bool fuzz_xyz(const uint8_t *data, size_t size) {
    return fuzz_run("run.xyz", data, size, "trajectory.format=xyz");
}

bool fuzz_csv(const uint8_t *data, size_t size) {
    return fuzz_run("run.csv", data, size, "trajectory.format=csv");
}

bool fuzz_numpy(const uint8_t *data, size_t size) {
    return fuzz_run("run.npy", data, size, "trajectory.format=numpy");
}
