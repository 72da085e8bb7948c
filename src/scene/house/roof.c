// A ridge beam on the gables, bays of boarding on rafters, and lapped tiles on their battens.
//
// Each bay has level seats on the wall plate and the beam, so the roof does not push the walls
// apart. A slope's frame has x outward from the ridge, and z along it.
#include "scene/house/components.h"

#define EAVES_OVERHANG 0.4 // along the slope
#define VERGE_OVERHANG 0.22
#define WALL_CLEARANCE 0.01 // more than a lintel projects
#define BAY_WIDTH 0.9
#define BOARD_THICKNESS 0.035
#define RAFTER_WIDTH 0.06
#define RAFTER_DEPTH 0.09
#define BATTEN_WIDTH 0.05
#define BATTEN_HEIGHT 0.03
#define TRIM_THICKNESS 0.03 // of a bargeboard or a fascia
#define FASCIA_DEPTH 0.19

#define TILE_WIDTH 0.3
#define TILE_LENGTH 0.34
#define TILE_THICKNESS 0.026
#define TILE_GAP 0.006
#define TILE_HEAD 0.025    // above its batten
#define TILE_VERGE 0.015   // beyond the bargeboard
#define TILE_DRIP 0.06     // beyond the fascia
#define TILE_SCATTER 0.012 // in length
#define NIB_DEPTH 0.018
#define MAX_GAUGE 0.25  // from course to course
#define TOP_BATTEN 0.06 // from the ridge

// Tiles have nibs unless friction alone would hold them with this factor of safety.
#define SLIP_SAFETY 1.15

#define RIDGE_TILE_LENGTH 0.42
#define RIDGE_TILE_WING 0.19
#define RIDGE_ROLL_RADIUS 0.045

// Axes in the plane of x and y: u runs up an incline, and v out of it.
typedef struct {
    Vec3 origin;
    SinCos angle;
} Incline;

typedef struct {
    double from, to;
} Extent;

typedef struct {
    HouseBuilder *builder;
    Incline underside; // of the boarding, from the top of the wall's outer face
    double length;     // from there to the ridge
    SinCos tile_angle; // flatter than the pitch, as each tile's tail lies on the one below
    double first_batten, gauge;
    int courses;
    Extent verges, inside; // along z: the roof's ends, and the gables' inner faces
} Slope;

static Vec3 incline_point(Incline incline, double u, double v) {
    SinCos angle = incline.angle;
    return vec3_add(incline.origin,
                    (Vec3){v * angle.sin - u * angle.cos, u * angle.sin + v * angle.cos, 0});
}

// Where the line at this v crosses the ridge's plane.
static Vec3 incline_at_ridge(Incline incline, double v) {
    return incline_point(incline, incline_point(incline, 0, v).x / incline.angle.cos, v);
}

static BodyDesc incline_box(Incline incline, Extent u, Extent v, Extent z, MaterialChoice choice) {
    BodyDesc box = house_box((Vec3){u.from, v.from, z.from}, (Vec3){u.to, v.to, z.to}, choice);
    box.position = vec3_add(incline_point(incline, box.position.x, box.position.y),
                            (Vec3){0, 0, box.position.z});
    box.rotation =
        (Rotation){vec3_axis(2), -precise_atan2(incline.angle.sin, incline.angle.cos) * 180 / PI};
    return box;
}

static Extent extent_around(double middle, double width) {
    return (Extent){middle - width / 2, middle + width / 2};
}

static Extent extent_inset(Extent extent, double inset) {
    return (Extent){extent.from + inset, extent.to - inset};
}

static Extent extent_within(Extent extent, Extent limits) {
    return (Extent){scalar_max(extent.from, limits.from), scalar_min(extent.to, limits.to)};
}

// The extent's part from one fraction of the way along it to another.
static Extent extent_part(Extent extent, double from, double to) {
    double length = extent.to - extent.from;
    return (Extent){extent.from + from * length, extent.from + to * length};
}

static int extent_divisions(Extent extent, double unit) {
    return (int)scalar_max(1, round((extent.to - extent.from) / unit));
}

// The underside of a course of tiles, from the upper edge of its batten.
static Incline course_incline(const Slope *slope, int course) {
    return (Incline){incline_point(slope->underside, slope->first_batten + course * slope->gauge,
                                   BOARD_THICKNESS + BATTEN_HEIGHT),
                     slope->tile_angle};
}

// Fills the angle under the boarding, between two distances from the ridge.
static void add_seat(const Slope *slope, double inner, double outer, Extent z) {
    HouseBuilder *builder = slope->builder;
    double level = house_roof_height(builder->plan, outer);
    const Vec3 outline[] = {
        {outer, level}, {inner, level}, {inner, house_roof_height(builder->plan, inner)}};
    house_add_part(builder, house_prism(builder, outline, COUNT_OF(outline), z.from, z.to,
                                        builder->materials[HOUSE_TIMBER]));
}

