// Where the bodies of a frame touch, found from their shapes and poses alone.
#pragma once

#include "core/base/pool.h"
#include "core/model/frame.h"

typedef struct {
    Vec3 position;
    uint32_t a, b; // `b` may be BOUNDS_ID
    double radius; // of the smaller body, m
} ContactPoint;

typedef ARRAY(ContactPoint) ContactPoints;

// Appends them. Two fixed bodies do not count, and a gap under a hundredth of the thinner body's
// half thickness does.
void touches_find(const Physics *physics, const Model *model, const Frame *frame, Pool *pool,
                  ContactPoints *touches);
