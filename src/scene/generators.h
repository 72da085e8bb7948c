// Generators turn one entry of `bodies` into many. Each gives only shapes and places.
//
// Stored scenes rely on the bodies that these make, and on their order.
#pragma once

#include "core/base/error.h"
#include "core/model/scene.h"

// Every member of a group has the entry's rotation.
typedef struct {
    uint32_t entry;
    Shape shape;
    Pose pose;
    Vec3 velocity; // on top of the entry's
} Placement;

typedef ARRAY(Placement) Placements;

// Each appends the entry's bodies to `placed`. A fill keeps clear of all that is there already.
typedef bool GeneratorFunction(const Scene *scene, uint32_t entry, Placements *placed,
                               Error *error);
GeneratorFunction generate_grid, generate_wall, generate_fill, generate_emitted;

// `offset` is in the entry's own axes.
void placements_add(Placements *placed, const Scene *scene, uint32_t entry, Shape shape,
                    Vec3 offset);