// In two lengths, on either side of the wall.
static void add_rafter(const Slope *slope, double z) {
    HouseBuilder *builder = slope->builder;
    SinCos pitch = builder->plan->pitch;
    double clearance = (WALL_CLEARANCE + RAFTER_DEPTH * pitch.sin) / pitch.cos;
    const Extent lengths[] = {{-EAVES_OVERHANG, -clearance},
                              {(WALL_CLEARANCE + builder->plan->thickness) / pitch.cos,
                               slope->length - RIDGE_BEAM_HALF_WIDTH / pitch.cos - clearance}};
    for (size_t i = 0; i < COUNT_OF(lengths); i++)
        house_add_part(
            builder, incline_box(slope->underside, lengths[i], (Extent){-RAFTER_DEPTH, 0},
                                 extent_around(z, RAFTER_WIDTH), builder->materials[HOUSE_TIMBER]));
}

static void add_bargeboard(const Slope *slope, double z) {
    HouseBuilder *builder = slope->builder;
    double top = BOARD_THICKNESS + BATTEN_HEIGHT - 0.008, foot = -EAVES_OVERHANG - TRIM_THICKNESS;
    const Vec3 outline[] = {incline_point(slope->underside, foot, top),
                            incline_point(slope->underside, foot, -BARGEBOARD_DEPTH),
                            incline_at_ridge(slope->underside, -BARGEBOARD_DEPTH),
                            incline_at_ridge(slope->underside, top)};
    house_add_part(builder, house_prism(builder, outline, COUNT_OF(outline), z, z + TRIM_THICKNESS,
                                        builder->materials[HOUSE_FRAME]));
}

static void add_bay(const Slope *slope, int index, int count) {
    HouseBuilder *builder = slope->builder;
    MaterialChoice timber = builder->materials[HOUSE_TIMBER];
    Extent inside = extent_part(slope->inside, (double)index / count, (index + 1.0) / count);
    Extent boarded = extent_inset(slope->verges, TRIM_THICKNESS);
    Extent z = {index == 0 ? boarded.from : inside.from,
                index == count - 1 ? boarded.to : inside.to};
    house_add_part(builder, incline_box(slope->underside, (Extent){-EAVES_OVERHANG, slope->length},
                                        (Extent){0, BOARD_THICKNESS}, z, timber));
    double wall = builder->plan->desc->depth / 2;
    add_seat(slope, wall - builder->plan->thickness, wall, inside);
    add_seat(slope, 0, RIDGE_BEAM_HALF_WIDTH, z);
    add_rafter(slope, (inside.from + inside.to) / 2);
    for (int course = 0; course < slope->courses; course++)
        house_add_part(builder,
                       incline_box(course_incline(slope, course), (Extent){-BATTEN_WIDTH, 0},
                                   (Extent){-BATTEN_HEIGHT - 0.005, 0}, z, timber));
    double fascia = TILE_HEAD - TILE_LENGTH + TILE_DRIP;
    house_add_part(builder,
                   incline_box(course_incline(slope, 0), (Extent){fascia - TRIM_THICKNESS, fascia},
                               (Extent){-FASCIA_DEPTH, 0}, z, builder->materials[HOUSE_FRAME]));
    if (index == 0)
        add_bargeboard(slope, slope->verges.from);
    if (index == count - 1)
        add_bargeboard(slope, boarded.to);
    house_add_compound(builder, "bay", timber);
}

static bool tiles_need_nibs(const Slope *slope) {
    const MaterialChoice *materials = slope->builder->materials;
    double friction = materials[HOUSE_TILE].material->friction;
    friction = scalar_min(friction, sqrt(friction * materials[HOUSE_TIMBER].material->friction));
    friction = scalar_min(friction, sqrt(friction * materials[HOUSE_FRAME].material->friction));
    return friction * slope->tile_angle.cos < SLIP_SAFETY * slope->tile_angle.sin;
}

static void add_tile(const Slope *slope, int course, Extent z) {
    HouseBuilder *builder = slope->builder;
    MaterialChoice clay = builder->materials[HOUSE_TILE];
    Incline incline = course_incline(slope, course);
    double tail = TILE_HEAD - TILE_LENGTH - random_uniform(&builder->random, 0, TILE_SCATTER);
    BodyDesc tile = incline_box(incline, (Extent){tail, TILE_HEAD}, (Extent){0, TILE_THICKNESS},
                                extent_inset(z, TILE_GAP / 2), clay);
    if (!tiles_need_nibs(slope)) {
        tile.fracture = builder->plan->desc->tile_fracture;
        house_add_body(builder, "tile", tile);
        return;
    }
    house_add_part(builder, tile);
    house_add_part(builder, incline_box(incline, (Extent){0, TILE_HEAD}, (Extent){-NIB_DEPTH, 0},
                                        extent_part(z, 0.35, 0.65), clay));
    house_add_compound(builder, "tile", clay);
}

