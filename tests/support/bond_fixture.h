// A file's run, as it is shown with bonds or force chains. It needs a scratch folder.
#pragma once

#include "core/model/bond.h"
#include "run/interpolator.h"
#include "run/source.h"

typedef struct {
    Source source;
    Run run;
    Pool *pool;
    Interpolator interpolator;
} BondFixture;

// The assignments are as for --set, and end with NULL.
__attribute__((sentinel)) BondFixture *bond_fixture_open(const char *path, ...);
void bond_fixture_free(BondFixture *fixture);

// These last until the next call of either.
const Frame *bond_fixture_keyframe(BondFixture *fixture, size_t keyframe);
const Frame *bond_fixture_time(BondFixture *fixture, double time);

// The first bond of two bodies by name, either way round, or NULL. A NULL `b` is a wall.
const Bond *bond_fixture_find(const BondFixture *fixture, const char *a, const char *b);

static inline Vec3 bond_fixture_span(const Bond *bond) {
    return (Vec3){bond->span[0], bond->span[1], bond->span[2]};
}
