// Windows, doors and floors. Each frame fits its opening exactly, and holds its panes or its door.
#include "scene/house/components.h"

#define FRAME_WIDTH 0.055
#define FRAME_DEPTH 0.07
#define GLAZING_BAR 0.024
#define PANE_THICKNESS 0.02
#define DOOR_THICKNESS 0.05

// About how large the divisions are.
#define CASEMENT_WIDTH 0.55
#define LIGHT_HEIGHT 0.4
#define FLOOR_BAY 1.0

#define BOARD_THICKNESS 0.03
#define JOIST_WIDTH 0.06
#define JOIST_DEPTH 0.14
#define FLOOR_CLEARANCE 0.003

// In a wall's frame. `middle` is the z of the frame's middle plane.
typedef struct {
    double left, right, bottom, top, middle;
} Rectangle;

static int divisions(double length, double unit) {
    return (int)scalar_max(1, round(length / unit));
}

// `back` and `front` are from its middle plane.
static BodyDesc slab(Rectangle area, double back, double front, MaterialChoice choice) {
    return house_box((Vec3){area.left, area.bottom, area.middle + back},
                     (Vec3){area.right, area.top, area.middle + front}, choice);
}

static void add_frame_bar(HouseBuilder *builder, Rectangle bar) {
    house_add_part(builder,
                   slab(bar, -FRAME_DEPTH / 2, FRAME_DEPTH / 2, builder->materials[HOUSE_FRAME]));
}

// Adds the jambs, the head and perhaps a bottom rail as parts, and returns what they enclose.
static Rectangle add_surround(HouseBuilder *builder, Rectangle outer, bool has_rail) {
    Rectangle inner = {outer.left + FRAME_WIDTH, outer.right - FRAME_WIDTH,
                       outer.bottom + (has_rail ? FRAME_WIDTH : 0), outer.top - FRAME_WIDTH,
                       outer.middle};
    add_frame_bar(builder,
                  (Rectangle){outer.left, inner.left, outer.bottom, outer.top, outer.middle});
    add_frame_bar(builder,
                  (Rectangle){inner.right, outer.right, outer.bottom, outer.top, outer.middle});
    add_frame_bar(builder,
                  (Rectangle){inner.left, inner.right, inner.top, outer.top, outer.middle});
    if (has_rail)
        add_frame_bar(builder, (Rectangle){inner.left, inner.right, outer.bottom, inner.bottom,
                                           outer.middle});
    return inner;
}

// One of `count` side by side, with `gap` between them.
static Rectangle column_of(Rectangle area, int index, int count, double gap) {
    double pitch = (area.right - area.left + gap) / count;
    area.left += index * pitch;
    area.right = area.left + pitch - gap;
    return area;
}

static void add_window(HouseBuilder *builder, Rectangle opening) {
    Rectangle glazed = add_surround(builder, opening, true);
    int panes = divisions(glazed.right - glazed.left, CASEMENT_WIDTH);
    int lights = divisions(glazed.top - glazed.bottom, LIGHT_HEIGHT);
    for (int i = 1; i < panes; i++) {
        Rectangle mullion = column_of(glazed, i, panes, FRAME_WIDTH);
        mullion.right = mullion.left;
        mullion.left -= FRAME_WIDTH;
        add_frame_bar(builder, mullion);
    }
    for (int i = 1; i < lights; i++) {
        Rectangle bar = glazed;
        bar.bottom += (glazed.top - glazed.bottom) * i / lights - GLAZING_BAR / 2;
        bar.top = bar.bottom + GLAZING_BAR;
        house_add_part(builder, slab(bar, PANE_THICKNESS / 2 + 0.001, FRAME_DEPTH / 2 - 0.003,
                                     builder->materials[HOUSE_FRAME]));
    }
    house_add_compound(builder, "frame", builder->materials[HOUSE_FRAME]);
    for (int i = 0; i < panes; i++) {
        BodyDesc pane = slab(column_of(glazed, i, panes, FRAME_WIDTH), -PANE_THICKNESS / 2,
                             PANE_THICKNESS / 2, builder->materials[HOUSE_GLASS]);
        pane.fracture = builder->plan->desc->glass_fracture;
        house_add_body(builder, "pane", pane);
    }
}

