// The stages of building a house, and the dimensions that they share, in metres.
#pragma once

#include "scene/house/builder.h"

#define RIDGE_BEAM_HALF_WIDTH 0.08
#define BARGEBOARD_DEPTH 0.15 // below the roof's underside
#define CHIMNEY_STANDOFF 0.06 // from the gable, where the roof's edge passes between them
#define FLOOR_LEDGE 0.08      // by which a string course projects inward, to bear the joists

void house_add_walls(HouseBuilder *builder);
void house_add_gables(HouseBuilder *builder);
void house_add_chimney(HouseBuilder *builder);
void house_add_joinery(HouseBuilder *builder); // doors and windows
void house_add_floors(HouseBuilder *builder);
void house_add_roof(HouseBuilder *builder);

// The whole courses of a gable, on which the ridge beam lies. They leave it some depth.
static inline int house_gable_courses(const HousePlan *plan) {
    const double min_beam_depth = 0.12;
    double rise = house_roof_height(plan, RIDGE_BEAM_HALF_WIDTH) - plan->eaves_height;
    return (int)((rise - min_beam_depth) / plan->course_height);
}
