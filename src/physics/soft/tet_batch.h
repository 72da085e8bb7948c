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

// Four floats, in one register on every instruction set.
typedef float Float4 __attribute__((vector_size(16)));

// A node's sum over its tets is a force, then one float of scratch.
enum { SUM_SCRATCH = 3 };

// Unused lanes are all zeros.
typedef struct {
    alignas(64) uint32_t nodes[4][TET_BATCH];
    float gradients[3][3][TET_BATCH]; // of the last three shape functions, at rest
    float volume[TET_BATCH];
    float strain[TET_BATCH]; // a result: the squared norm of F^T F - 1
} TetBatch;

typedef struct {
    TetBatch *batches;
    size_t batch_count;
    float *fields; // by node
    Float4 *sums;  // by node; tets add to them in their own order, whatever the lane count
} TetArrays;

// The greatest of any tet.
typedef struct {
    float strain, strain_rate; // the squared norms of F^T F - 1, and of its rate of change
    float hardening;           // how many times stiffer than at rest it is
} TetMaxima;

// Adds each tet's change of volume to its nodes' scratch.
typedef void VolumeKernel(TetArrays arrays);

// Adds each tet's forces to its nodes' sums.
typedef TetMaxima ForceKernel(TetArrays arrays);

// The tets' elastic energy, without the pressure's.
typedef double EnergyKernel(TetArrays arrays);

// Lists the tets whose stored strain is at least `min_strain`, and which are inverted or have a
// principal stretch below `min_stretch` or above its inverse. Returns how many.
typedef size_t StretchKernel(TetArrays arrays, float min_strain, float min_stretch, uint32_t *tets);
