#include "scene/house/plan.h"

// Lengths are in metres.
#define MIN_BEARING 0.1
#define LINTEL_HEIGHT 0.15
#define MIN_OPENING 0.3
#define MIN_FLUE 0.18
#define MIN_CHIMNEY 0.55

// The defaults for openings. Their heads rise in proportion in a storey above TALL_STOREY.
#define OPENING_WIDTH 1.0
#define SILL_HEIGHT 0.9
#define HEAD_HEIGHT 2.1
#define TALL_STOREY 2.8
#define BAY_WIDTH 1.9

// Of the walls' area, in bricks. A house then has up to about twice as many bodies.
enum { MAX_HOUSE_BRICKS = 50000 };

static int nearest_count(double length, double unit) { return (int)lround(length / unit); }

static int at_least(int least, int value) { return value > least ? value : least; }

double house_line_position(const HousePlan *plan, HouseSide side, int line) {
    const WallPlan *wall = &plan->walls[side];
    if (line == 0 || line == wall->cells)
        return (line ? 0.5 : -0.5) * wall->length;
    return (line - 0.5 * wall->cells) * wall->cell;
}

static bool ranges_meet(IndexRange a, IndexRange b) { return a.first < b.end && b.first < a.end; }

static IndexRange lintel_cells(const PlannedOpening *opening) {
    return (IndexRange){opening->cells.first - opening->bearing,
                        opening->cells.end + opening->bearing};
}

// From its sill to its lintel.
static IndexRange framed_courses(const HousePlan *plan, const PlannedOpening *opening) {
    return (IndexRange){opening->courses.first - 1, opening->courses.end + plan->lintel_courses};
}

static bool check_room(const HousePlan *plan, const PlannedOpening *opening, size_t index,
                       Error *error) {
    const WallPlan *wall = &plan->walls[opening->side];
    IndexRange cells = lintel_cells(opening);
    if (cells.first < 1 || cells.end > wall->cells - 1)
        return FAIL(error,
                    "it is too near a corner for its lintel. It must lie within %.2f m of the "
                    "wall's middle",
                    house_line_position(plan, opening->side, wall->cells - 1 - opening->bearing));
    if (plan->desc->chimney && opening->side == SIDE_RIGHT &&
        house_line_position(plan, SIDE_RIGHT, cells.first) < plan->chimney_width / 2 &&
        house_line_position(plan, SIDE_RIGHT, cells.end) > -plan->chimney_width / 2)
        return FAIL(error, "it is behind the chimney, which covers the middle %.2f m of that wall",
                    plan->chimney_width);
    for (size_t i = 0; i < plan->openings.count; i++) {
        const PlannedOpening *other = &plan->openings.items[i];
        if (i != index && other->side == opening->side && ranges_meet(cells, lintel_cells(other)) &&
            ranges_meet(framed_courses(plan, opening), framed_courses(plan, other)))
            return FAIL(error, "it is too near openings[%zu]. Leave %.2f m between them", i,
                        2 * opening->bearing * wall->cell);
    }
    return true;
}

// In courses above its storey's floor.
static bool fit_height(const HousePlan *plan, const HouseOpening *wanted, IndexRange *courses,
                       Error *error) {
    double unit = plan->course_height;
    int highest = plan->storey_courses - 1 - plan->lintel_courses;
    int least = at_least(1, nearest_count(MIN_OPENING, unit));
    int head =
        nearest_count(HEAD_HEIGHT * scalar_max(1, plan->desc->storey_height / TALL_STOREY), unit);
    head = head < highest ? head : highest;
    int height = isnan(wanted->height) ? 0 : at_least(least, nearest_count(wanted->height, unit));
    int sill = wanted->type == OPENING_DOOR ? 1
               : isnan(wanted->sill) && height
                   ? head - height
                   : nearest_count(number_or(wanted->sill, SILL_HEIGHT), unit);
    courses->first = at_least(1, sill);
    courses->end = height ? courses->first + height : at_least(courses->first + least, head);
    return courses->end <= highest ||
           FAIL(error,
                "its top is %.2f m above the floor, but must be at most %.2f m, to leave room for "
                "its lintel. Lower it, or raise \"storey_height\"",
                courses->end * unit, highest * unit);
}

static bool add_opening(HousePlan *plan, const HouseOpening *wanted, Error *error) {
    if (wanted->storey >= plan->desc->storeys)
        return FAIL(error, "there is no storey %d: the house has %d, counted from 0",
                    wanted->storey, plan->desc->storeys);
    const WallPlan *wall = &plan->walls[wanted->side];
    int middle = wall->cells / 2 + nearest_count(wanted->center, wall->cell);
    int bricks =
        at_least(1, nearest_count(number_or(wanted->width, OPENING_WIDTH), 2 * wall->cell));
    PlannedOpening opening = {wanted->type,
                              wanted->side,
                              {middle - bricks, middle + bricks},
                              .bearing = (int)ceil(MIN_BEARING / wall->cell)};
    if (!fit_height(plan, wanted, &opening.courses, error))
        return false;
    opening.courses.first += wanted->storey * plan->storey_courses;
    opening.courses.end += wanted->storey * plan->storey_courses;
    if (!check_room(plan, &opening, plan->openings.count, error))
        return false;
    ARRAY_PUSH(plan->openings, opening);
    return true;
}