// Four raised panels and a knob.
static void decorate_door(HouseBuilder *builder, Rectangle leaf) {
    static const Material BRASS = {.density = 8500,
                                   .color = {0.9, 0.72, 0.38},
                                   .metallic = 1,
                                   .roughness = 0.3,
                                   .shininess = NAN,
                                   .ior = 1.5,
                                   .opacity = 1};
    static const double PANEL_HEIGHTS[][2] = {{0.1, 0.4}, {0.5, 0.93}};
    double stile = 0.13 * (leaf.right - leaf.left), height = leaf.top - leaf.bottom;
    double face = DOOR_THICKNESS / 2;
    for (int i = 0; i < 4; i++) {
        Rectangle row = {leaf.left + stile, leaf.right - stile,
                         leaf.bottom + PANEL_HEIGHTS[i / 2][0] * height,
                         leaf.bottom + PANEL_HEIGHTS[i / 2][1] * height, leaf.middle};
        house_add_part(builder, slab(column_of(row, i % 2, 2, stile), -face - 0.012, face + 0.012,
                                     builder->materials[HOUSE_DOOR]));
    }
    Vec3 centre = {leaf.right - 0.6 * stile, leaf.bottom + 0.45 * height,
                   leaf.middle + face + 0.025};
    BodyDesc knob = house_cylinder(centre, 0.03, NAN, (MaterialChoice){.material = &BRASS});
    knob.shape = SHAPE_SPHERE;
    house_add_part(builder, knob);
}

static void add_door(HouseBuilder *builder, Rectangle opening) {
    Rectangle leaf = add_surround(builder, opening, false);
    house_add_compound(builder, "frame", builder->materials[HOUSE_FRAME]);
    decorate_door(builder, leaf);
    house_add_body(
        builder, "door",
        slab(leaf, -DOOR_THICKNESS / 2, DOOR_THICKNESS / 2, builder->materials[HOUSE_DOOR]));
}

void house_add_joinery(HouseBuilder *builder) {
    const HousePlan *plan = builder->plan;
    for (size_t i = 0; i < plan->openings.count; i++) {
        const PlannedOpening *opening = &plan->openings.items[i];
        house_set_wall_frame(builder, opening->side);
        (opening->type == OPENING_DOOR ? add_door : add_window)(
            builder, (Rectangle){house_line_position(plan, opening->side, opening->cells.first),
                                 house_line_position(plan, opening->side, opening->cells.end),
                                 opening->courses.first * plan->course_height,
                                 opening->courses.end * plan->course_height, -plan->thickness / 2});
    }
}

// Boards on two joists, which span from the front wall's ledge to the back wall's.
static void add_floor_bay(HouseBuilder *builder, Rectangle bay, double half_span) {
    MaterialChoice timber = builder->materials[HOUSE_TIMBER];
    for (int i = 0; i < 2; i++) {
        double x = bay.left + (0.25 + 0.5 * i) * (bay.right - bay.left);
        Rectangle joist = {x - JOIST_WIDTH / 2, x + JOIST_WIDTH / 2, bay.bottom - JOIST_DEPTH,
                           bay.bottom};
        house_add_part(builder, slab(joist, -half_span, half_span, timber));
    }
    house_add_part(builder, slab(bay, -half_span, half_span, timber));
    house_add_compound(builder, "bay", timber);
}

void house_add_floors(HouseBuilder *builder) {
    const HousePlan *plan = builder->plan;
    double half_width = plan->desc->width / 2 - plan->thickness - FLOOR_CLEARANCE;
    double half_span = plan->desc->depth / 2 - plan->thickness - FLOOR_CLEARANCE;
    house_set_frame(builder, "floor", vec3_splat(0), 0);
    Rectangle boards = {-half_width, half_width, 0, BOARD_THICKNESS};
    house_add_body(builder, "slab",
                   slab(boards, -half_span, half_span, builder->materials[HOUSE_STONE]));
    int bays = divisions(2 * half_width, FLOOR_BAY);
    for (int storey = 1; storey < plan->desc->storeys; storey++) {
        boards.bottom = storey * plan->storey_courses * plan->course_height + JOIST_DEPTH;
        boards.top = boards.bottom + BOARD_THICKNESS;
        for (int i = 0; i < bays; i++)
            add_floor_bay(builder, column_of(boards, i, bays, FLOOR_CLEARANCE), half_span);
    }
}
