// A house, as a scene describes it. Its front faces +z, and its ridge runs along x.
#pragma once

#include "core/model/material.h"

typedef enum { SIDE_FRONT, SIDE_BACK, SIDE_LEFT, SIDE_RIGHT, HOUSE_SIDES } HouseSide;

typedef enum { OPENING_WINDOW, OPENING_DOOR } HouseOpeningKind;

typedef struct {
    HouseOpeningKind type;
    HouseSide side;
    int storey;    // from 0
    double center; // to the right of the wall's middle, seen from outside
    double width, height, sill;
} HouseOpening;

// The parts that have a material of their own. The walls have the body's.
typedef enum {
    HOUSE_MORTAR,
    HOUSE_STONE,
    HOUSE_TIMBER,
    HOUSE_TILE,
    HOUSE_FRAME,
    HOUSE_GLASS,
    HOUSE_DOOR,
    HOUSE_MATERIALS,
} HouseMaterial;

typedef struct {
    double width, depth, storey_height;
    int storeys;
    Vec3 brick;   // length, height and thickness, with its joints
    double pitch; // degrees
    double mortar, mortar_strength;
    bool chimney;
    LIST(HouseOpening) openings;
    MaterialChoice materials[HOUSE_MATERIALS];
    const struct Fracture *brick_fracture, *glass_fracture, *tile_fracture;
} HouseDesc;
