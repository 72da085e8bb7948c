// Snapshot of a frame's bonds, from which to tell how they change between two frames.
#pragma once

#include "render/scene/frame_scene.h"

// A zeroed BondSnapshot is empty, as is that of a frame with no bonds.
typedef struct {
    ARRAY(BondedSphere) spheres; // by id; zero for an instance with no halves
    ARRAY(HalfBond) halves;
    Indices colors; // see HalfBonds
} BondSnapshot;

// `frame` includes the extra instances.
void bond_snapshot_take(BondSnapshot *snapshot, const FrameScene *frame_scene, const Frame *frame);

bool bond_snapshots_are_identical(const BondSnapshot *a, const BondSnapshot *b);

static inline BondedSphere bond_snapshot_sphere(const BondSnapshot *snapshot, uint32_t id) {
    return snapshot->spheres.count ? snapshot->spheres.items[id] : (BondedSphere){0};
}

// The farthest that a point of the instance's halves moves about its centre, m. It is FLT_MAX if
// one comes, goes or visibly changes its own colour.
double bond_snapshots_deformation(const BondSnapshot *a, const BondSnapshot *b, uint32_t id);

void bond_snapshot_free(BondSnapshot *snapshot);