// Odd courses start and end with half a tile.
static void add_tiles(const Slope *slope) {
    Extent tiled = extent_inset(slope->verges, -TILE_VERGE);
    int count = extent_divisions(tiled, TILE_WIDTH);
    for (int course = 0; course < slope->courses; course++) {
        double shift = course % 2 ? 0.5 : 0;
        for (int i = 0; i < count + course % 2; i++)
            add_tile(slope, course,
                     extent_within(extent_part(tiled, (i - shift) / count, (i + 1 - shift) / count),
                                   tiled));
    }
}

// Each is two wings, which lie on the top courses, under a roll.
static void add_ridge_tiles(const Slope *slope) {
    HouseBuilder *builder = slope->builder;
    MaterialChoice clay = builder->materials[HOUSE_TILE];
    Incline top = course_incline(slope, slope->courses - 1);
    Vec3 apex = incline_at_ridge(top, TILE_THICKNESS);
    Incline wing = {apex, slope->tile_angle};
    Extent tiled = extent_inset(slope->verges, -TILE_VERGE);
    int count = extent_divisions(tiled, RIDGE_TILE_LENGTH);
    for (int i = 0; i < count; i++) {
        Extent z =
            extent_inset(extent_part(tiled, (double)i / count, (i + 1.0) / count), TILE_GAP / 2);
        BodyDesc half =
            incline_box(wing, (Extent){-RIDGE_TILE_WING, 0}, (Extent){0, TILE_THICKNESS}, z, clay);
        house_add_part(builder, half);
        half.position.x = -half.position.x;
        half.rotation.degrees = -half.rotation.degrees;
        house_add_part(builder, half);
        BodyDesc roll =
            house_cylinder((Vec3){0, apex.y + 0.6 * RIDGE_ROLL_RADIUS, (z.from + z.to) / 2},
                           RIDGE_ROLL_RADIUS, z.to - z.from + TILE_GAP / 2, clay);
        roll.rotation = (Rotation){vec3_axis(0), 90};
        house_add_part(builder, roll);
        house_add_compound(builder, "ridge", clay);
    }
}

// For the back, whose z is the house's x.
static Slope plan_slope(HouseBuilder *builder) {
    const HousePlan *plan = builder->plan;
    SinCos pitch = plan->pitch;
    double half_width = plan->desc->width / 2, half_depth = plan->desc->depth / 2;
    double right_verge = plan->desc->chimney ? TRIM_THICKNESS + WALL_CLEARANCE : VERGE_OVERHANG;
    Slope slope = {
        builder,
        {{half_depth, plan->eaves_height, 0}, pitch},
        half_depth / pitch.cos,
        .first_batten = TILE_LENGTH - TILE_HEAD - TILE_DRIP - EAVES_OVERHANG,
        .verges = {-half_width - VERGE_OVERHANG, half_width + right_verge},
        .inside = extent_around(0, 2 * (half_width - plan->thickness)),
    };
    double top_batten =
        (half_depth + (BOARD_THICKNESS + BATTEN_HEIGHT) * pitch.sin - TOP_BATTEN) / pitch.cos;
    slope.courses = 1 + (int)ceil((top_batten - slope.first_batten) / MAX_GAUGE);
    slope.gauge = (top_batten - slope.first_batten) / (slope.courses - 1);
    double sine = TILE_THICKNESS / slope.gauge, cosine = sqrt(1 - sine * sine);
    slope.tile_angle = (SinCos){.sin = pitch.sin * cosine - pitch.cos * sine,
                                .cos = pitch.cos * cosine + pitch.sin * sine};
    return slope;
}

static void add_slope(const Slope *slope) {
    // An end bay must outweigh its overhang.
    double overhang = slope->builder->plan->thickness + VERGE_OVERHANG;
    int bays = extent_divisions(slope->inside, scalar_max(BAY_WIDTH, 2 * overhang));
    for (int i = 0; i < bays; i++)
        add_bay(slope, i, bays);
    add_tiles(slope);
}

void house_add_roof(HouseBuilder *builder) {
    const HousePlan *plan = builder->plan;
    Slope slope = plan_slope(builder);
    house_set_frame(builder, "roof", vec3_splat(0), 1);
    Extent beam = extent_inset(slope.verges, TRIM_THICKNESS + 0.001);
    double gable_top = (plan->courses + house_gable_courses(plan)) * plan->course_height;
    house_add_body(builder, "beam",
                   house_box((Vec3){-RIDGE_BEAM_HALF_WIDTH, gable_top, beam.from},
                             (Vec3){RIDGE_BEAM_HALF_WIDTH,
                                    house_roof_height(plan, RIDGE_BEAM_HALF_WIDTH), beam.to},
                             builder->materials[HOUSE_TIMBER]));
    add_slope(&slope);
    house_set_frame(builder, "roof", vec3_splat(0), -1);
    slope.verges = (Extent){-slope.verges.to, -slope.verges.from};
    add_slope(&slope);
    add_ridge_tiles(&slope);
}
