// The contact points of a frame, found from its shapes and poses alone.
#pragma once

#include "core/base/pool.h"
#include "core/model/frame.h"

typedef struct {
    Vec3 position;
    uint32_t a, b; // `b` may be BOUNDS_ID
    double radius; // of the smaller body, m
} FrameContact;

typedef ARRAY(FrameContact) FrameContacts;

// Appends them. Two fixed bodies do not count, and a gap under a hundredth of the thinner body's
// half thickness does.
void contacts_find(const Physics *physics, const Model *model, const Frame *frame, Pool *pool,
                   FrameContacts *contacts);
