// A wall of bricks along the entry's x axis, standing on its position.
//
// Each row is cut at its ends, at the brick joints and at the openings. The row above an opening
// has no joints over it, which makes a lintel: one long block that rests on both sides.
#include "scene/generators.h"

// In bricks: the shortest piece that a joint may cut off, and the least bearing of a lintel.
#define SHORTEST_PIECE 0.24

typedef struct {
    const Scene *scene;
    uint32_t entry;
    const Generator *plan;
    Vec3 brick;
    int row;
    Placements *placed;
} Mason;

static double opening_left(const Opening *opening) { return opening->center - opening->width / 2; }
static double opening_right(const Opening *opening) { return opening->center + opening->width / 2; }

static bool within_lintel(const Mason *mason, double x) {
    for (size_t i = 0; i < mason->plan->openings.count; i++) {
        const Opening *opening = &mason->plan->openings.items[i];
        if (opening->row + opening->rows == mason->row &&
            fabs(x - opening->center) < opening->width / 2 + SHORTEST_PIECE * mason->brick.x)
            return true;
    }
    return false;
}

static void lay_brick(const Mason *mason, double left, double right) {
    Vec3 half = {(right - left) / 2, mason->brick.y / 2, mason->brick.z / 2};
    Vec3 offset = {(left + right) / 2, (mason->row + 0.5) * mason->brick.y, 0};
    placements_add(mason->placed, mason->scene, mason->entry, (Shape){SHAPE_BOX, half}, offset);
}

static void lay_stretch(const Mason *mason, double left, double right) {
    const Generator *plan = mason->plan;
    double pitch = mason->brick.x, shortest = SHORTEST_PIECE * pitch;
    if (right - left < 0.01 * pitch)
        return;
    double origin = -plan->length / 2 + (plan->stagger && mason->row % 2 ? pitch / 2 : 0);
    for (long k = lround(ceil((left + shortest - origin) / pitch));; k++) {
        double joint = origin + (double)k * pitch;
        if (joint > right - shortest)
            break;
        if (!within_lintel(mason, joint)) {
            lay_brick(mason, left, joint - plan->gap / 2);
            left = joint + plan->gap / 2;
        }
    }
    lay_brick(mason, left, right);
}

// The leftmost opening in this row that reaches past x.
static const Opening *next_opening(const Mason *mason, double x) {
    const Opening *next = NULL;
    for (size_t i = 0; i < mason->plan->openings.count; i++) {
        const Opening *opening = &mason->plan->openings.items[i];
        if (mason->row >= opening->row && mason->row < opening->row + opening->rows &&
            opening_right(opening) > x && (!next || opening_left(opening) < opening_left(next)))
            next = opening;
    }
    return next;
}

static void lay_row(const Mason *mason) {
    double end = mason->plan->length / 2 - mason->row * mason->plan->taper;
    for (double x = -end; x < end;) {
        const Opening *opening = next_opening(mason, x);
        lay_stretch(mason, x, opening ? scalar_min(opening_left(opening), end) : end);
        x = opening ? opening_right(opening) : end;
    }
}

bool generate_wall(const Scene *scene, uint32_t entry, Placements *placed, Error *error) {
    const BodyDesc *wall = &scene->entries.items[entry];
    const Generator *plan = wall->generator;
    for (size_t i = 0; i < plan->openings.count; i++) {
        const Opening *opening = &plan->openings.items[i];
        if (opening->row >= plan->rows || fabs(opening->center) > plan->length / 2)
            return FAIL(error, "openings[%zu] lies outside the wall", i);
    }
    size_t before = placed->count;
    Mason mason = {scene, entry, plan, wall->size, 0, placed};
    for (; mason.row < plan->rows; mason.row++)
        lay_row(&mason);
    return placed->count > before || FAIL(error, "this wall has no room for any brick");
}
