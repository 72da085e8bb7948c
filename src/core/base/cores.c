// Core count from the affinity mask and the cgroup CPU quota.
#include "core/base/cores.h"

#include "core/base/pool.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

// Reads up to two numbers from a one-line file. What is missing, or is "max", reads as 0.
static void read_numbers(const char *path, long *first, long *second) {
    char line[64] = "";
    FILE *file = fopen(path, "r");
    if (file) {
        if (!fgets(line, sizeof line, file))
            line[0] = '\0';
        fclose(file);
    }
    char *rest;
    *first = strtol(line, &rest, 10);
    *second = strtol(rest, NULL, 10);
}

// In cores, rounded up; 0 if there is none. Tries cgroup v2, then v1.
static long quota_cores(void) {
    long quota, period, unused;
    read_numbers("/sys/fs/cgroup/cpu.max", &quota, &period);
    if (quota <= 0) {
        read_numbers("/sys/fs/cgroup/cpu/cpu.cfs_quota_us", &quota, &unused);
        read_numbers("/sys/fs/cgroup/cpu/cpu.cfs_period_us", &period, &unused);
    }
    return quota > 0 && period > 0 ? (quota + period - 1) / period : 0;
}

int cores_available(void) {
    long cores = sysconf(_SC_NPROCESSORS_ONLN);
#ifdef __linux__
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        cores = CPU_COUNT(&allowed);
#endif
    long quota = quota_cores();
    if (quota && quota < cores)
        cores = quota;
    return cores < 1 ? 1 : cores > POOL_MAX_THREADS ? POOL_MAX_THREADS : (int)cores;
}
