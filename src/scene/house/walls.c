// The walls and gables, in running bond, with their sills, lintels, string courses and wall plates.
#include "scene/house/components.h"
#include "scene/house/masonry.h"

// How far they project from the wall.
#define SILL_PROJECTION 0.05
#define STEP_PROJECTION 0.32
#define LINTEL_PROJECTION 0.008

// The least top that a joint may leave on a gable's cut brick, in cells.
#define MIN_CUT_TOP 0.3

typedef enum { CELL_BRICK, CELL_OPEN, CELL_STONE } CellUse;

// One wall's CellUses, course by course.
typedef struct {
    HouseSide side;
    int cells;
    uint8_t *uses;
} WallMap;

static uint8_t *uses_in(const WallMap *map, int course) {
    return map->uses + (size_t)course * (size_t)map->cells;
}

static void mark(const WallMap *map, IndexRange cells, IndexRange courses, CellUse use) {
    for (int course = courses.first; course < courses.end; course++)
        memset(uses_in(map, course) + cells.first, (int)use, (size_t)(cells.end - cells.first));
}

// Each block has the joint on its right, but at an opening or a corner, and that on its left where
// it meets another wall.
static Block block_at(const HousePlan *plan, const WallMap *map, IndexRange cells,
                      IndexRange courses) {
    return (Block){
        house_line_position(plan, map->side, cells.first),
        house_line_position(plan, map->side, cells.end),
        courses.first * plan->course_height,
        courses.end * plan->course_height,
        .joint_left = cells.first == 1 && (courses.end > courses.first + 1 ||
                                           !house_wall_has_corners(map->side, courses.first)),
        .joint_right =
            cells.end < map->cells && uses_in(map, courses.first)[cells.end] != CELL_OPEN,
    };
}

static void add_sill_and_lintel(HouseBuilder *builder, const WallMap *map,
                                const PlannedOpening *opening) {
    const HousePlan *plan = builder->plan;
    IndexRange courses = {opening->courses.first - 1, opening->courses.first};
    IndexRange cells = opening->cells;
    mark(map, cells, courses, CELL_STONE);
    bool is_step = opening->type == OPENING_DOOR && courses.first == 0;
    Block sill = block_at(plan, map, cells, courses);
    sill.outward = is_step ? STEP_PROJECTION : SILL_PROJECTION;
    sill.is_bare = true;
    house_lay_block(builder, is_step ? "step" : "sill", sill, builder->materials[HOUSE_STONE]);

    courses = (IndexRange){opening->courses.end, opening->courses.end + plan->lintel_courses};
    cells = (IndexRange){cells.first - opening->bearing, cells.end + opening->bearing};
    mark(map, cells, courses, CELL_STONE);
    Block lintel = block_at(plan, map, cells, courses);
    lintel.outward = LINTEL_PROJECTION;
    house_lay_block(builder, "lintel", lintel, builder->materials[HOUSE_STONE]);
}

static void add_course(HouseBuilder *builder, const WallMap *map, int course) {
    const HousePlan *plan = builder->plan;
    const uint8_t *uses = uses_in(map, course);
    int first = house_wall_has_corners(map->side, course) ? 0 : 1, end = map->cells - first;
    IndexRange courses = {course, course + 1};
    bool is_top = courses.end == plan->courses, is_gable_wall = house_side_has_gable(map->side);
    if (is_top && !is_gable_wall) {
        Block plate = block_at(plan, map, (IndexRange){first, end}, courses);
        plate.is_bare = true;
        house_lay_block(builder, "plate", plate, builder->materials[HOUSE_TIMBER]);
        return;
    }
    bool is_string_course = !is_top && courses.end % plan->storey_courses == 0;
    for (int line = first + 1; line <= end; line++) {
        if (uses[first] != CELL_BRICK) {
            first = line;
        } else if (line == end || uses[line] != CELL_BRICK ||
                   house_line_is_joint(map->side, course, line)) {
            Block block = block_at(plan, map, (IndexRange){first, line}, courses);
            block.inward = is_string_course && !is_gable_wall ? FLOOR_LEDGE : 0;
            if (is_string_course || course == 0)
                house_lay_block(builder, "stone", block, builder->materials[HOUSE_STONE]);
            else
                house_lay_brick(builder, block);
            first = line;
        }
    }
}

void house_add_walls(HouseBuilder *builder) {
    const HousePlan *plan = builder->plan;
    for (HouseSide side = SIDE_FRONT; side < HOUSE_SIDES; side++) {
        int cells = plan->walls[side].cells;
        WallMap map = {side, cells, memory_new((size_t)plan->courses, (size_t)cells)};
        house_set_wall_frame(builder, side);
        for (size_t i = 0; i < plan->openings.count; i++) {
            const PlannedOpening *opening = &plan->openings.items[i];
            if (opening->side != side)
                continue;
            mark(&map, opening->cells, opening->courses, CELL_OPEN);
            add_sill_and_lintel(builder, &map, opening);
        }
        for (int course = 0; course < plan->courses; course++)
            add_course(builder, &map, course);
        free(map.uses);
    }
}

static double gable_half_width(const HousePlan *plan, double height) {
    return (house_roof_height(plan, 0) - house_roof_clearance(plan) - height) * plan->pitch.cos /
           plan->pitch.sin;
}

static void add_gable_course(HouseBuilder *builder, HouseSide side, int course) {
    const HousePlan *plan = builder->plan;
    double bottom = course * plan->course_height, top = (course + 1) * plan->course_height;
    double foot = gable_half_width(plan, bottom), head = gable_half_width(plan, top);
    Block block = {-foot, foot, bottom, top, .cut_left = foot - head, .joint_right = true};
    for (int line = 1; line < plan->walls[side].cells; line++) {
        block.right = house_line_position(plan, side, line);
        if (!house_line_is_joint(side, course, line) ||
            fabs(block.right) > head - MIN_CUT_TOP * plan->walls[side].cell - plan->desc->mortar)
            continue;
        house_lay_brick(builder, block);
        block.left = block.right;
        block.cut_left = 0;
    }
    block.right = foot;
    block.cut_right = foot - head;
    block.joint_right = false;
    house_lay_brick(builder, block);
}

// A triangle on each side of the ridge beam.
static void close_gable(HouseBuilder *builder, double bottom) {
    const HousePlan *plan = builder->plan;
    double beam = RIDGE_BEAM_HALF_WIDTH, foot = gable_half_width(plan, bottom);
    double top = house_roof_height(plan, beam) - house_roof_clearance(plan);
    house_lay_brick(builder, (Block){-foot, -beam, bottom, top, .cut_left = foot - beam});
    house_lay_brick(builder, (Block){beam, foot, bottom, top, .cut_right = foot - beam});
}

void house_add_gables(HouseBuilder *builder) {
    const HousePlan *plan = builder->plan;
    int end = plan->courses + house_gable_courses(plan);
    for (HouseSide side = SIDE_LEFT; side <= SIDE_RIGHT; side++) {
        house_set_wall_frame(builder, side);
        for (int course = plan->courses; course < end; course++)
            add_gable_course(builder, side, course);
        close_gable(builder, end * plan->course_height);
    }
}