// Equal bays, each with a window if there is room for one. The middle of the front has the door.
static void add_default_openings(HousePlan *plan, HouseSide side, int storey) {
    double length = plan->walls[side].length;
    int bays =
        at_least(1, (int)(length / (house_side_has_gable(side) ? 1.2 * BAY_WIDTH : BAY_WIDTH)));
    if (side == SIDE_RIGHT && plan->desc->chimney)
        bays += bays % 2;
    // Whole bricks apart, they all meet the bond alike.
    double brick = 2 * plan->walls[side].cell;
    double spacing =
        brick * scalar_max(floor(length / bays / brick), round(OPENING_WIDTH / brick) + 1);
    for (int k = 0; k < bays; k++) {
        int bay = ((bays - 1) / 2 + k) % bays;
        bool is_door = k == 0 && side == SIDE_FRONT && storey == 0;
        HouseOpening opening = {is_door ? OPENING_DOOR : OPENING_WINDOW,
                                side,
                                storey,
                                (bay - (bays - 1) / 2.0) * spacing,
                                NAN,
                                NAN,
                                NAN};
        Error unused;
        if (!add_opening(plan, &opening, &unused) && is_door) {
            opening.center = 0;
            opening.width = MIN_OPENING;
            (void)add_opening(plan, &opening, &unused);
        }
    }
}

// Lengthens lintels to the joints of their course, so that their ends keep the bond.
static void bond_lintels(HousePlan *plan) {
    for (size_t i = 0; i < plan->openings.count; i++) {
        PlannedOpening longer = plan->openings.items[i];
        longer.bearing++;
        Error unused;
        if (house_line_is_joint(longer.side, longer.courses.end, lintel_cells(&longer).first) &&
            check_room(plan, &longer, i, &unused))
            plan->openings.items[i] = longer;
    }
}

static bool fit_walls(HousePlan *plan, Error *error) {
    const HouseDesc *desc = plan->desc;
    if (desc->brick.x < 1.5 * desc->brick.z)
        return FAIL(error, "brick: to bond, its length must be at least 1.5 times its thickness");
    if (desc->mortar > scalar_min(desc->brick.y, desc->brick.z) / 3)
        return FAIL(error, "mortar: must be at most a third of a brick's height and thickness");
    for (HouseSide side = SIDE_FRONT; side < HOUSE_SIDES; side++) {
        double length = house_side_has_gable(side) ? desc->depth : desc->width;
        double inside = length - 2 * plan->thickness;
        if (inside < 2 * desc->brick.x)
            return FAIL(error, "%s: must be at least %g m for bricks of this size",
                        house_side_has_gable(side) ? "depth" : "width",
                        2 * (desc->brick.x + plan->thickness));
        int cells = 2 * nearest_count(inside, desc->brick.x);
        plan->walls[side] = (WallPlan){length, inside / cells, cells + 2};
    }
    double area = 2 * (desc->width + desc->depth) * plan->eaves_height +
                  desc->depth * (house_roof_height(plan, 0) - plan->eaves_height);
    double bricks = area / (desc->brick.x * desc->brick.y);
    return bricks <= MAX_HOUSE_BRICKS ||
           FAIL(error, "brick: this house takes about %.0f, but the limit is %d. Use larger ones",
                bricks, MAX_HOUSE_BRICKS);
}

bool house_plan(const HouseDesc *desc, HousePlan *plan, Error *error) {
    Vec3 brick = desc->brick;
    int storey_courses = 2 * nearest_count(desc->storey_height, 2 * brick.y);
    *plan = (HousePlan){
        .desc = desc,
        .course_height = brick.y,
        .thickness = brick.z,
        .eaves_height = desc->storeys * storey_courses * brick.y,
        .chimney_width = scalar_max(MIN_CHIMNEY, brick.z + scalar_max(brick.x, brick.z + MIN_FLUE)),
        .storey_courses = storey_courses,
        .courses = desc->storeys * storey_courses,
        .lintel_courses = at_least(1, nearest_count(LINTEL_HEIGHT, brick.y)),
        .pitch = scalar_sin_cos_turns(desc->pitch / 360),
    };
    if (!fit_walls(plan, error))
        return false;
    for (size_t i = 0; i < desc->openings.count; i++)
        if (!add_opening(plan, &desc->openings.items[i], error))
            return FAIL_PREFIXED(error, "openings[%zu]: ", i);
    for (HouseSide side = SIDE_FRONT; !desc->openings.items && side < HOUSE_SIDES; side++)
        for (int storey = 0; storey < desc->storeys; storey++)
            add_default_openings(plan, side, storey);
    bond_lintels(plan);
    return true;
}
