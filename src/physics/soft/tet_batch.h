// SIMD batches of tetrahedra, as the stress kernel takes them.
//
// It works in floats, in a corotated frame, on displacements rather than positions. So its errors
// are a fraction of the strain, however slight that is. Lengths are in the mesh's spacings, and
// stresses in shear moduli.
#pragma once

#include <stdalign.h>
#include <stddef.h>
#include <stdint.h>

enum { TET_BATCH = 16 };

// Only a failure of the strain limit could take a tet below this fraction of its volume.
#define MIN_VOLUME 0.02f

// A node has eight floats. Its velocity is premultiplied by the viscosity.
enum { NODE_DISPLACEMENT = 0, NODE_VELOCITY = 3, NODE_PRESSURE = 6, NODE_FIELDS = 8 };

// Unused lanes are all zeros.
typedef struct {
    alignas(64) uint32_t nodes[4][TET_BATCH];
    float gradients[3][3][TET_BATCH]; // of the last three shape functions, at rest
    float volume[TET_BATCH];
    // Results.
    float dilation[TET_BATCH];     // J - 1
    float strain[TET_BATCH];       // the squared norm of F^T F - 1
    float strain_rate[TET_BATCH];  // the same for its rate of change
    float hardening[TET_BATCH];    // how many times stiffer than at rest it is
    float forces[3][3][TET_BATCH]; // on the last three nodes
} TetBatch;

typedef void TetBatchKernel(TetBatch *batches, size_t count, const float *nodes);
