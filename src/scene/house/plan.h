// A house's dimensions, fitted to its bricks, and the places of its openings.
//
// Along a wall lie a corner cell, as wide as the wall is thick, an even number of cells of about
// half a brick, and another corner cell. Line k is the left edge of cell k, seen from outside.
#pragma once

#include "core/base/error.h"
#include "core/base/memory.h"
#include "core/model/house.h"

// Cells, or courses, from `first` up to `end`.
typedef struct {
    int first, end;
} IndexRange;

typedef struct {
    HouseOpeningKind type;
    HouseSide side;
    IndexRange cells, courses; // its sill is the course below, and its lintel lies above
    int bearing;               // of its lintel at each end, in cells
} PlannedOpening;

typedef struct {
    double length; // outside, m
    double cell;   // m
    int cells;     // with the corners
} WallPlan;

typedef struct {
    const HouseDesc *desc;
    WallPlan walls[HOUSE_SIDES];
    double course_height, thickness, eaves_height, chimney_width; // m
    int storey_courses, courses, lintel_courses;
    SinCos pitch;
    ARRAY(PlannedOpening) openings;
} HousePlan;

// Free `openings.items` whether or not it fails. A message starts with the key at fault.
bool house_plan(const HouseDesc *desc, HousePlan *plan, Error *error);

// From the wall's middle, m.
double house_line_position(const HousePlan *plan, HouseSide side, int line);

static inline bool house_side_has_gable(HouseSide side) { return side >= SIDE_LEFT; }

// The walls take the corners in turn, and so interlock. A storey's last course is the gable walls'.
static inline bool house_wall_has_corners(HouseSide side, int course) {
    return house_side_has_gable(side) == (course % 2 == 1);
}

// Whether the running bond has a head joint there.
static inline bool house_line_is_joint(HouseSide side, int course, int line) {
    return house_wall_has_corners(side, course) == (line % 2 == 0);
}

// Of the underside of the roof, at a distance from the ridge, m.
static inline double house_roof_height(const HousePlan *plan, double distance) {
    return plan->eaves_height +
           (plan->desc->depth / 2 - distance) * plan->pitch.sin / plan->pitch.cos;
}
