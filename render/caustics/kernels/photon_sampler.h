// A five-dimensional Owen-scrambled Sobol sequence for emitting photons. The camera's sampler is
// stratified only in pairs, but where a photon lands depends on all five at once. Lattices are more
// even still, but a lens turns them into moire.
#pragma once

#include "render/sampling/kernels/sobol_sampler.h"

enum { PHOTON_ACROSS, PHOTON_DOWN, PHOTON_LIGHT_U, PHOTON_LIGHT_V, PHOTON_TIME, PHOTON_DIMS };

enum { PHOTON_INDEX_BITS = 22 };

// The generator matrices' columns, bit-reversed.
typedef struct {
    uint32_t columns[PHOTON_INDEX_BITS][PHOTON_DIMS];
} SobolMatrices;

// The polynomials and initial numbers are those of Joe and Kuo, "Constructing Sobol sequences with
// better two-dimensional projections", 2008.
KERNEL_INLINE void sobol_matrices_init(SobolMatrices *matrices) {
    static const struct {
        int degree;
        uint32_t taps, initial[3]; // bit k - 1 of the taps is the coefficient of x^(degree - k)
    } DIMS[PHOTON_DIMS] = {{0}, {1, 1, {1}}, {2, 3, {1, 3}}, {3, 6, {1, 3, 4}}, {3, 5, {1, 2, 4}}};
    for (int dim = 0; dim < PHOTON_DIMS; dim++) {
        int degree = DIMS[dim].degree;
        for (int bit = 0; bit < PHOTON_INDEX_BITS; bit++) {
            uint32_t column = !degree        ? 1U << bit
                              : bit < degree ? DIMS[dim].initial[bit]
                                             : matrices->columns[bit - degree][dim] << degree;
            for (int k = 1; bit >= degree && k <= degree; k++)
                column ^= DIMS[dim].taps >> (k - 1) & 1 ? matrices->columns[bit - k][dim] : 0;
            matrices->columns[bit][dim] = column;
        }
    }
}

typedef struct {
    Real u[PHOTON_DIMS]; // strictly between 0 and 1
} PhotonSamples;

KERNEL_INLINE PhotonSamples photon_samples(const SobolMatrices *matrices, Ints number,
                                           uint32_t seed) {
    Uints bits[PHOTON_DIMS] = {0};
    for (int bit = 0; bit < PHOTON_INDEX_BITS; bit++)
        UNROLLED for (int dim = 0; dim < PHOTON_DIMS; dim++) bits[dim] ^=
            (Uints)(-(number >> bit & 1)) & matrices->columns[bit][dim];
    PhotonSamples samples;
    UNROLLED for (int dim = 0; dim < PHOTON_DIMS; dim++) {
        Uints scrambled = laine_karras_permute(
            bits[dim], (uint32_t)random_mix((uint64_t)seed << 3 | (uint64_t)dim));
        samples.u[dim] = (real_from_ints((Ints)(reverse_bits(scrambled) >> 9)) + 0.5f) * 0x1p-23f;
    }
    return samples;
}
