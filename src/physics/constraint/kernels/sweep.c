// The SIMD back end: projected Gauss-Seidel sweeps in floats.
#include "physics/constraint/kernels/pgs.h"

SolveKernel KERNEL_VARIANT(sweep);

SolveResult KERNEL_VARIANT(sweep)(const SolveJob *job) {
    Pgs pgs;
    pgs_begin(&pgs, job);
    return pgs_finish(&pgs, pgs_iterate(&pgs, job->max_sweeps));
}
