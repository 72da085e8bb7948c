// Turns solids into the components of a house, each a BodyDesc of its own.
//
// Stored scenes rely on the components' shapes, poses and order, and on their materials' physics.
// Lengths are in metres throughout.
#pragma once

#include "core/math/random.h"
#include "core/model/scene.h"
#include "scene/house/plan.h"

typedef ARRAY(BodyDesc) BodyDescs;

// How many components have a name with this stem.
typedef struct {
    const char *place, *kind;
    uint32_t count;
} NameCounter;

typedef struct {
    const HousePlan *plan;
    const BodyDesc *item; // the house, in the scene's `bodies`
    uint32_t item_index;
    MaterialChoice materials[HOUSE_MATERIALS];
    LIST(MaterialChoice) bricks; // the walls' material, in each of its colours
    Arena *arena;
    BodyDescs *descs; // the scene's, which this adds to
    Indices masonry;  // those of them that mortar holds
    Random random;

    Pose frame;        // in which solids are given, relative to the house
    const char *place; // for names, such as "front"
    BodyDescs parts;   // for the next component
    ARRAY(NameCounter) counters;
} HouseBuilder;

// The frame is turned about the vertical by so many right angles, and then moved to `origin`.
void house_set_frame(HouseBuilder *builder, const char *place, Vec3 origin, int quarter_turns);

// A wall's frame has x to the right along its outer face and z outward, from the middle of its
// foot. This gives it for any rectangle of walls, with these half extents.
void house_set_side_frame(HouseBuilder *builder, const char *place, HouseSide side, Vec3 centre,
                          Vec3 half);
void house_set_wall_frame(HouseBuilder *builder, HouseSide side);

// From two opposite corners.
BodyDesc house_box(Vec3 corner, Vec3 opposite, MaterialChoice choice);

// A convex outline in x and y, extruded between two values of z.
BodyDesc house_prism(HouseBuilder *builder, const Vec3 *outline, size_t count, double from,
                     double to, MaterialChoice choice);

// Along y.
BodyDesc house_cylinder(Vec3 centre, double radius, double height, MaterialChoice choice);

void house_add_part(HouseBuilder *builder, BodyDesc part);

// Adds a component named HOUSE_PLACE_KIND_N. The parts added since the last one become its
// decorations, or make up the compound.
void house_add_body(HouseBuilder *builder, const char *kind, BodyDesc solid);
void house_add_compound(HouseBuilder *builder, const char *kind, MaterialChoice choice);
