// Tetrahedra in bundles, as the stress kernel takes them.
//
// It works in floats, in axes that turn with the body, on displacements rather than places. So its
// errors are a share of the strain, however slight that is. Lengths are in the lattice's spacings,
// and stresses in shear moduli.
#pragma once

#include <stdalign.h>
#include <stddef.h>
#include <stdint.h>

enum { BUNDLE = 16 };

// Only a failure of the strain limit could take a tet below this share of its volume.
#define MIN_VOLUME 0.02f

// A node has eight floats. Its flow is its velocity times the viscosity.
enum { NODE_SHIFT = 0, NODE_FLOW = 3, NODE_PRESSURE = 6, NODE_FIELDS = 8 };

// Spare places are all zeros.
typedef struct {
    alignas(64) uint32_t corners[4][BUNDLE];
    float gradients[3][3][BUNDLE]; // of the weights of the last three corners, at rest
    float volume[BUNDLE];
    // Results.
    float swelling[BUNDLE];     // J - 1
    float strain[BUNDLE];       // the square of the size of F^T F - 1
    float flow[BUNDLE];         // the same for its rate of change
    float hardening[BUNDLE];    // how many times stiffer than at rest it is
    float forces[3][3][BUNDLE]; // on the last three corners
} Bundle;

typedef void BundleKernel(Bundle *bundles, size_t count, const float *nodes);
