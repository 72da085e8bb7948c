// A chimney stack that rises from the ground against the right gable, bonded round its flue.
//
// It stands just clear of the wall. In one island with the house, it would get too few of the
// solver's sweeps, and sway.
#include "scene/house/components.h"
#include "scene/house/masonry.h"

#define HEIGHT_ABOVE_RIDGE 0.8
#define WALL_CLEARANCE 0.01
#define CAP_HEIGHT 0.08
#define CAP_PROJECTION 0.05
#define POT_RADIUS 0.11
#define POT_HEIGHT 0.36

// Each side takes one corner: its left in even courses, and its right in odd ones.
static void add_side(HouseBuilder *builder, int course, double half_length) {
    const HousePlan *plan = builder->plan;
    bool is_odd = course % 2;
    double start = -half_length + (is_odd ? plan->thickness : 0);
    double length = 2 * half_length - plan->thickness;
    int bricks = (int)lround((plan->chimney_width - plan->thickness) / plan->desc->brick.x);
    for (int i = 0; i < bricks; i++) {
        Block block = {start + length * i / bricks,  start + length * (i + 1) / bricks,
                       course * plan->course_height, (course + 1) * plan->course_height,
                       .joint_left = is_odd,         .joint_right = !is_odd};
        if (course == 0)
            house_lay_block(builder, "stone", block, builder->materials[HOUSE_STONE]);
        else
            house_lay_brick(builder, block);
    }
}

// `foot` is the middle of the stack's top.
static void add_cap_and_pot(HouseBuilder *builder, Vec3 foot, Vec3 half) {
    static const Material SOOT = {.density = 1,
                                  .friction = 0.5,
                                  .color = {0.03, 0.03, 0.03},
                                  .roughness = 1,
                                  .shininess = NAN,
                                  .ior = 1.5,
                                  .opacity = 1};
    house_set_frame(builder, "chimney", foot, 0);
    Vec3 corner = {half.x + CAP_PROJECTION, CAP_HEIGHT, half.z + CAP_PROJECTION};
    ARRAY_PUSH(builder->masonry, (uint32_t)builder->descs->count);
    house_add_body(
        builder, "cap",
        house_box((Vec3){-corner.x, 0, -corner.z}, corner, builder->materials[HOUSE_STONE]));
    MaterialChoice clay = builder->materials[HOUSE_TILE];
    double top = CAP_HEIGHT + POT_HEIGHT;
    house_add_part(builder,
                   house_cylinder((Vec3){0, top - 0.05, 0}, 1.15 * POT_RADIUS, 0.04, clay));
    house_add_part(builder, house_cylinder((Vec3){0, top - 0.024, 0}, 0.8 * POT_RADIUS, 0.05,
                                           (MaterialChoice){.material = &SOOT}));
    house_add_part(
        builder, house_cylinder((Vec3){0, top - POT_HEIGHT / 2, 0}, POT_RADIUS, POT_HEIGHT, clay));
    house_add_compound(builder, "pot", clay);
}

void house_add_chimney(HouseBuilder *builder) {
    const HousePlan *plan = builder->plan;
    double width = plan->chimney_width, wall = plan->desc->width / 2;
    double below_verge = house_roof_height(plan, width / 2) - BARGEBOARD_DEPTH / plan->pitch.cos;
    int courses =
        (int)ceil((house_roof_height(plan, 0) + HEIGHT_ABOVE_RIDGE) / plan->course_height);
    Vec3 centre = {0}, half = {0};
    for (int course = 0; course < courses; course++) {
        bool is_below = (course + 1) * plan->course_height < below_verge;
        half = (Vec3){(width - (is_below ? WALL_CLEARANCE : CHIMNEY_STANDOFF)) / 2, 0, width / 2};
        centre.x = wall + width - half.x;
        for (HouseSide side = SIDE_FRONT; side < HOUSE_SIDES; side++) {
            house_set_side_frame(builder, "chimney", side, centre, half);
            add_side(builder, course, house_side_has_gable(side) ? half.z : half.x);
        }
    }
    centre.y = courses * plan->course_height;
    add_cap_and_pot(builder, centre, half);
}
