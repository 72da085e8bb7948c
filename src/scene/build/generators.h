// Generators expand one BodyDesc into a group of bodies. Each gives only shapes and poses.
//
// Stored scenes rely on the bodies that these make, and on their order.
#pragma once

#include "core/base/error.h"
#include "core/model/scene.h"

// A generator gives every member of a group its BodyDesc's rotation.
typedef struct {
    uint32_t desc_index;
    Shape shape;
    Pose pose;
    Vec3 velocity; // added to the BodyDesc's
} Placement;

typedef ARRAY(Placement) Placements;

// Each appends the group's bodies to `placed`. A fill keeps clear of all that is there already.
typedef bool GeneratorFunction(const Scene *scene, uint32_t desc_index, Placements *placed,
                               Error *error);
GeneratorFunction generate_grid, generate_wall, generate_fill, generate_emitted;

// `offset` is in the group's frame.
void placements_add(Placements *placed, const Scene *scene, uint32_t desc_index, Shape shape,
                    Vec3 offset);
