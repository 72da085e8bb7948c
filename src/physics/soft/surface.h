// The surface with which a soft body collides, and where it touches other things.
//
// Its points are looked up in the other body. That alone would let a corner slip between them, so
// the other body's corners and edges also feel for the hull's triangles.
#pragma once

#include "physics/collide/narrow_phase.h"
#include "physics/soft/soft_body.h"

// A point of a hull, as a weighted sum of up to three of its own.
typedef struct {
    Triangle points;
    Vec3 shares; // all zero for a rigid body
} HullSpot;

typedef struct {
    Touchpoint point; // the soft body is the first
    HullSpot sides[2];
    uint32_t key; // the same from step to step, for the same part of the hull
} SoftTouch;

// A zeroed one is empty.
typedef struct {
    ARRAY(SoftTouch) touches;
    Touchpoints found;
    Indices deepest, near; // scratch
} SoftTouches;

void hull_create(Flesh *flesh, Shape shape);

// These replace the touches.
void hull_touch_rigid(Flesh *flesh, const Collider *other, ContactQuery query, SoftTouches *found);
void hull_touch_soft(Flesh *flesh, Flesh *other, ContactQuery query, SoftTouches *found);

// Appends the spot's nodes to the hold.
void hull_add_shares(const Flesh *flesh, const HullSpot *spot, Hold *hold);

// Brings its points up to date, and its normals and tree too if `fully`.
void hull_fit(Flesh *flesh, bool fully);

void soft_touches_free(SoftTouches *found);
